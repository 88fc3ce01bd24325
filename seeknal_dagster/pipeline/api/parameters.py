"""`seeknal.workflow.parameters`: the run's parameters, for code that has no `ctx`."""

import os
from collections.abc import Callable
from typing import Any

from seeknal_dagster.pipeline.runtime.running import current_or_none

VARIABLE_PREFIX = "SEEKNAL_PARAM_"

_REQUIRED: Any = object()
_TRUE = ("true", "yes", "on", "1")


def list_params() -> dict[str, Any]:
    """Run parameters, over the node's own, over `SEEKNAL_PARAM_<NAME>` variables."""
    found = {
        name.removeprefix(VARIABLE_PREFIX).lower(): value
        for name, value in os.environ.items()
        if name.startswith(VARIABLE_PREFIX)
    }
    if running := current_or_none():
        call = running.call
        return {**found, "run_id": call.run_id, **call.run_values, **call.params}
    return found


def has_param(name: str) -> bool:
    return name.lower() in map(str.lower, list_params())


def get_param(
    name: str, default: Any = _REQUIRED, param_type: Callable[[Any], Any] | None = None
) -> Any:
    values = {key.lower(): value for key, value in list_params().items()}
    if name.lower() not in values:
        if default is _REQUIRED and current_or_none():
            raise KeyError(f"There is no parameter {name}. Run with --param {name}=VALUE.")
        return None if default is _REQUIRED else default
    value = values[name.lower()]
    if param_type is bool:
        return str(value).lower() in _TRUE
    return param_type(value) if param_type and value is not None else value
