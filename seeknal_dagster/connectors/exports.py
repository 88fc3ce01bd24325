"""Writing a query's rows to a file that other programs will read."""

import re
from pathlib import Path
from typing import Literal

from seeknal_dagster.atomic import replacing
from seeknal_dagster.connectors.json_text import replace_bare_values
from seeknal_dagster.engines.parquet import write_parquet
from seeknal_dagster.engines.session import Session
from seeknal_dagster.sqltext import quote_identifier, quote_string

ExportFormat = Literal["csv", "parquet", "json", "jsonl"]

_COPY_OPTIONS = {
    "csv": "FORMAT csv, HEADER true",
    "json": "FORMAT json, ARRAY true",
    "jsonl": "FORMAT json",
}
_MAY_HOLD_FLOATS = re.compile(r"\b(FLOAT|DOUBLE|JSON|VARIANT)\b")


def export(session: Session, query: str, path: Path, format: ExportFormat) -> None:
    """A reader of `path` sees the old file or the new one, and never a part of either."""
    with replacing(path) as draft:
        if format == "parquet":
            write_parquet(session, query, draft)
        else:
            query = query if format == "csv" else _with_finite_numbers(session, query)
            target = quote_string(str(draft))
            session.execute(f"COPY (\n{query}\n) TO {target} ({_COPY_OPTIONS[format]})")


def _with_finite_numbers(session: Session, query: str) -> str:
    """DuckDB writes NaN and Infinity, which JSON does not have. They become null, at any depth."""
    rows = f"SELECT * FROM (\n{query}\n)"
    replaced = []
    for name, type in session.columns(rows):
        column = quote_identifier(name)
        if type in ("FLOAT", "DOUBLE"):
            replaced.append(f"if(isfinite({column}), {column}, NULL) AS {column}")
        elif _MAY_HOLD_FLOATS.search(type):
            text = f"CAST(to_json({column}) AS VARCHAR)"
            finite = replace_bare_values(text, "NaN|-?Infinity", "null", example="NaN")
            chosen = f"if(regexp_matches({text}, 'NaN|Infinity'), {finite}, {text})"
            replaced.append(f"CAST({chosen} AS JSON) AS {column}")
    return f"SELECT * REPLACE ({', '.join(replaced)}) FROM ({rows})" if replaced else query
