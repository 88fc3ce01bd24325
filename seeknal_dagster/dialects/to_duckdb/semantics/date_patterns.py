"""Writing and reading times with Spark's patterns, such as `dd/MM/yyyy HH:mm`."""

import re
from itertools import groupby, pairwise

from seeknal_dagster.dialects.to_duckdb.semantics.clock import (
    has_plain_year,
    signed_year,
    zone_to_utc,
)
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Refusal,
    Value,
    atom,
    fail,
    let,
    text,
    typed,
)
from seeknal_dagster.engines.datatypes import STRING, TIMESTAMP_NTZ

_TOKEN = re.compile(r"'(?:[^']|'')*'|([A-Za-z])\1*|.", re.DOTALL)
_MONTHS = "january february march april may june july august september october november december"
_NUMBERS = {"M": "m", "L": "m", "d": "d", "H": "H", "h": "I", "m": "M", "s": "S"}
_STRFTIME = {
    **{letter: f"%-{code}" for letter, code in _NUMBERS.items()},
    **{letter * 2: f"%{code}" for letter, code in _NUMBERS.items()},
    **dict.fromkeys(["E", "EE", "EEE"], "%a"),
    **dict.fromkeys(["MMM", "LLL"], "%b"),
    **dict.fromkeys(["MMMM", "LLLL"], "%B"),
    **{"yyyy": "%Y", "yy": "%y", "EEEE": "%A", "a": "%p", "D": "%-j", "DDD": "%j"},
    # The session's zone is UTC.
    **dict.fromkeys(["X", "XX", "XXX"], "Z"),
    **dict.fromkeys(["Z", "ZZ", "ZZZ", "xx"], "+0000"),
    **dict.fromkeys(["z", "zz", "zzz", "VV"], "UTC"),
    **{"x": "+00", "xxx": "+00:00"},
}
_COMPUTED = {
    "y": "year({})",
    "Q": "quarter({})",
    "QQ": "'0' || quarter({})",
    "QQQ": "'Q' || quarter({})",
    "QQQQ": "['1st', '2nd', '3rd', '4th'][quarter({})] || ' quarter'",
    "q": "quarter({})",
    "F": "(day({}) - 1) // 7 + 1",
    "DD": "printf('%02d', dayofyear({}))",
    "k": "(hour({}) + 23) % 24 + 1",
    "kk": "printf('%02d', (hour({}) + 23) % 24 + 1)",
    "K": "hour({}) % 12",
    "KK": "printf('%02d', hour({}) % 12)",
    "G": "if(year({}) > 0, 'AD', 'BC')",
    **{"S" * n: f"rpad(strftime({{}}, '%f'), {n}, '0')" for n in range(1, 10)},
}
_READERS = {
    **dict.fromkeys(_NUMBERS, r"\d\d?"),
    **{letter * 2: r"\d\d" for letter in _NUMBERS},
    **{"S" * n: rf"\d{{1,{n}}}" for n in range(1, 10)},
    **dict.fromkeys(["MMM", "LLL"], "|".join(month[:3] for month in _MONTHS.split())),
    **dict.fromkeys(["MMMM", "LLLL"], _MONTHS.replace(" ", "|")),
    **dict.fromkeys(["Z", "ZZ", "ZZZ", "xx"], r"[+-]\d{4}"),
    **{"X": r"Z|[+-]\d\d(?:\d\d)?", "XX": r"Z|[+-]\d{4}", "XXX": r"Z|[+-]\d\d:\d\d"},
    **{"xxx": r"[+-]\d\d:\d\d", "yyyy": r"\d{4}", "yy": r"\d\d", "y": r"\d{1,4}", "a": "AM|PM"},
    **{"D": r"\d{1,3}", "DDD": r"\d{3}"},
}
_SAME_FIELD = str.maketrans("LxZ", "MXX")
# With only these, DuckDB's `strptime` agrees with Spark on every text of the right shape.
_STRPTIME_READS = {"yyyy", "MM", "M", "MMM", "MMMM", "dd", "d", "HH", "H", "mm", "ss"}


def format_time(moment: Value, pattern: str) -> Value:
    """`moment` is a wall-clock time."""
    tokens = _tokens(pattern)

    def written(computed: dict[str, str]) -> str:
        pieces = []
        for is_computed, run in groupby(tokens, computed.__contains__):
            if is_computed:
                pieces += [f"CAST({computed[t].replace('{}', moment.sql)} AS VARCHAR)" for t in run]
            else:
                codes = "".join(_strftime_code(token, pattern) for token in run)
                pieces.append(f"strftime({moment}, {text(codes)})")
        return " || ".join(pieces) or f"left(CAST({moment} AS VARCHAR), 0)"

    if "yyyy" not in tokens:
        return typed(written(_COMPUTED), STRING)
    far = written(_COMPUTED | {"yyyy": signed_year("{}")})
    return typed(f"if({has_plain_year(moment)}, {written(_COMPUTED)}, {far})", STRING)


def parse_time(value: Value, pattern: str, *, lenient: bool, keep_zone: bool = True) -> Value:
    """The wall-clock time in UTC, or as written without `keep_zone`."""
    tokens = _tokens(pattern)
    letters = [token for token in tokens if token[0].isalpha() and token[0].isascii()]
    names = [token[0].translate(_SAME_FIELD) for token in letters]
    overlaps = len(set(names)) < len(names) or {"D", "d"} <= set(names) or {"H", "a"} <= set(names)
    # Java splits the digits of `Mddyyyy` otherwise than a pattern does.
    runs_together = any(
        a.startswith(r"\d") and b.startswith(r"\d") and re.search("[?,]", a + b)
        for a, b in pairwise(_READERS.get(token, "") for token in tokens)
    )
    if not letters or overlaps or runs_together:
        raise Refusal(f"Reading with the date pattern '{pattern}'")
    shape = text(f"(?i)^{''.join(_reader(token, pattern) for token in tokens)}$")
    if set(letters) <= _STRPTIME_READS and "yyyy" in letters and "[" not in tokens:
        codes = "".join(_strftime_code(t.upper() if t[0] == "'" else t, pattern) for t in tokens)
        # Spark reads a quoted letter, such as 'T', in either case.
        quotes_letters = re.search("[A-Za-z]", re.sub("%-?.", "", codes))
        read = f"try_strptime({f'upper({value})' if quotes_letters else value}, {text(codes)})"
    else:
        groups = [f"g{position}" for position in range(len(letters))]
        written = dict(zip(names, zip(letters, groups, strict=True), strict=True))
        parts = f"regexp_extract({value}, {shape}, {groups})"
        read = let(parts, lambda struct: _assemble(struct, written, keep_zone))
    sql = f"CASE WHEN regexp_matches({value}, {shape}) THEN {read} END"
    if not lenient:
        sql = f"coalesce({sql}, {fail(f'Not a time in the format {pattern}', value)})"
    return Value(sql, TIMESTAMP_NTZ)


def _assemble(struct: str, written: dict[str, tuple[str, str]], keep_zone: bool) -> str:
    def part(name: str, default: str) -> str:
        if name not in written:
            return f"'{default}'"
        return f"coalesce(nullif({struct}.{written[name][1]}, ''), '{default}')"

    def number(name: str, default: int) -> str:
        return f"CAST({part(name, str(default))} AS INTEGER)"

    year = number("y", 1970) + (" + 2000" if written.get("y", "y")[0] == "yy" else "")
    month = number("M", 1)
    if len(written.get("M", "M")[0]) > 2:
        names = [name[:3] for name in _MONTHS.split()]
        month = f"list_position({names}, lower(left({part('M', 'jan')}, 3)))"
    hour = number("H", 0)
    if "h" in written:
        afternoon = f"if(upper({part('a', 'AM')}) = 'PM', 12, 0)"
        hour = f"if({number('h', 12)} BETWEEN 1 AND 12, {number('h', 12)} % 12 + {afternoon}, 24)"
    clock = f"{hour}, {number('m', 0)}, {number('s', 0)}, rpad({part('S', '0')}, 6, '0')"
    iso = f"printf('%04d-%d-%d %02d:%02d:%02d.%s', {year}, {month}, {number('d', 1)}, {clock})"
    moment = f"CASE WHEN {hour} < 24 THEN TRY_CAST({iso} AS TIMESTAMP) END"
    if "D" in written:
        moment = let(
            f"{moment} + to_days({number('D', 1)} - 1)",
            lambda moved: f"CASE WHEN year({moved}) = {year} THEN {moved} END",
        )
    if "X" in written and keep_zone:
        zone = atom(f"upper({part('X', 'Z')})", STRING)
        return let(moment, lambda local: zone_to_utc(local, zone))
    return moment


def _tokens(pattern: str) -> list[str]:
    return [match[0] for match in _TOKEN.finditer(pattern)]


def _literal(token: str, pattern: str) -> str:
    if token in ("'", "{", "}", "#") or (token[0].isalpha() and token[0].isascii()):
        raise Refusal(f"'{token}' in the date pattern '{pattern}'")
    return (token[1:-1].replace("''", "'") or "'") if token[0] == "'" else token


def _strftime_code(token: str, pattern: str) -> str:
    if token in ("[", "]"):
        return ""
    return _STRFTIME.get(token) or _literal(token, pattern).replace("%", "%%")


def _reader(token: str, pattern: str) -> str:
    if token in _READERS:
        return f"({_READERS[token]})"
    return {"[": "(?:", "]": ")?"}.get(token) or re.escape(_literal(token, pattern))
