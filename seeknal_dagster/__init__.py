"""Run Seeknal projects as Dagster assets."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from seeknal_dagster.components.steps import Step, register_step
    from seeknal_dagster.loading import ProjectParser
    from seeknal_dagster.orchestration.assets import load_seeknal_assets
    from seeknal_dagster.orchestration.changes import changed_assets
    from seeknal_dagster.orchestration.component import SeeknalProjectComponent
    from seeknal_dagster.orchestration.definitions import build_definitions
    from seeknal_dagster.orchestration.resource import SeeknalResource
    from seeknal_dagster.orchestration.sensor import build_change_sensor
    from seeknal_dagster.orchestration.translator import SeeknalTranslator
    from seeknal_dagster.project.manifests.diff import ManifestDiff
    from seeknal_dagster.project.manifests.manifest import Manifest
    from seeknal_dagster.project.node import Node

__all__ = [
    "Manifest",
    "ManifestDiff",
    "Node",
    "ProjectParser",
    "SeeknalProjectComponent",
    "SeeknalResource",
    "SeeknalTranslator",
    "Step",
    "build_change_sensor",
    "build_definitions",
    "changed_assets",
    "load_seeknal_assets",
    "register_step",
]

# Imported on first use: Dagster alone takes longer to import than most command-line runs take.
_MODULES = {
    "Manifest": "project.manifests.manifest",
    "ManifestDiff": "project.manifests.diff",
    "Node": "project.node",
    "ProjectParser": "loading",
    "SeeknalProjectComponent": "orchestration.component",
    "SeeknalResource": "orchestration.resource",
    "SeeknalTranslator": "orchestration.translator",
    "Step": "components.steps",
    "build_change_sensor": "orchestration.sensor",
    "build_definitions": "orchestration.definitions",
    "changed_assets": "orchestration.changes",
    "load_seeknal_assets": "orchestration.assets",
    "register_step": "components.steps",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
