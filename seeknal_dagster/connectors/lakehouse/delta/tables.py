"""Opening and reading a Delta table with deltalake."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from seeknal_dagster.connectors.connector import Access
from seeknal_dagster.connectors.lakehouse.library import library_errors, stage
from seeknal_dagster.extras import import_extra
from seeknal_dagster.project.secrets import secrets_in

if TYPE_CHECKING:
    import pyarrow as pa
    from deltalake import DeltaTable


@dataclass(frozen=True)
class DeltaPlace:
    location: str
    options: dict[str, str] = field(repr=False)

    @property
    def folder(self) -> Path | None:
        return None if "://" in self.location else Path(self.location)

    @property
    def is_plainly_absent(self) -> bool:
        return self.folder is not None and not (self.folder / "_delta_log").is_dir()

    @contextmanager
    def open(self) -> Iterator[DeltaTable | None]:
        import_extra("deltalake", "delta")
        from deltalake import DeltaTable
        from deltalake.exceptions import TableNotFoundError

        with library_errors("Delta", secrets_in(self.options)):
            table = None
            if not self.is_plainly_absent:
                with suppress(TableNotFoundError):
                    table = DeltaTable(self.location, storage_options=self.options)
            yield table


def writer_id(token: str) -> str:
    """The application in whose name a delivery commits."""
    return f"seeknal-{token}"


def schema_of(table: DeltaTable) -> pa.Schema:
    import pyarrow as pa

    return pa.schema(table.schema().to_arrow())


def computed_columns(table: DeltaTable) -> set[str]:
    """Those that Delta fills itself, if a write leaves them out."""
    marks = {"delta.generationExpression", "delta.identity.start", "CURRENT_DEFAULT"}
    return {field.name for field in table.schema().fields if marks & field.metadata.keys()}


def staged_rows(access: Access, table: DeltaTable) -> str:
    import pyarrow as pa

    # Unlike a scan of the files, this applies deletion vectors and column mapping.
    return stage(access, schema_of(table), pa.RecordBatchReader.from_stream(table.scan()))
