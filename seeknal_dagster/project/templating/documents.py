"""Resolving `{{ }}` throughout a node's document."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from seeknal_dagster.errors import Fault
from seeknal_dagster.project.node import Envelope, Node
from seeknal_dagster.project.templating.common import CommonConfig
from seeknal_dagster.project.templating.resolver import Resolver, UnsetVariableError

_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Resolution(NamedTuple):
    document: dict[str, Any]
    faults: list[Fault]
    unset_variables: list[Fault]


def resolve_document(
    node: Node, document: Mapping[str, Any], resolver: Resolver, common: CommonConfig
) -> Resolution:
    faults: list[Fault] = []
    unset_variables: list[Fault] = []

    def resolve(value: Any, path: tuple[str | int, ...]) -> Any:
        if isinstance(value, dict):
            return {
                str(resolve(key, path)): item
                if _is_prose(path, key)
                else resolve(item, (*path, key))
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [resolve(item, (*path, index)) for index, item in enumerate(value)]
        if not isinstance(value, str):
            return value
        resolved = resolver.resolve(value, in_param=path[:1] == ("params",))
        while resolver.problems:
            error, placeholder, snippet = resolver.problems.pop()
            origin, keys = (common.origins[snippet], ()) if snippet else (node.origin, path)
            fault = origin.fault(str(error), keys, near=placeholder)
            (unset_variables if isinstance(error, UnsetVariableError) else faults).append(fault)
        return resolved

    params = document.get("params")
    if not isinstance(params, dict):
        return Resolution(resolve(dict(document), ()), faults, unset_variables)
    given = {name: resolver.run_parameter(name) for name in params}
    overrides = {name: _like(params[name], found.value) for name, found in given.items() if found}
    resolved = resolve({**document, "params": params | dict.fromkeys(overrides)}, ())
    resolved["params"] |= overrides
    return Resolution(resolved, faults, unset_variables)


def _is_prose(path: tuple[str | int, ...], key: str) -> bool:
    if not path:
        return key in Envelope.model_fields
    return key == "description" and path[0] != "steps"


def _like(default: Any, value: Any) -> Any:
    """A command line has only text, so a parameter takes the type of the default it replaces."""
    if not isinstance(value, str):
        return value
    if isinstance(default, bool):
        return _BOOLEANS.get(value.lower(), value)
    if isinstance(default, int | float):
        for number in (type(default), float):
            try:
                return number(value)
            except ValueError:
                continue
    return value
