"""Patterns, in Java's syntax. DuckDB runs them where RE2 agrees with Java, and Python elsewhere."""

import re
from collections.abc import Callable

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.functions.strings import lower
from seeknal_dagster.dialects.to_duckdb.semantics.java_regex import (
    find_all,
    mend,
    python_regex,
    read_regex,
    read_replacement,
)
from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import python_function
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Value,
    condition,
    fail,
    integer,
    text,
    typed,
)
from seeknal_dagster.engines.datatypes import BOOLEAN, INT, STRING, array_of
from seeknal_dagster.errors import BuildError

category = Category("Regex")

_TEXTS = array_of(STRING)


def _either(
    value: Value,
    pattern: Value,
    native: Callable[[Value], str],
    python: Value,
    repeats: bool = False,
) -> Value:
    """`repeats` says that every match counts: the engines differ on what follows an empty one."""
    if pattern.constant is None:
        return python
    regex = read_regex(pattern.constant)
    if regex.re2 is None or (repeats and regex.matches_empty):
        return python
    sql = native(text(regex.re2))
    if regex.differs_on:
        sql = f"if(regexp_matches({value}, {text(regex.differs_on)}), {python}, {sql})"
    return typed(sql, python.type)


def _is_known_group(pattern: Value, group: Value) -> bool:
    if pattern.constant is None or group.constant is None:
        return False
    return bool(0 <= group.constant <= min(read_regex(pattern.constant).group_count, 9))


def _group(match: re.Match[str], group: int) -> str:
    if not 0 <= group <= match.re.groups:
        raise BuildError(f"The pattern has no group {group}. Use 0 for the whole match.")
    return match[group] or ""


@python_function(STRING, STRING, returns=BOOLEAN)
def _finds(value: str, pattern: str) -> bool:
    return python_regex(pattern).search(value) is not None


@category.define(
    "rlike(input: string, pattern: string)",
    "Whether the pattern occurs in the text.",
    ("'order 66'", r"\d+$", "true"),
    aliases="regexp_like regexp",
)
def _rlike(value: Value, pattern: Value) -> Value:
    if pattern.constant and re.search(r"[^\\]\$\Z", pattern.constant):
        # Anchored checks are common, and need no second scan for line ends.
        head = pattern.constant[:-1]
        regex = None if "(?" in head or "\\Q" in head else read_regex(head)
        if regex and regex.re2 and not regex.differs_on:
            ending = "(?:\\r\\n|[\\n\\r\x85\u2028\u2029])?$"
            return condition(f"regexp_matches({value}, {text(regex.re2 + ending)})")
    return _either(
        value, pattern, lambda re2: f"regexp_matches({value}, {re2})", _finds(value, pattern)
    )


@python_function(STRING, STRING, INT, returns=STRING)
def _first_match(value: str, pattern: str, group: int) -> str:
    match = python_regex(pattern).search(value)
    return _group(match, group) if match else ""


@category.define(
    "regexp_extract(input: string, pattern: string, group: int = 1)",
    "A group of the first match, or empty text. Group 0 is the whole match.",
    ("'order 66'", r"(\d+)", "66"),
)
def _regexp_extract(value: Value, pattern: Value, group: Value) -> Value:
    python = _first_match(value, pattern, group)
    if not _is_known_group(pattern, group):
        return python
    return _either(value, pattern, lambda re2: f"regexp_extract({value}, {re2}, {group})", python)


@python_function(STRING, STRING, INT, returns=_TEXTS)
def _all_matches(value: str, pattern: str, group: int) -> list[str]:
    return [mend(_group(match, group)) for match in find_all(pattern, value)]


@category.define(
    "regexp_extract_all(input: string, pattern: string, group: int = 1)",
    "A group of every match.",
    ("'1 and 22'", r"(\d+)", "[1, 22]"),
)
def _regexp_extract_all(value: Value, pattern: Value, group: Value) -> Value:
    def native(re2: Value) -> str:
        matches = f"regexp_extract_all({value}, {re2}, {group})"
        return f"list_transform({matches}, lambda _m: coalesce(_m, ''))"

    python = _all_matches(value, pattern, group)
    return (
        _either(value, pattern, native, python, True) if _is_known_group(pattern, group) else python
    )


@python_function(STRING, STRING, STRING, INT, returns=STRING)
def _replace_matches(value: str, pattern: str, replacement: str, start: int) -> str:
    if start > len(value) and start > 1:
        return value
    pieces, rest, end = [value[: start - 1]], value[start - 1 :], 0
    for match in find_all(pattern, rest):
        parts = read_replacement(replacement, read_regex(pattern))
        rest = match.string
        pieces.append(rest[end : match.start()])
        pieces += [part if isinstance(part, str) else _group(match, part) for part in parts]
        end = match.end()
    return mend("".join(pieces) + rest[end:])


@category.define(
    "regexp_replace(input: string, pattern: string, replacement: string, start: int = 1)",
    "Replaces every match. `$1` in the replacement is the first group.",
    ("'2024-02'", r"(\d+)-(\d+)", "$2/$1", "02/2024"),
)
def _regexp_replace(value: Value, pattern: Value, replacement: Value, start: Value) -> Value:
    python = _replace_matches(value, pattern, replacement, start)
    if pattern.constant is None or replacement.constant is None or start.constant != 1:
        return python
    parts = read_replacement(replacement.constant, read_regex(pattern.constant))
    if any(isinstance(part, int) and part > 9 for part in parts):
        return python
    written = text(
        "".join(f"\\{p}" if isinstance(p, int) else p.replace("\\", "\\\\") for p in parts)
    )
    return _either(
        value, pattern, lambda re2: f"regexp_replace({value}, {re2}, {written}, 'g')", python, True
    )


category.add(
    "regexp_count(input: string, pattern: string)",
    "The number of matches.",
    ("'1 and 22'", r"\d+", "2"),
    lambda value, pattern: typed(f"len({_regexp_extract_all(value, pattern, integer(0))})", INT),
)
category.add(
    "regexp_substr(input: string, pattern: string)",
    "The first match, or NULL.",
    ("'order 66'", r"\d+", "66"),
    lambda value, pattern: typed(
        f"nullif({_regexp_extract(value, pattern, integer(0))}, '')", STRING
    ),
    null_is_answer=True,
)


@python_function(STRING, STRING, returns=INT)
def _match_position(value: str, pattern: str) -> int:
    match = python_regex(pattern).search(value)
    return match.start() + 1 if match else 0


category.add(
    "regexp_instr(input: string, pattern: string)",
    "Where the first match starts, or 0.",
    ("'order 66'", r"\d+", "7"),
    _match_position,
)


@python_function(STRING, STRING, INT, returns=_TEXTS)
def _split_at_matches(value: str, pattern: str, limit: int) -> list[str]:
    if not pattern and value:
        # Spark splits into characters here, with no empty part at the end.
        return (
            list(value)
            if limit <= 0 or limit >= len(value)
            else [*value[: limit - 1], value[limit - 1 :]]
        )
    pieces: list[str] = []
    end = 0
    for match in find_all(pattern, value):
        if len(pieces) == limit - 1:
            break
        if match.end() > 0:
            value = match.string
            pieces.append(value[end : match.start()])
            end = match.end()
    return list(map(mend, [*pieces, value[end:]]))


@category.define(
    "split(input: string, pattern: string, limit: int = -1)",
    "Splits at each match, into at most `limit` parts if that is positive.",
    ("'a, b,c'", ", *", "[a, b, c]"),
)
def split(value: Value, pattern: Value, limit: Value) -> Value:
    python = _split_at_matches(value, pattern, limit)
    if limit.constant is None or limit.constant > 0:
        return python
    if pattern.constant is not None and re.fullmatch(r"[\w ,;:/@=#&-]+|\\[^\w]", pattern.constant):
        return typed(
            f"string_split({value}, {text(pattern.constant.removeprefix(chr(92)))})", _TEXTS
        )
    if "^" in (pattern.constant or "").replace("[^", ""):
        return python
    return _either(value, pattern, lambda re2: f"string_split_regex({value}, {re2})", python, True)


def _add_like(name: str, meaning: str, example: tuple[str, str, str]) -> None:
    def like(value: Value, pattern: Value, escape: Value) -> Value:
        mark = escape.require_constant("An escape character")
        is_plain = pattern.constant is not None and mark not in pattern.constant
        if name == "ilike":
            value, pattern = lower(value), lower(pattern)
        if is_plain:
            return condition(f"{value} LIKE {pattern}")
        valid = text(f"(?s)(?:[^{re.escape(mark)}]|{re.escape(mark)}[%_{re.escape(mark)}])*")
        bad_escape = fail("The escape character must precede %, _ or itself in", pattern)
        checked = f"if(regexp_full_match({pattern}, {valid}), {pattern}, {bad_escape})"
        return condition(f"{value} LIKE {checked} ESCAPE {escape}")

    category.add(
        f"{name}(input: string, pattern: string, escape: string = '\\\\')", meaning, example, like
    )


_add_like("like", "Whether the text fits a pattern of `%` and `_`.", ("'a_b'", r"a\_%", "true"))
_add_like("ilike", "As `like`, in any letter case.", ("'ABC'", "a%", "true"))
