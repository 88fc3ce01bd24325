"""The project's Python behind a node's steps. Without any, nothing of `pipeline` is imported."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from seeknal_dagster.components.steps import Step
from seeknal_dagster.kinds.spec import Watch
from seeknal_dagster.project.project import Project

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


def _modules(steps: Sequence[Step]) -> list[str]:
    return [module for step in steps for module in step.python_modules()]


def steps_watch(steps: Sequence[Step], project: Project) -> Watch:
    watch = Watch(clock=any(step.reads_clock for step in steps))
    if modules := _modules(steps):
        from seeknal_dagster.kinds.watching.project_code import modules_watch

        watch |= modules_watch(modules, project)
    return watch


def step_files(steps: Sequence[Step], project: Project) -> tuple[Path, ...]:
    return module_files(_modules(steps), project)


def module_files(modules: Sequence[str], project: Project) -> tuple[Path, ...]:
    """The files of some modules, and of all that they import from the project."""
    if not modules:
        return ()
    from seeknal_dagster.pipeline.analysis.code import CodeReader

    code = CodeReader(project.code_root).of_modules(modules)
    return tuple(project.code_root / file for file in code.digests)


@contextmanager
def running_steps(steps: Sequence[Step], context: BuildContext) -> Iterator[None]:
    """Lasts until the rows are stored, since that is when the engine calls a function."""
    if not _modules(steps):
        yield
        return
    from seeknal_dagster.pipeline.discovery import workspace_of
    from seeknal_dagster.pipeline.runtime.capture import captured
    from seeknal_dagster.pipeline.runtime.failures import reported
    from seeknal_dagster.pipeline.runtime.importing import importable

    workspace = workspace_of(context.project)
    with (
        importable(workspace),
        captured(workspace, context.relay),
        reported(workspace, only_from_project=True),
    ):
        yield
