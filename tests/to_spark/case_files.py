"""The cases: one expression or query a line, over `edge` and `source.codes`."""

import re
from pathlib import Path

_LINES = [
    line.partition("  -- refused: ")
    for path in sorted((Path(__file__).parent / "cases").glob("*.sql"))
    for line in path.read_text("utf-8").splitlines()
    if not line.startswith("--")
]


def is_query(sql):
    return bool(re.match(r"\(?(SELECT|FROM|WITH|PIVOT|UNPIVOT) ", sql))


EXPRESSIONS = [sql for sql, refused, _ in _LINES if not refused and not is_query(sql)]
QUERIES = [sql for sql, refused, _ in _LINES if not refused and is_query(sql)]
REFUSALS = [(sql, construct) for sql, refused, construct in _LINES if refused]
