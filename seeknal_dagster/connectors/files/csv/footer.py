"""Whether a table's last row is a total or a note, and not data."""

import re
from collections.abc import Sequence

from seeknal_dagster.connectors.files.csv.header import data_kind, kind_below
from seeknal_dagster.connectors.files.csv.records import Record

_TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sum|summe|gesamt|jumlah)\s*(:.*)?")


def is_footer(row: Record, body: Sequence[Record], *, set_apart: bool) -> bool:
    position, label = next((at, cell) for at, cell in enumerate(row.cells) if cell.strip(" \t\x1a"))
    if data_kind(label) or any(label in other.cells for other in body):
        return False
    if _TOTAL.fullmatch(label.strip()):
        return any(map(data_kind, row.cells)) or row.filled == 1
    if row.filled > 1 or any(other.filled == 1 for other in body):
        return False
    return set_apart or ": " in label or kind_below(position, body) is not None
