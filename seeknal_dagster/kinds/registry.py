"""Which class holds each kind's keys. A module is imported only if a project has such a node."""

from functools import cache
from pkgutil import resolve_name

from seeknal_dagster.kinds.spec import NodeSpec
from seeknal_dagster.project.node import Form

_SPECS: dict[Form, dict[str, str]] = {
    "yaml": {
        "source": "source:Source",
        "transform": "transform:Transform",
        "feature_group": "feature_group:FeatureGroup",
        "aggregation": "aggregation:Aggregation",
        "second_order_aggregation": "second_order_aggregation:SecondOrderAggregation",
        "rule": "rule:Rule",
        "profile": "profile:Profile",
        "exposure": "exposure:Exposure",
        "model": "model:Model",
        "semantic_model": "semantic_model:SemanticModel",
        "metric": "metric:Metric",
    },
    "decorated": {
        "source": "python:PythonSource",
        "transform": "python:PythonTransform",
        "feature_group": "python:PythonFeatureGroup",
        "second_order_aggregation": "python:PythonSecondOrderAggregation",
    },
    "dag_function": {"feature_group": "python:DagFeatureGroup"},
    "definition": {
        "transform": "definitions:TransformDefinition",
        "rule": "definitions:RuleDefinition",
        "aggregation": "definitions:AggregationDefinition",
    },
}


@cache
def spec_class(kind: str, form: Form = "yaml") -> type[NodeSpec]:
    spec: type[NodeSpec] = resolve_name(f"{__package__}.{_SPECS[form][kind]}")
    return spec
