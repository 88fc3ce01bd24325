"""What SQL reads besides its inputs: the clock, and files that it names."""

import re
from collections.abc import Sequence
from pathlib import Path

from seeknal_dagster.kinds.spec import Watch
from seeknal_dagster.kinds.watching.files import matching_files
from seeknal_dagster.sqltext import Token, code_tokens

_CLOCK_WORDS = frozenset(
    {"current_date", "current_time", "current_timestamp", "localtime", "localtimestamp"}
)
_CLOCK_CALLS = re.compile(
    r"now|today|curdate|age|ago|unix_timestamp|transaction_timestamp|get_current_\w+|current_local\w+"
)
_READERS = re.compile(r"read_\w+|\w+_scan|parquet_\w+|sniff_csv|glob|getenv|query")
_STATEMENTS_THAT_READ = frozenset({"attach", "import"})
_DATA_FILE = re.compile(
    r".+\.(csv|tsv|parquet|json|jsonl|ndjson|xlsx|db|duckdb)(\.(gz|zst))?", re.IGNORECASE
)
_MAYBE_OUTSIDE = re.compile(
    r"current_|localtime|now|today|curdate|ag[eo]\s*\(|_timestamp|read_|_scan|parquet|sniff_csv|glob"
    r"|getenv|query|attach|import|copy|\.\s*(csv|tsv|n?d?json|xlsx|db|duckdb)",
    re.IGNORECASE,
)
_UNSEEN = "its SQL reads data whose change cannot be seen"


def may_read_outside(sql: str) -> bool:
    """A quick test, which errs towards yes."""
    return _MAYBE_OUTSIDE.search(sql) is not None


def watch_sql(sql: str, dialect: str, root: Path) -> Watch:
    if not may_read_outside(sql):
        return Watch()
    tokens = code_tokens(sql, dialect)
    clock = volatile = False
    patterns: list[str] = []
    for at, token in enumerate(tokens):
        name = token.name or ""
        before = tokens[at - 1].name if at else None
        is_call = at + 1 < len(tokens) and tokens[at + 1].text == "("
        clock |= name in _CLOCK_WORDS or bool(is_call and _CLOCK_CALLS.fullmatch(name))
        if is_call and _READERS.fullmatch(name):
            literal = _literal_paths(tokens[at + 2 :]) if name not in ("getenv", "query") else None
            volatile |= literal is None
            patterns += literal or ()
        elif name in _STATEMENTS_THAT_READ and (at == 0 or tokens[at - 1].text == ";"):
            volatile = True
        elif token.kind in ("string", "quoted") and before != "to":
            if _DATA_FILE.fullmatch(token.content) or (before == "from" and token.kind == "string"):
                patterns.append(token.content)
        elif token.text == "." and 0 < at < len(tokens) - 1:  # As in `FROM orders.csv`.
            dotted = "".join(part.text for part in tokens[at - 1 : at + 2])
            patterns += [dotted] if _DATA_FILE.fullmatch(dotted) else []
    volatile |= any("://" in pattern for pattern in patterns)
    files = {file for pattern in patterns for file in matching_files(pattern, root)}
    return Watch(tuple(sorted(files)), clock=clock, volatile=_UNSEEN if volatile else None)


def _literal_paths(arguments: Sequence[Token]) -> list[str] | None:
    """The first argument of a call, when it is a text literal or a list of them."""
    paths: list[str] = []
    depth = 0
    for token in arguments:
        if token.text == ")" or (token.text == "," and depth == 0):
            return paths
        if token.kind in ("string", "quoted") and token.text[0] in "'\"":
            paths.append(token.content)
        elif token.text not in ("[", "]", ","):
            return None
        depth += (token.text == "[") - (token.text == "]")
    return None
