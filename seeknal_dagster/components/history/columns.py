"""The columns that hold both the stored rows and a new load."""

from collections.abc import Sequence

from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column

_WIDENINGS = (
    ("TINYINT", "SMALLINT", "INTEGER", "BIGINT", "HUGEINT"),
    ("TINYINT", "SMALLINT", "INTEGER", "DOUBLE"),
    ("FLOAT", "DOUBLE"),
    ("DATE", "TIMESTAMP"),
)


def combined_columns(stored: Sequence[Column], new: Sequence[Column], reset: str) -> list[Column]:
    columns = {column.name.lower(): column for column in stored}
    for column in new:
        old = columns.setdefault(column.name.lower(), column)
        if old.type == column.type:
            continue
        chain = next((c for c in _WIDENINGS if old.type in c and column.type in c), None)
        if chain is None:
            raise BuildError(
                f"'{old.name}' is stored as {old.type}, and is now {column.type}. Cast it. {reset}"
            )
        columns[old.name.lower()] = Column(old.name, max(old.type, column.type, key=chain.index))
    return list(columns.values())
