"""The steps that each project registers, kept apart in a process that loads several projects."""

from collections.abc import Collection
from pathlib import Path

from seeknal_dagster.components.steps.registry import registered_steps
from seeknal_dagster.components.steps.step import Step

Plugins = tuple[Path, tuple[str, ...]]
"""A project's folder, and the modules that it lists."""

_by_project: dict[Plugins, dict[str, type[Step]]] = {}


def keep_steps(plugins: Plugins, steps: dict[str, type[Step]]) -> None:
    """Replace all that a project registered before, and make it the current one."""
    _forget_all()
    _by_project[plugins] = steps
    use_steps_of(plugins)


def use_steps_of(plugins: Plugins) -> None:
    own = _by_project.get(plugins, {})
    _forget_all(but=own)
    registered_steps().update(own)


def _forget_all(but: Collection[str] = ()) -> None:
    for steps in list(_by_project.values()):
        for name in steps.keys() - but:
            registered_steps().pop(name, None)
