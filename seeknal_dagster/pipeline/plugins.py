"""The modules that a project lists under `plugins`, and the steps that they register."""

import logging
from importlib import import_module

from seeknal_dagster.components.steps.project_steps import keep_steps
from seeknal_dagster.components.steps.registry import registered_steps
from seeknal_dagster.pipeline.runtime.capture import captured
from seeknal_dagster.pipeline.runtime.failures import reported
from seeknal_dagster.pipeline.runtime.importing import Workspace, importable

LOG = logging.getLogger("seeknal_dagster")


def load_plugins(workspace: Workspace, names: tuple[str, ...]) -> None:
    """Import the modules afresh. Their steps take the place of any other project's."""
    with importable(workspace) as importer, captured(workspace, LOG.log), reported(workspace):
        keep_steps((workspace.code_root, names), {})
        try:
            for name in names:
                import_module(name)
        finally:
            # A library's module is imported only once, so its steps stay for every project.
            steps = registered_steps().items()
            own = {name: step for name, step in steps if step.__module__ in importer.imported}
            keep_steps((workspace.code_root, names), own)
        for step in own.values():
            step.model_rebuild()  # Later, its module is not there to look annotations up in.
