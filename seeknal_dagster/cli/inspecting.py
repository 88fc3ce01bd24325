"""The commands that describe a project without building it."""

import difflib
import sys
from collections import Counter
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Option

from seeknal_dagster.cli import options
from seeknal_dagster.cli.display import counted, print_json
from seeknal_dagster.errors import ProjectError, UsageError

if TYPE_CHECKING:
    from seeknal_dagster.project.manifests.diff import FieldChange, ManifestDiff
    from seeknal_dagster.project.manifests.manifest import Manifest

Change = Literal["added", "removed", "modified"]


def parse(
    path: options.ProjectPath = options.HERE,
    format: options.Format = "text",
    no_diff: Annotated[bool, Option("--no-diff", help="Do not compare with the last one.")] = False,
) -> None:
    """Validate the project, write target/manifest.json, and show what changed."""
    from seeknal_dagster.project.manifests.diff import ManifestDiff
    from seeknal_dagster.project.manifests.manifest import MANIFEST_PATH, Manifest

    bound = options.load(path)
    bound.check(bound.tasks, need_parameters=False)
    manifest, saved = bound.project.manifest, bound.project.root / MANIFEST_PATH
    changes = None
    if saved.is_file() and not no_diff:
        try:
            changes = ManifestDiff.compare(Manifest.load(saved), manifest)
        except ProjectError:
            print(f"Warning: {MANIFEST_PATH} cannot be read, so it is replaced.", file=sys.stderr)
    manifest.save(saved)

    if format == "json":
        print_json(manifest.to_dict() | {"changes": changes and _as_json(changes, manifest)})
        return
    kinds = Counter(node.kind.replace("_", " ") for node in manifest.nodes.values())
    print(f"Project {bound.project.name}: {', '.join(counted(n, k) for k, n in kinds.items())}")
    _print_list(counted(len(manifest.nodes), "node"), list(manifest.graph.order))
    _print_list(counted(len(manifest.edges), "edge"), [f"{a} -> {b}" for a, b in manifest.edges])
    if changes:
        print()
        _print_changes(changes, manifest, details=False)
    print(f"\nManifest saved to {MANIFEST_PATH}")


def diff(
    path: options.ProjectPath = options.HERE,
    type: Annotated[Change | None, Option(help="Only this kind of change.")] = None,
    stat: Annotated[bool, Option("--stat", help="Only the counts.")] = False,
    format: options.Format = "text",
) -> None:
    """Compare the project with the saved manifest, field by field. Saves nothing."""
    from seeknal_dagster.project.manifests.diff import ManifestDiff
    from seeknal_dagster.project.manifests.manifest import MANIFEST_PATH, Manifest

    bound = options.load(path)
    bound.check()
    manifest, saved = bound.project.manifest, bound.project.root / MANIFEST_PATH
    if not saved.is_file():
        raise UsageError(f"There is no {MANIFEST_PATH} to compare with. `parse` writes it.")
    changes = ManifestDiff.compare(Manifest.load(saved), manifest)
    if type:
        changes = ManifestDiff(
            changes.added_nodes if type == "added" else {},
            changes.removed_nodes if type == "removed" else {},
            changes.modified_nodes if type == "modified" else {},
            changes.added_edges if type == "added" else [],
            changes.removed_edges if type == "removed" else [],
        )
    if format == "json":
        result = _as_json(changes, manifest)
        print_json({key: len(value) for key, value in result.items()} if stat else result)
    elif stat:
        print(changes.summary())
    else:
        _print_changes(changes, manifest, details=True)


def schema(
    path: options.ProjectPath = options.HERE,
    of: Annotated[Literal["node", "project"], Option(help="Which kind of file.")] = "node",
) -> None:
    """Print the JSON Schema of the YAML files, for editors."""
    from seeknal_dagster.kinds.schema import node_schema
    from seeknal_dagster.loading import load_project
    from seeknal_dagster.project.settings import Settings

    load_project(path)  # Its plugins may register steps.
    print_json(node_schema() if of == "node" else Settings.model_json_schema())


def _print_list(title: str, items: list[str]) -> None:
    if items:
        print(f"\n{title}:", *(f"  - {item}" for item in items), sep="\n")


def _print_changes(changes: ManifestDiff, manifest: Manifest, *, details: bool) -> None:
    if not changes.has_changes():
        print("No changes.")
        return
    print(f"Changes: {changes.summary()}")
    _print_list("Added nodes", list(changes.added_nodes))
    _print_list("Removed nodes", list(changes.removed_nodes))
    modified = []
    for id, change in changes.modified_nodes.items():
        lines = [f"{id} ({change.category}; changed: {', '.join(change.changed_fields)})"]
        lines += [line for field in change.fields for line in _field_lines(field) if details]
        modified.append("\n      ".join(lines))
    _print_list("Modified nodes", modified)
    rebuild = changes.get_nodes_to_rebuild(manifest)
    print(f"\nNodes requiring rebuild: {len(rebuild)}")
    for id in rebuild:
        why = "modified" if id in changes.modified_nodes else "downstream of a change"
        print(f"  - {id} ({'added' if id in changes.added_nodes else why})")


def _field_lines(change: FieldChange) -> list[str]:
    import yaml

    old, new = (
        (value if isinstance(value, str) else yaml.safe_dump(value, sort_keys=False)).splitlines()
        if value not in (None, [], {})
        else []
        for value in (change.old, change.new)
    )
    lines = list(difflib.unified_diff(old, new, lineterm="", n=2))[2:]
    return [f"{change.field}:", *(f"  {x}" for x in lines if x[:2] != "@@" and x[1:] != "...")]


def _as_json(changes: ManifestDiff, manifest: Manifest) -> dict[str, Any]:
    return {
        "added": list(changes.added_nodes),
        "removed": list(changes.removed_nodes),
        "modified": {
            id: {
                "category": change.category,
                "fields": {
                    each.field: {"old": each.old, "new": each.new} for each in change.fields
                },
            }
            for id, change in changes.modified_nodes.items()
        },
        "added_edges": [{"from": a, "to": b} for a, b in changes.added_edges],
        "removed_edges": [{"from": a, "to": b} for a, b in changes.removed_edges],
        "rebuild": changes.get_nodes_to_rebuild(manifest),
    }
