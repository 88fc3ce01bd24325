"""One node of a pipeline, whatever its kind and however it was written."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, get_args

from pydantic import BeforeValidator, StringConstraints, model_validator

from seeknal_dagster.models import Lowered, Many, OpenModel
from seeknal_dagster.project.asset_options import AssetOptions
from seeknal_dagster.project.origin import Origin
from seeknal_dagster.project.validation import validate

Kind = Literal[
    "source",
    "transform",
    "feature_group",
    "aggregation",
    "second_order_aggregation",
    "rule",
    "profile",
    "exposure",
    "model",
    "semantic_model",
    "metric",
]
KINDS: tuple[Kind, ...] = get_args(Kind)

Form = Literal["yaml", "decorated", "dag_function", "definition"]
"""How a node is written. A definition is a catalogue entry that holds no data of its own."""

_MODEL_REFERENCE = re.compile(r"""\s*ref\(\s*['"](.+?)['"]\s*\)\s*""")


@dataclass(frozen=True)
class Node:
    kind: str
    name: str
    config: Mapping[str, Any] = field(default_factory=dict)
    """The document as it was written, before `{{ }}` is resolved."""
    description: str | None = None
    owner: str | None = None
    tags: tuple[str, ...] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    inputs: tuple[str, ...] = ()
    """The tables behind `input_0`, `input_1` and so on."""
    upstream: tuple[str, ...] = ()
    """The nodes that must be built first."""
    form: Form = "yaml"
    dagster: AssetOptions | None = None
    origin: Origin = field(default=Origin(""), compare=False)

    @property
    def id(self) -> str:
        return f"{self.kind}.{self.name}"

    @property
    def file_path(self) -> str | None:
        return self.origin.file or None


def _reference(entry: Any) -> Any:
    if isinstance(entry, dict) and "ref" not in entry:
        raise ValueError("Write an input as `ref: <kind>.<name>`.")
    return entry["ref"] if isinstance(entry, dict) else entry


def _described_columns(columns: Any) -> Any:
    if isinstance(columns, list):
        described: dict[Any, Any] = {}
        for entry in columns:
            if isinstance(entry, dict):
                described |= {str(entry["name"]): entry} if "name" in entry else entry
            else:
                described[str(entry)] = None
        columns = described
    if isinstance(columns, dict):
        return {name: _column_text(text) for name, text in columns.items()}
    return columns


def _column_text(text: Any) -> str:
    if isinstance(text, dict):
        text = text.get("description") or text.get("dtype") or text.get("type")
    return "" if text is None else str(text)


Reference = Annotated[str, BeforeValidator(_reference)]


class Envelope(OpenModel):
    """The keys that every node has. None of them is a template."""

    kind: Annotated[Kind, Lowered]
    name: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
    description: str | None = None
    owner: str | None = None
    """A team or an address."""
    tags: Many[str] = ()
    columns: Annotated[dict[str, str], BeforeValidator(_described_columns)] = {}  # noqa: RUF012
    """Documentation of columns. It never selects, casts or checks."""
    inputs: Many[Reference] = ()
    """The nodes that this one reads, as `ref: <kind>.<name>`."""
    depends_on: Many[Reference] = ()
    """Nodes to build first, when there are no `inputs`."""

    @model_validator(mode="before")
    @classmethod
    def _without_metric_operands(cls, document: Any) -> Any:
        """A derived metric lists its operands under `inputs`, and they are no edges."""
        if not isinstance(document, dict) or str(document.get("kind")).lower() != "metric":
            return document
        entries = document.get("inputs")
        entries = entries if isinstance(entries, list) else [entries]
        return {**document, "inputs": [e for e in entries if isinstance(e, dict) and "ref" in e]}

    dagster: AssetOptions | None = None


def read_node(document: Any, origin: Origin, form: Form = "yaml") -> Node:
    """Make a node from a YAML document, or from what a decorator declared in the same shape."""
    envelope = validate(Envelope, document, origin)
    return Node(
        kind=envelope.kind,
        name=envelope.name,
        config=document,
        description=envelope.description,
        owner=envelope.owner,
        tags=envelope.tags,
        columns=envelope.columns,
        inputs=envelope.inputs,
        upstream=tuple(dict.fromkeys(_upstream(envelope, document))),
        form=form,
        dagster=envelope.dagster,
        origin=origin,
    )


def model_reference(model: Any) -> str | None:
    """The id in a semantic model's `model: ref('<id>')`."""
    match = _MODEL_REFERENCE.fullmatch(model) if isinstance(model, str) else None
    return match[1] if match else None


def _upstream(envelope: Envelope, document: Mapping[str, Any]) -> list[str]:
    upstream = list(envelope.inputs or envelope.depends_on)
    # Seeknal reads these without an edge, which leaves the order of building to luck.
    if envelope.kind == "exposure":
        upstream += envelope.depends_on[:1]
    source = document.get("source")
    if envelope.kind.endswith("aggregation") and isinstance(source, str):
        upstream.append(source)
    if model := model_reference(document.get("model")):
        upstream.append(model)
    return upstream
