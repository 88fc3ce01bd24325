"""Loading a project from its folder or its manifest, with every kind and its Python files."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from seeknal_dagster.errors import Fault, ProjectError
from seeknal_dagster.planning.tasks import bind
from seeknal_dagster.project.discovery import Findings, read_project
from seeknal_dagster.project.manifests.manifest import Manifest
from seeknal_dagster.project.manifests.reading import with_graph_of
from seeknal_dagster.project.parameters import RunParameters
from seeknal_dagster.project.project import Project
from seeknal_dagster.project.settings import PRODUCTION, project_root, schedule_faults


def load_project(
    path: str | Path,
    *,
    root: str | Path | None = None,
    code_root: Path | None = None,
    profile: Path | None = None,
    environment: str = PRODUCTION,
) -> Project:
    """Read a project, faults and all. `bind(...).check()` raises them.

    `path` is the project's folder, or a manifest, whose project is in `root` or else in the
    parent of its folder.
    """
    path = Path(path).expanduser().resolve()
    if not path.exists():
        raise ProjectError([Fault("There is no such folder or manifest.", str(path))])
    manifest = Manifest.load(path) if path.is_file() else None
    folder = project_root(path, root)
    project = read_project(
        folder, _read_python, code_root=code_root, profile=profile, environment=environment
    )
    if manifest:
        project = with_graph_of(manifest, path.name, project)
    elif not (project.nodes or project.faults):
        message = (
            "No nodes were found in its `seeknal` folder. Give the project's folder with --path, "
            "or start a project with `seeknal-dagster init`."
        )
        return replace(project, faults=(Fault(message, str(folder)),))
    if project.faults:  # Then a tag may belong to a node that could not be read.
        return project
    faults = schedule_faults(project.code_root, project.settings, project.tags)
    return replace(project, faults=tuple(faults))


def _read_python(project: Project, files: Sequence[str], found: Findings) -> None:
    from seeknal_dagster.pipeline.discovery import read_python_nodes

    read_python_nodes(project, files, found)


class ProjectParser:
    """Parses a project into its manifest."""

    def __init__(self, project_name: str | None = None, project_path: str | Path = ".") -> None:
        self.project_name = project_name
        self.project_path = project_path
        self._project: Project | None = None

    def parse(self) -> Manifest:
        """The nodes that could be read. Call `validate` to learn whether those are all."""
        self._project = load_project(self.project_path)
        manifest = self._project.manifest
        name = self.project_name or self._project.name
        return replace(manifest, metadata=manifest.metadata.model_copy(update={"project": name}))

    def validate(self) -> list[str]:
        """Every fault of the project as it was last parsed, with its file and line."""
        try:
            bind(self._project or load_project(self.project_path), RunParameters()).check()
        except ProjectError as error:
            return [str(fault) for fault in error.faults]
        return []
