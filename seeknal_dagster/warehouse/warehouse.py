"""The folder that holds a project's data and state."""

import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock

from seeknal_dagster.atomic import sync
from seeknal_dagster.warehouse.database import Database, WarehouseError, damaged
from seeknal_dagster.warehouse.leases import hold_lease
from seeknal_dagster.warehouse.records import Build

_OWN_FOLDER = "_seeknal"
_STATE_FILE = "state.sqlite"
_NOTICE = (
    "seeknal-dagster keeps this project's data and state here.\n"
    "Back the folder up as a whole, and keep no other files in it.\n"
)
_READABLE_NAME_LENGTH = 60


@dataclass(frozen=True)
class Warehouse:
    """An open warehouse. No file that it can see is removed while it stays open."""

    folder: Path
    database: Database
    lease: str
    drafts: Path | None = None
    """Where new files go when they are not to be kept."""

    @property
    def data_folder(self) -> Path:
        return self.folder / "data"

    @property
    def lease_folder(self) -> Path:
        return self.folder / "leases"

    @property
    def lock_folder(self) -> Path:
        return self.drafts or self.folder / "locks"

    @property
    def scratch_folder(self) -> Path:
        """For temporary files. It is made by whoever needs it, and removed on closing."""
        return (self.drafts or self.folder) / "scratch" / self.lease

    def path(self, file: str) -> Path:
        return self.folder / file

    def without_state(self) -> Warehouse:
        """A copy for another process, which reads and writes only files."""
        return replace(self, database=None)  # type: ignore[arg-type]

    def new_file(self, node_id: str, suffix: str = ".parquet") -> str:
        """A name that was never used. The lease in it protects the file until it is published."""
        readable = re.sub(r"[^A-Za-z0-9_]", "_", node_id)[:_READABLE_NAME_LENGTH]
        name = f"{readable}.{self.lease}.{os.urandom(4).hex()}{suffix}"
        return str(self.drafts / name) if self.drafts else f"data/{name}"

    def has_files(self, build: Build) -> bool:
        return all(self.path(file).is_file() for file in build.files)

    def make_durable(self, files: list[str]) -> None:
        if files and not self.drafts:
            for file in files:
                sync(self.path(file))
            sync(self.data_folder)


@contextmanager
def open_warehouse(parent: Path, *, create: bool = True) -> Iterator[Warehouse]:
    """Open the warehouse in a folder. Without `create`, a missing one reads as empty."""
    folder = parent.resolve() / _OWN_FOLDER
    state = folder / _STATE_FILE
    with ExitStack() as stack:
        try:
            if not (state.is_file() and state.stat().st_size):
                if any((folder / "data").glob("*")):
                    raise damaged(state, "it is missing or empty, although there are data files")
                if not create:
                    folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
                _create(folder)
            database = stack.enter_context(closing(Database(folder / _STATE_FILE)))
            for name in ("data", "leases", "locks"):
                (folder / name).mkdir(exist_ok=True)
            warehouse = Warehouse(
                folder, database, stack.enter_context(hold_lease(folder / "leases"))
            )
        except OSError as error:
            raise WarehouseError(f"Cannot open the warehouse in {folder}: {error}") from error
        stack.callback(shutil.rmtree, warehouse.scratch_folder, ignore_errors=True)
        yield warehouse


@contextmanager
def open_sandbox(parent: Path) -> Iterator[Warehouse]:
    """A warehouse that reads as the real one does, and forgets all that is written to it."""
    with (
        open_warehouse(parent, create=False) as real,
        closing(real.database.copy_to_memory()) as database,
        tempfile.TemporaryDirectory(prefix="seeknal-") as drafts,
    ):
        yield replace(real, database=database, drafts=Path(drafts))


def _create(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / ".gitignore").write_text("*\n")
    (folder / "README.txt").write_text(_NOTICE)
    # SQLite does not wait for another process while it switches a new file to WAL.
    with FileLock(folder / "create.lock"):
        Database(folder / _STATE_FILE).close()
