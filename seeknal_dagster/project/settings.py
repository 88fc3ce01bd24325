"""The project file."""

from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from seeknal_dagster.errors import Fault, ProjectError, did_you_mean
from seeknal_dagster.models import Lowered, Many, OpenModel, StrictModel
from seeknal_dagster.project.timing import Cron, TimeZone
from seeknal_dagster.project.validation import validate
from seeknal_dagster.project.yaml_files import YAML_SUFFIXES, Document, read_existing

PROJECT_FILES = tuple(
    stem + suffix for stem in ("seeknal_project", "seeknal") for suffix in YAML_SUFFIXES
)
PRODUCTION = "prod"

_SEEKNALS_OWN_KEYS = ("version", "profile", "config-version", "state_backend", "description")


EngineName = Annotated[Literal["duckdb", "spark"], Lowered]


def flat_config(config: Any, prefix: str = "") -> Any:
    """Spark's dotted keys and text values, from keys that may be nested."""
    if not isinstance(config, Mapping):
        return {} if config is None else config
    flat: dict[str, Any] = {}
    for key, value in config.items():
        if isinstance(value, Mapping):
            flat |= flat_config(value, f"{prefix}{key}.")
        else:
            flat[f"{prefix}{key}"] = str(value).lower() if isinstance(value, bool) else value
    return flat


class Schedule(StrictModel):
    name: str
    cron: Cron
    timezone: TimeZone = "UTC"
    tags: Many[str] = ()
    """Build the nodes with these tags, and their ancestors. Empty means every node."""
    build: Literal["changed", "all"] = "changed"
    params: dict[str, Any] = Field(default_factory=dict)
    """Run parameters."""


class Settings(OpenModel):
    name: str | None = None
    engine: EngineName = "duckdb"
    dialect: EngineName = "duckdb"
    """What the project's SQL is written in, whatever runs it."""
    timezone: TimeZone = "UTC"
    """The time zone of the engine's sessions."""
    warehouse: str = "warehouse"
    """The folder for data and state."""
    duckdb: dict[str, str] = Field(default_factory=dict)
    """DuckDB settings, such as `memory_limit`."""
    spark: Annotated[dict[str, str], BeforeValidator(flat_config)] = Field(default_factory=dict)
    """Spark config, such as `spark.master`."""
    plugins: Many[str] = ()
    """Python modules of the project that register steps."""
    schedules: Many[Schedule] = ()
    webserver_url: str | None = None
    """Dagster's address, through which the change sensor reloads the code location."""


def project_root(path: str | Path, root: str | Path | None = None) -> Path:
    """The project's folder, given that folder or the path of a manifest in its `target`."""
    path = Path(root or path).expanduser().resolve()
    return path.parent.parent if path.is_file() else path


def read_settings(root: Path) -> Settings:
    settings = Settings()
    for document in _documents(root):
        found = validate(Settings, document.value, document.origin)
        settings = settings.model_copy(
            update={key: getattr(found, key) for key in found.model_fields_set}
        )
        names = [schedule.name for schedule in found.schedules]
        for index, name in enumerate(names):
            if name in names[:index]:
                message = f"Two schedules are named '{name}'. Rename one of them."
                raise ProjectError([document.origin.fault(message, ["schedules", index])])
    return settings


def settings_warnings(root: Path) -> Iterator[Fault]:
    known = [*Settings.model_fields, *_SEEKNALS_OWN_KEYS]
    for value, origin in _documents(root):
        for key in value:
            if key not in known:
                message = f"Unknown key `{key}` is ignored.{did_you_mean(key, known)}"
                yield origin.fault(message, [key])


def schedule_faults(root: Path, settings: Settings, node_tags: Collection[str]) -> Iterator[Fault]:
    for index, schedule in enumerate(settings.schedules):
        for tag in schedule.tags:
            if tag not in node_tags:
                *_, origin = (
                    origin for value, origin in _documents(root) if value.get("schedules")
                )
                hint = did_you_mean(tag, node_tags) or " Tag a node with it, or remove it."
                message = f"No node has the tag '{tag}' of the schedule '{schedule.name}'.{hint}"
                yield origin.fault(message, ["schedules", index, "tags"])


def _documents(root: Path) -> list[Document]:
    return read_existing(root, [root / name for name in PROJECT_FILES])
