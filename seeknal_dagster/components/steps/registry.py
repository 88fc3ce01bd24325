"""Steps by name. A built-in step's module is imported when a project first names it."""

import re
from collections.abc import Callable
from importlib import import_module

from seeknal_dagster.components.steps.step import Step
from seeknal_dagster.errors import did_you_mean

# The reference page's headings, then each step with its module, relative to `built_in`.
BUILT_IN: dict[str, dict[str, str]] = {
    "Basic": {
        "filter": ".rows",
        "select": ".columns",
        "rename": ".columns",
        "cast": ".computed",
        "drop_columns": ".columns",
        "derive": ".computed",
        "sort": ".rows",
        "deduplicate": ".rows",
        "fill_na": ".missing",
        "drop_na": ".missing",
        "limit": ".rows",
        "sequence": ".sequence.step",
    },
    "Advanced": {
        "join": ".join",
        "union": ".union",
        "aggregate": ".aggregate",
        "window": ".window",
    },
    "Utility": {
        "sample": ".sample",
        "lookup": ".lookup",
        "udf": ".udf.step",
        "audit_columns": ".computed",
        "case_when": ".computed",
        "broadcast_variable": ".lookup",
        "accumulator": ".measures",
    },
    "Special": {
        "pivot": ".pivot",
        "unpivot": ".pivot",
        "explode": ".nested",
        "flatten": ".nested",
        "sql": ".sql",
        "data_quality": ".quality",
        "repartition": ".hints",
        "cache": ".hints",
        "profile": ".measures",
        "mask": ".mask",
        "iceberg_dml": ".iceberg_dml",
    },
    "History": {
        "scd": "...history.scd",
        "surrogate_key": "...history.surrogate_key",
    },
    "Catalogue": {
        "clean_nulls": ".missing",
        "normalize_timestamps": ".timestamps",
    },
}
_MODULES = {name: module for group in BUILT_IN.values() for name, module in group.items()}
_registered: dict[str, type[Step]] = {}


def register_step[S: type[Step]](name: str) -> Callable[[S], S]:
    """Make a subclass of `Step` usable in YAML under `name`."""

    def register(step: S) -> S:
        if not issubclass(step, Step):
            raise TypeError(f"The step '{name}' must be a subclass of Step.")
        if name in _MODULES and not step.__module__.startswith("seeknal_dagster."):
            raise ValueError(f"'{name}' is a built-in step. Register yours under another name.")
        step.step_name = name
        _registered[name] = step
        return step

    return register


def registered_steps() -> dict[str, type[Step]]:
    """The registry itself, for swapping one project's steps for another's."""
    return _registered


def step_names() -> list[str]:
    return list(dict.fromkeys([*_MODULES, *_registered]))


def step_class(name: str) -> type[Step]:
    if name not in _registered and name in _MODULES:
        import_module(_MODULES[name], f"{__package__}.built_in")
    if name not in _registered:
        known = step_names()
        hint = did_you_mean(name, known) or f" The steps are: {', '.join(sorted(known))}."
        raise ValueError(f"Unknown step '{name}'.{hint}")
    return _registered[name]


def step_class_named(class_name: str) -> type[Step]:
    """The step that a catalogue's `className` means: `com.x.DropColumns` is `drop_columns`."""
    names = {_letters(step.__name__): name for name, step in _registered.items()}
    names |= {_letters(name): name for name in step_names()}
    wanted = _letters(class_name.rpartition(".")[2])
    if wanted not in names:
        known = sorted(name.title().replace("_", "") for name in step_names())
        raise ValueError(
            f"className '{class_name}' names no step. "
            f"Its last part must be one of: {', '.join(known)}."
        )
    return step_class(names[wanted])


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
