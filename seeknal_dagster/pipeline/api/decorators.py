"""The decorators of `seeknal.pipeline`. Each records a node and returns the function as it is."""

import inspect
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from seeknal_dagster.pipeline.api.materialization import given, plain

Function = Callable[..., Any]

_TARGETS = "__seeknal_targets__"


@dataclass(frozen=True)
class Declaration:
    function: Function
    keys: dict[str, Any]
    params: dict[str, Any]
    """As the user gave them. The document has only what a manifest can hold."""
    places: tuple[tuple[str, int], ...]
    """Where the decorator was applied, and where the function is written."""
    importing: tuple[str, ...]
    """The files that were being imported, the innermost first."""

    @property
    def id(self) -> str:
        return f"{self.keys['kind']}.{str(self.keys['name']).strip()}"

    def document(self) -> dict[str, Any]:
        """The node as YAML would spell it."""
        document = {"description": None, "tags": [], **self.keys}
        if self.params:
            document["params"] = plain(self.params)
        if targets := getattr(self.function, _TARGETS, None):
            own = document.pop("materialization", [])
            document["materializations"] = [*(own if isinstance(own, list) else [own]), *targets]
        return document


_recordings: list[list[Declaration]] = []


@contextmanager
def recording() -> Iterator[list[Declaration]]:
    _recordings.append([])
    try:
        yield _recordings[-1]
    finally:
        _recordings.pop()


def _node(kind: str, name: Any, params: dict[str, Any], **keys: Any) -> Any:
    for key in ("description", "owner"):
        keys.setdefault(key, params.pop(key, None))
    if isinstance(keys.get("inputs"), str):
        keys["inputs"] = [keys["inputs"]]

    def decorate(function: Function) -> Function:
        stack = [
            (frame.f_code, line)
            for frame, line in traceback.walk_stack(inspect.currentframe())
            if frame.f_code.co_filename != __file__
        ]
        places = [(stack[0][0].co_filename, stack[0][1])]
        if code := getattr(inspect.unwrap(function), "__code__", None):
            places.append((code.co_filename, code.co_firstlineno))
        importing = tuple(code.co_filename for code, _ in stack if code.co_name == "<module>")
        own_name = name if name and not callable(name) else function.__name__
        document = given({"kind": kind, "name": own_name, **keys})
        vars(function).setdefault(_TARGETS, [])
        if _recordings:
            _recordings[-1].append(
                Declaration(function, document, params, tuple(places), importing)
            )
        return function

    return decorate(name) if callable(name) else decorate


def source(
    name: str | None = None,
    source: str = "csv",
    table: str | None = None,
    columns: Mapping[str, str] | None = None,
    tags: Sequence[str] | None = None,
    materialization: Any = None,
    query: str | None = None,
    connection: str | None = None,
    **params: Any,
) -> Any:
    """A source. A table that the function returns takes the place of the one it names."""
    params |= given({"query": query, "connection": connection})
    keys = {"source": source, "table": table or None, "columns": columns or {}}
    return _node("source", name, params, tags=tags, materialization=materialization, **keys)


def transform(
    name: str | None = None,
    sql: str | None = None,
    inputs: Sequence[str] | None = None,
    tags: Sequence[str] | None = None,
    materialization: Any = None,
    **params: Any,
) -> Any:
    """A table that the function returns. As in Seeknal, `sql` is ignored."""
    return _node(
        "transform", name, params, inputs=inputs, tags=tags, materialization=materialization
    )


def feature_group(
    name: str | None = None,
    entity: Any = None,
    features: Mapping[str, Any] | None = None,
    inputs: Sequence[str] | None = None,
    materialization: Any = None,
    tags: Sequence[str] | None = None,
    **params: Any,
) -> Any:
    """A feature group whose rows the function returns."""
    if isinstance(entity, str):
        entity = {"name": entity, "join_keys": [f"{entity}_id"]}
    keys = {"inputs": inputs, "entity": entity, "features": features or {}}
    return _node("feature_group", name, params, tags=tags, materialization=materialization, **keys)


def second_order_aggregation(
    name: str | None = None,
    id_col: str | None = None,
    feature_date_col: str | None = None,
    features: Mapping[str, Any] | None = None,
    application_date_col: str | None = None,
    description: str | None = None,
    owner: str | None = None,
    tags: Sequence[str] | None = None,
    materialization: Any = None,
    **params: Any,
) -> Any:
    """A second-order aggregation of the rows that the function returns."""
    declared = [params.pop("source", None), *params.pop("inputs", ())]
    return _node(
        "second_order_aggregation",
        name,
        params,
        description=description,
        owner=owner,
        tags=tags,
        id_col=id_col,
        feature_date_col=feature_date_col,
        application_date_col=application_date_col,
        features=features,
        inputs=list(filter(None, declared)),
        materialization=materialization,
    )


def materialize(
    type: str = "iceberg",
    connection: str | None = None,
    table: str | None = None,
    mode: str | None = None,
    time_column: str | None = None,
    lookback: int | None = None,
    unique_keys: Sequence[str] | None = None,
    partition_by: Sequence[str] | None = None,
    create_table: bool | None = None,
    max_batch_bytes: int | None = None,
    **other_keys: Any,
) -> Callable[[Function], Function]:
    """One more outside target of the node. It may stand above or below the node's decorator."""
    target = given(locals() | other_keys | {"other_keys": None})

    def decorate(function: Function) -> Function:
        # The list is shared with wrappers, which copy a function's attributes.
        vars(function).setdefault(_TARGETS, []).insert(0, target)
        return function

    return decorate
