"""The JSON Schema of a node's file, made from the models that read it."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import models_json_schema

from seeknal_dagster.components.steps.options import PLACEHOLDER_SCHEMA
from seeknal_dagster.kinds.registry import spec_class
from seeknal_dagster.project.node import KINDS, Envelope

_REFERENCE = {"type": "object", "properties": {"ref": {"type": "string"}}, "required": ["ref"]}
_OPERAND_OF_A_METRIC = {"type": "object", "required": ["metric"]}


def node_schema() -> dict[str, Any]:
    specs = {kind: spec_class(kind) for kind in KINDS}
    models: list[type[BaseModel]] = [Envelope, *specs.values()]
    names, definitions = models_json_schema([(model, "validation") for model in models])
    envelope = definitions["$defs"].pop(Envelope.__name__)
    for key in ("inputs", "depends_on"):
        envelope["properties"][key]["items"] = {"anyOf": [_REFERENCE, {"type": "string"}]}
    envelope["properties"]["inputs"]["items"]["anyOf"].append(_OPERAND_OF_A_METRIC)
    by_kind = [
        {"if": {"properties": {"kind": {"const": kind}}}, "then": names[spec, "validation"]}
        for kind, spec in specs.items()
    ]
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **envelope,
        "title": "Seeknal node",
        "allOf": by_kind,
        **_allowing_templates(definitions),
    }


def _allowing_templates(schema: Any) -> Any:
    """`{{ }}` may stand wherever a number or a boolean is wanted."""
    if isinstance(schema, list):
        return [_allowing_templates(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("type") in ("integer", "number", "boolean"):
        return {"anyOf": [schema, PLACEHOLDER_SCHEMA]}
    return {key: _allowing_templates(value) for key, value in schema.items()}
