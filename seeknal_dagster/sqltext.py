"""SQL as text: quoting, and a lexer that tells code from literals and comments.

A full parser costs more to import than a whole run with no changes, and rejects SQL that still
holds `{{ }}`, so the few questions that the hot path asks are answered from tokens.
"""

import glob
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Literal, NamedTuple

TokenKind = Literal["space", "comment", "string", "quoted", "word", "number", "symbol"]


class Token(NamedTuple):
    kind: TokenKind
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def content(self) -> str:
        """The text without its quotes."""
        quote = self.text[0]
        if self.kind in ("string", "quoted") and quote in "'\"`":
            return self.text[1:-1].replace(quote * 2, quote)
        return self.text

    @property
    def name(self) -> str | None:
        """The identifier or keyword in lower case, which is how both engines compare them."""
        return self.content.lower() if self.kind in ("word", "quoted") else None


def _lexer(string: str, quoted: str) -> re.Pattern[str]:
    # An unclosed quote runs to the end, and is left for the engine to report.
    return re.compile(
        rf"""(?P<space>\s+)
        |(?P<comment>--[^\n\r]*|/\*)
        |(?P<string>{string})
        |(?P<quoted>{quoted})
        |(?P<number>(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:[eE][-+]?\d+)?\w*)
        |(?P<word>[^\W\d][\w$]*)
        |(?P<symbol>::|:=|->>?|[~!@^&|][-+*=~@&|^<>]*|<[->=@<]{{0,2}}(?<!-)|>[=>]?|=[=>]?
            |\*\*|//|.)""",
        re.VERBOSE | re.DOTALL,
    )


_LEXERS = {
    "duckdb": _lexer(
        r"""[eE]'(?:[^'\\]++|\\.|'')*+'?|[xXbB]?'(?:[^']++|'')*+'?
        |\$(?P<tag>(?:[^\W\d]\w*+)?)\$.*?(?:\$(?P=tag)\$|\Z)""",
        r""""(?:[^"]++|"")*+"?""",
    ),
    "spark": _lexer(
        r"""[rR]'[^']*+'?|[rR]"[^"]*+"?|[xX]?'(?:[^'\\]++|\\.|'')*+'?|"(?:[^"\\]++|\\.|"")*+"?""",
        r"`(?:[^`]++|``)*+`?",
    ),
}
_NOT_CODE = ("space", "comment")
_COMMENT_BRACKET = re.compile(r"/\*|\*/")


def scan(sql: str, dialect: str = "duckdb") -> Iterator[Token]:
    """Every token, white space and comments included."""
    lexer, position = _LEXERS[dialect], 0
    while match := lexer.match(sql, position):
        end = _end_of_comment(sql, position) if match[0] == "/*" else match.end()
        yield Token(match.lastgroup, sql[position:end], position)  # type: ignore[arg-type]
        position = end


def _end_of_comment(sql: str, start: int) -> int:
    depth = 0
    for bracket in _COMMENT_BRACKET.finditer(sql, start):
        depth += 1 if bracket[0] == "/*" else -1
        if depth == 0:
            return bracket.end()
    return len(sql)


def code_tokens(sql: str, dialect: str = "duckdb") -> tuple[Token, ...]:
    return _code_tokens(sql, dialect)


@lru_cache(maxsize=4096)
def _code_tokens(sql: str, dialect: str) -> tuple[Token, ...]:
    return tuple(token for token in scan(sql, dialect) if token.kind not in _NOT_CODE)


@lru_cache(maxsize=50_000)  # Every plan asks this of every node.
def normalize(sql: str, dialect: str = "duckdb") -> str:
    """The same text for any two spellings that differ only in comments and white space.

    >>> normalize("SELECT a+1, 'x  y' -- why")
    "SELECT a + 1 , 'x  y'"
    """
    if "/*" in sql:
        texts = [token.text for token in code_tokens(sql, dialect)]
    else:  # Only a comment that may nest needs more than the pattern.
        texts = [m[0] for m in _LEXERS[dialect].finditer(sql) if m.lastgroup not in _NOT_CODE]
    return " ".join(texts).rstrip("; ")


def statements(sql: str, dialect: str = "duckdb") -> list[str]:
    """Split a script at its semicolons, without the comments around each statement."""
    groups: list[list[Token]] = [[]]
    for token in code_tokens(sql, dialect):
        if token.text == ";":
            groups.append([])
        else:
            groups[-1].append(token)
    return [sql[group[0].start : group[-1].end] for group in groups if group]


def outer_words(sql: str, dialect: str = "duckdb") -> list[str]:
    """The unquoted words that stand outside all brackets, in lower case."""
    words, depth = [], 0
    for token in code_tokens(sql, dialect):
        depth += (token.text == "(") - (token.text == ")")
        if depth == 0 and token.kind == "word":
            words.append(token.text.lower())
    return words


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"


def quote_spark_string(text: str) -> str:
    # Spark would replace `${name}` even inside a literal.
    return "'" + re.sub(r"\\|'|(?<=\$)\{", r"\\\g<0>", text) + "'"


def path_list(paths: Iterable[Path]) -> str:
    """An SQL list of exactly these files. DuckDB takes every path for a glob."""
    return "[" + ", ".join(quote_string(glob.escape(str(path))) for path in paths) + "]"


def distinct_names(names: Iterable[str]) -> tuple[str, ...]:
    """Name the unnamed, and number the repeats, as DuckDB does.

    >>> distinct_names(["", "id", "ID", "id_1"])
    ('column0', 'id', 'ID_2', 'id_1')
    """
    wanted = list(names)
    reserved = {name.lower() for name in wanted}
    given: dict[str, str] = {}
    for position, name in enumerate(wanted):
        stem = candidate = name or f"column{position}"
        repeat = 0
        while candidate.lower() in given or (candidate != name and candidate.lower() in reserved):
            repeat += 1
            candidate = f"{stem}_{repeat}"
        given[candidate.lower()] = candidate
    return tuple(given.values())
