"""Writing a query's rows to a file that other programs will read."""

from pathlib import Path
from typing import Literal

from seeknal_dagster.atomic import replacing
from seeknal_dagster.engines.parquet import write_parquet
from seeknal_dagster.engines.session import Session
from seeknal_dagster.sqltext import quote_string

ExportFormat = Literal["csv", "parquet", "json", "jsonl"]

_COPY_OPTIONS = {
    "csv": "FORMAT csv, HEADER true",
    "json": "FORMAT json, ARRAY true",
    "jsonl": "FORMAT json",
}


def export(session: Session, query: str, path: Path, format: ExportFormat) -> None:
    """A reader of `path` sees the old file or the new one, and never a part of either."""
    with replacing(path) as draft:
        if format == "parquet":
            write_parquet(session, query, draft)
        else:
            target = quote_string(str(draft))
            session.execute(f"COPY (\n{query}\n) TO {target} ({_COPY_OPTIONS[format]})")
