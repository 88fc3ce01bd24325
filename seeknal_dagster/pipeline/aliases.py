"""The `seeknal.*` modules that users' files import, and what each name in them stands for."""

from pkgutil import resolve_name
from types import ModuleType
from typing import Any


def _from(module: str, *names: str) -> dict[str, str]:
    return {name: f"seeknal_dagster.{module}:{name}" for name in names}


NODE_DECORATORS = _from(
    "pipeline.api.decorators", "source", "transform", "feature_group", "second_order_aggregation"
)
MATERIALIZE = _from("pipeline.api.decorators", "materialize")
DAG_FUNCTIONS = _from(
    "pipeline.api.dag", "source", "ref", "use_transform", "use_rule", "use_aggregation"
)
PARAMETER_FUNCTIONS = _from("pipeline.api.parameters", "get_param", "has_param", "list_params")
GROUP_CLASSES = _from("pipeline.api.groups", "FeatureGroupDuckDB", "Materialization", "Entity")

_STORES = _from(
    "pipeline.api.materialization",
    "Materialization",
    "OfflineConfig",
    "OnlineConfig",
    "IcebergTable",
)
_TARGET = _from("pipeline.api.materialization", "MaterializationConfig")
_CONTEXT = _from("pipeline.api.context", "PipelineContext")
_FRAME = _from("pipeline.api.feature_frame", "FeatureFrame")
_MANIFEST = _from("project.manifests.manifest", "Manifest")
_PARSER = _from("loading", "ProjectParser")
_DIFF = _from("project.manifests.diff", "ManifestDiff")

ALIASES: dict[str, dict[str, str]] = {
    "seeknal": {},
    "seeknal.pipeline": NODE_DECORATORS | MATERIALIZE | _STORES | _TARGET | _CONTEXT | _FRAME,
    "seeknal.pipeline.context": _CONTEXT,
    "seeknal.pipeline.decorators": NODE_DECORATORS | MATERIALIZE,
    "seeknal.pipeline.feature_frame": _FRAME,
    "seeknal.pipeline.materialization": _STORES,
    "seeknal.pipeline.materialization_config": _TARGET,
    "seeknal.workflow": {},
    "seeknal.workflow.parameters": PARAMETER_FUNCTIONS,
    "seeknal.dag": DAG_FUNCTIONS | _MANIFEST | _PARSER | _DIFF,
    "seeknal.dag.functions": DAG_FUNCTIONS,
    "seeknal.dag.manifest": _MANIFEST,
    "seeknal.dag.parser": _PARSER,
    "seeknal.dag.diff": _DIFF,
    "seeknal.entity": _from("pipeline.api.groups", "Entity"),
    "seeknal.featurestore": {},
    "seeknal.featurestore.duckdbengine": GROUP_CLASSES,
    "seeknal.featurestore.duckdbengine.feature_group": GROUP_CLASSES,
}


def fill_alias(module: ModuleType) -> None:
    """Names resolve on first use, so that importing a decorator does not import pandas."""
    names = ALIASES[module.__name__]

    def look_up(name: str) -> Any:
        if name not in names:
            raise AttributeError(f"module '{module.__name__}' has no attribute '{name}'")
        return resolve_name(names[name])

    vars(module).update(__getattr__=look_up, __all__=list(names))
