"""Where a database is: a profile's connection, under the keys that the node gives itself."""

from os.path import expanduser
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, ConfigDict, Field, ValidationError

from seeknal_dagster.errors import BuildError
from seeknal_dagster.models import OpenModel
from seeknal_dagster.project.project import Project

Timeout = Annotated[int, Field(ge=1, le=2_000_000)]
"""In seconds. The servers count its milliseconds in 32 bits."""
TlsFile = Annotated[str, AfterValidator(expanduser)]


class Place(OpenModel):
    types: ClassVar[tuple[str, ...]]
    """What a profile's `type` may say."""


class Server(Place):
    host: str = "localhost"
    port: int = Field(ge=1, le=65535)
    user: str
    password: str = Field("", repr=False)
    database: str
    connect_timeout: Timeout = 10
    query_timeout: Timeout = 3600
    """Seconds that one statement may take."""


class DatabaseFile(Place):
    path: str

    def under(self, root: Path) -> Path:
        return root / Path(self.path).expanduser()

    def files(self, root: Path, log_suffix: str) -> tuple[Path, ...]:
        """The file, and its log if that holds commits which the file does not."""
        path = self.under(root)
        if not path.is_file():
            raise BuildError(
                f"There is no database file {self.path}. Paths start in the project's folder."
            )
        log = path.with_name(path.name + log_suffix)
        return (path, log) if log.is_file() and log.stat().st_size else (path,)


class Connected(OpenModel):
    """Its other keys replace those of the connection."""

    model_config = ConfigDict(extra="allow")

    connection: str | None = None
    """A name under `connections` in the profile."""

    def place[P: Place](self, kind: type[P], project: Project, **own: Any) -> P:
        name = self.connection
        keys = project.profiles.connection(name, project.variables) if name else {}
        if str(keys.get("type", kind.types[0])).lower() not in kind.types:
            raise BuildError(
                f"The connection '{name}' is to {keys['type']}, not {kind.types[0]}. "
                "Give the node that type, or another connection."
            )
        own = {**(self.model_extra or {}), **own}
        try:
            return kind.model_validate(keys | {k: v for k, v in own.items() if v is not None})
        except ValidationError as invalid:
            # Pydantic's own text would show the values.
            faults = "; ".join(f"`{e['loc'][0]}`: {e['msg']}" for e in invalid.errors())
            owner = f"The connection '{name}'" if name else "The connection"
            raise BuildError(f"{owner} is not valid. {faults}.") from None
