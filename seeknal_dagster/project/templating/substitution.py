"""Putting values into text, and into SQL without letting them become code."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from seeknal_dagster.models import Substituted
from seeknal_dagster.sqltext import Token, scan

_BOOLEAN_WORDS = dict.fromkeys(("on", "yes", "true"), "true") | dict.fromkeys(
    ("off", "no", "false"), "false"
)
_LITERAL = (
    r"(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?|true|false|null"
    r"|(?:(?:date|time|timestamp|timestamptz|interval) +)?'(?:[^'\\]|'')*')"
)
_LITERALS = rf"{_LITERAL}(?:\s*,\s*{_LITERAL})*"
_NAME = r'(?:[^\W\d]\w*|"[^"\\]+")'
_SAFE_OUTSIDE_QUOTES = re.compile(
    rf"{_LITERALS}|\(\s*{_LITERALS}\s*\)|\[\s*(?:{_LITERALS})?\s*\]|{_NAME}(?:\.{_NAME})*",
    re.IGNORECASE,
)
_PART_OF_NAME = re.compile(r"\w*")
_OPEN_IN_LIST = re.compile(r"\bIN\s*\(\s*\Z", re.IGNORECASE)


class Value(NamedTuple):
    """A parameter or environment value, as opposed to the text around it."""

    value: Any
    label: str
    trusted: bool = False
    """Written in the project, so it is code and goes in as it is."""

    def __str__(self) -> str:
        return json.dumps(self.value) if isinstance(self.value, dict) else str(self.value)


Part = str | Value


class SubstitutedText(Substituted):
    parts: Sequence[Part]
    dialect: str

    def __new__(cls, parts: Sequence[Part], dialect: str) -> SubstitutedText:
        text = super().__new__(cls, "".join(map(str, parts)))
        text.parts, text.dialect = parts, dialect
        return text

    def __reduce__(self) -> tuple[type[str], tuple[str]]:
        return str, (str(self),)

    def as_sql(self, dialect: str | None = None) -> str:
        dialect = dialect or self.dialect
        # Each outside value is lexed as one letter, to learn what encloses it.
        skeleton = [
            "_" if isinstance(part, Value) and not part.trusted else str(part)
            for part in self.parts
        ]
        tokens = scan("".join(skeleton) + " ", dialect)
        token, position = next(tokens), 0
        pieces: list[str] = []
        for part, lexed in zip(self.parts, skeleton, strict=True):
            while token.end <= position:
                token = next(tokens)
            if isinstance(part, str):
                pieces.append(part)
            elif token.kind in ("string", "quoted", "comment") and token.start < position:
                pieces.append(str(part) if part.trusted else _escape(part, token, dialect))
            else:
                before = pieces[-1] if pieces else ""
                pieces.append(_bare(part, before, token.text != lexed, dialect))
            position += len(lexed)
        return "".join(pieces)


def _escape(part: Value, enclosing: Token, dialect: str) -> str:
    text, opening = str(part), enclosing.text[0].lower()
    if enclosing.kind == "comment":
        return part.label
    if opening in "$r":
        if re.search(r"""[$'"]""" if opening == "r" else r"\$", text):
            raise ValueError(f"{part.label} cannot be escaped in a raw string. Use plain quotes.")
        return text
    quote = opening if opening in '"`' else "'"
    if opening == "e" or (dialect == "spark" and enclosing.kind == "string"):
        return text.replace("\\", "\\\\").replace(quote, "\\" + quote)
    return text.replace(quote, quote * 2)


def _bare(part: Value, before: str, is_inside_word: bool, dialect: str) -> str:
    if isinstance(part.value, list):
        items = ", ".join(_literal(item, part.label, dialect) for item in part.value)
        if _OPEN_IN_LIST.search(before[-40:]):
            return items
        return f"array({items})" if dialect == "spark" else f"[{items}]"
    text = "NULL" if part.value is None else str(part)
    if text in _BOOLEAN_WORDS and not is_inside_word:
        return _BOOLEAN_WORDS[text]
    if part.trusted or (is_inside_word and _PART_OF_NAME.fullmatch(text)):
        return text
    if not _SAFE_OUTSIDE_QUOTES.fullmatch(text.strip()):
        raise ValueError(
            f"{part.label} stands outside quotes, so its value must be a literal, a list of "
            f"literals or an identifier. To use it as text, write '{part.label}'."
        )
    # Without the space, `1 -{{ n }}` could start a comment and `e{{ s }}` an escape string.
    return f" {text}" if text[0] in "-'" and before[-1:] not in ("", " ", "(") else text


def _literal(value: Any, label: str, dialect: str) -> str:
    if isinstance(value, str):
        return "'" + _escape(Value(value, label), Token("string", "''", 0), dialect) + "'"
    if isinstance(value, list | dict):
        raise ValueError(f"{label} must be a flat list of literals.")
    return "NULL" if value is None else str(value)
