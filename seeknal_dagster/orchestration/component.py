"""A project as a `dg` component. It adds nothing to what `build_definitions` does."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import dagster as dg
from pydantic import BaseModel, Field

from seeknal_dagster.orchestration.definitions import build_definitions
from seeknal_dagster.orchestration.resource import SeeknalResource
from seeknal_dagster.orchestration.translator import SeeknalTranslator
from seeknal_dagster.project.node import Node

Translate = Callable[[Node, dg.AssetSpec], dg.AssetSpec]

_MERGED = ("tags", "metadata")


class Translation(dg.Model):
    """Each value is a template that sees `node` and the default `spec`."""

    key: str | None = None
    group_name: str | None = None
    description: str | None = None
    owners: list[str] | str | None = None
    kinds: list[str] | str | None = None
    tags: dict[str, str] | str | None = None
    metadata: dict[str, Any] | str | None = None
    automation_condition: str | None = None


def _resolve_translation(context: dg.ResolutionContext, model: Translation) -> Translate:
    def translate(node: Node, spec: dg.AssetSpec) -> dg.AssetSpec:
        scope = context.with_scope(node=node, spec=spec)
        values: dict[str, Any] = {
            name: scope.resolve_value(value) for name, value in model if value is not None
        }
        if isinstance(values.get("key"), str):
            values["key"] = values["key"].split("/")
        if "kinds" in values:
            values["kinds"] = set(values["kinds"])
        merged = {name: values.pop(name) for name in _MERGED if name in values}
        return spec.replace_attributes(**values).merge_attributes(**merged)

    return translate


def _resolve_path(context: dg.ResolutionContext, path: str) -> Path:
    return context.resolve_source_relative_path(context.resolve_value(path, as_type=str))


class ScaffoldParams(BaseModel):
    project: str = Field(default=".", description="The Seeknal project's folder.")


class SeeknalScaffolder(dg.Scaffolder[ScaffoldParams]):
    @classmethod
    def get_scaffold_params(cls) -> type[ScaffoldParams]:
        return ScaffoldParams

    def scaffold(self, request: dg.ScaffoldRequest[ScaffoldParams]) -> None:
        project = Path(request.params.project).resolve()
        path = Path(os.path.relpath(project, request.target_path)).as_posix()
        dg.scaffold_component(request, {"project": path})


@dg.scaffold_with(SeeknalScaffolder)
@dataclass
class SeeknalProjectComponent(dg.Component, dg.Resolvable):
    """A Seeknal project as assets, with its checks, jobs, schedules and change sensor."""

    project: Annotated[
        Path,
        dg.Resolver(
            _resolve_path,
            model_field_type=str,
            description="The project's folder or manifest, relative to this file.",
            examples=["{{ context.project_root }}/analytics"],
        ),
    ]
    key_prefix: Annotated[
        str | None,
        dg.Resolver.default(
            description="Sets this project's assets and jobs apart from another's."
        ),
    ] = None
    translation: Annotated[
        Translate | None,
        dg.Resolver(
            _resolve_translation,
            model_field_type=Translation,
            inject_before_resolve=False,
            description="Attributes to set on every asset.",
            examples=[{"group_name": "shop_{{ node.kind }}"}],
        ),
    ] = None
    webserver_url: Annotated[
        str | None,
        dg.Resolver.default(description="Dagster's address, through which the sensor reloads."),
    ] = None

    def build_defs(self, context: dg.ComponentLoadContext) -> dg.Definitions:
        return build_definitions(
            SeeknalResource(self.project),
            translator=_ComponentTranslator(self),
            webserver_url=self.webserver_url,
            executor=None,
        )


class _ComponentTranslator(SeeknalTranslator):
    def __init__(self, component: SeeknalProjectComponent) -> None:
        super().__init__(component.key_prefix.split("/") if component.key_prefix else ())
        self._translate = component.translation

    def get_asset_spec(self, node: Node) -> dg.AssetSpec:
        spec = super().get_asset_spec(node)
        return self._translate(node, spec) if self._translate else spec
