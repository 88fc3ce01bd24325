"""strftime and strptime."""

import re
from itertools import groupby

from seeknal_dagster.dialects.to_spark.from_text import invalid
from seeknal_dagster.dialects.to_spark.functions.forms import Call, Form
from seeknal_dagster.dialects.to_spark.functions.times import PARTS
from seeknal_dagster.dialects.to_spark.values import let, string

_PIECE = re.compile(r"%-?.?| +|.", re.DOTALL)
_SHORTHANDS = {"%T": "%H:%M:%S", "%X": "%H:%M:%S", "%x": "%Y-%m-%d"}
_JAVA_LETTERS = {
    **{"%Y": "yyyy", "%y": "yy", "%m": "MM", "%-m": "M", "%d": "dd", "%-d": "d", "%j": "DDD"},
    **{"%H": "HH", "%-H": "H", "%I": "hh", "%-I": "h", "%M": "mm", "%S": "ss", "%p": "a"},
    **{"%f": "SSSSSS", "%g": "SSS", "%a": "EEE", "%A": "EEEE", "%b": "MMM", "%B": "MMMM"},
}
_COMPUTED = {
    "%w": PARTS["dayofweek"],
    "%u": PARTS["isodow"],
    "%G": PARTS["isoyear"],
    "%V": f"lpad({PARTS['week']}, 2, '0')",
    "%U": "lpad((dayofyear(#0) + 7 - dayofweek(#0)) DIV 7, 2, '0')",
    "%W": "lpad((dayofyear(#0) + 6 - weekday(#0)) DIV 7, 2, '0')",
}
_MONTHS = "january|february|march|april|may|june|july|august|september|october|november|december"
_SHORT_MONTHS = "|".join(month[:3] for month in _MONTHS.split("|"))
_MONTH_NUMBER = f"(instr('{_SHORT_MONTHS}', lower(left({{}}, 3))) + 3) DIV 4"
_TWO_DIGITS, _NUMBER = "[0-9]{1,2}+", "int({})"
# For each directive: the field that it sets, the text that it takes, and the value of that text.
_READERS = {
    "%Y": ("year", "[0-9]{1,4}+", _NUMBER),
    "%y": ("year", _TWO_DIGITS, "(int({}) + 31) % 100 + 1969"),
    "%m": ("month", _TWO_DIGITS, _NUMBER),
    "%b": ("month", f"(?i:{_SHORT_MONTHS})", _MONTH_NUMBER),
    "%B": ("month", f"(?i:{_MONTHS})", _MONTH_NUMBER),
    "%d": ("day", _TWO_DIGITS, _NUMBER),
    "%H": ("hour", _TWO_DIGITS, _NUMBER),
    "%I": ("hour", "(?>1[0-2]|0?[1-9])", "int({}) % 12"),
    "%p": ("afternoon", "(?i:[ap]m)", "IF(lower({}) = 'pm', 12, 0)"),
    "%M": ("minute", _TWO_DIGITS, _NUMBER),
    "%S": ("second", "(?![6-9][0-9])" + _TWO_DIGITS, _NUMBER),
    "%f": ("fraction", "[0-9]{1,6}+", "int(rpad({}, 6, '0')) * 0.000001"),
}
_UNSET = {"year": "1900", "month": "1", "day": "1", "hour": "0", "minute": "0", "second": "0"}


def _pieces(call: Call) -> list[str]:
    written = _PIECE.findall(call.constant(1))
    return [piece for one in written for piece in _PIECE.findall(_SHORTHANDS.get(one, one))]


def _write(call: Call) -> str:
    if call.arguments[0].kind == "text":
        call = Call(call.name, call.arguments[::-1], call.duckdb)
    pieces, parts = _pieces(call), []
    # Java would read two patterns that touch, such as MM and MMM, as one.
    has_touching = re.search(r"%-?[mbB]%-?[mbB]|%[aA]%[aA]|%[yY]%[yY]|(%-?\w)\1", "".join(pieces))
    for is_java, run in groupby(pieces, lambda piece: piece in _JAVA_LETTERS or piece in "-/:., "):
        if is_java:
            letters = [_JAVA_LETTERS.get(piece, piece) for piece in run]
            patterns = letters if has_touching else ["".join(letters)]
            parts += [call.fill(f"date_format(#0, '{pattern}')") for pattern in patterns]
        else:
            parts += [_computed(call, piece) for piece in run]
    if len(parts) == 1 and parts[0].startswith("date_format"):
        return parts[0]
    return call.fill("IF(#0 IS NULL, NULL, #2)", f"concat({', '.join(parts)})")


def _computed(call: Call, piece: str) -> str:
    if piece in _COMPUTED:
        return call.fill(f"string({_COMPUTED[piece]})")
    if piece.startswith("%") and piece != "%%":
        raise call.refusal(f"with {piece}")
    return string(piece.replace("%%", "%"))


def _read(call: Call) -> str:
    pieces = [piece.replace("%-", "%") for piece in _pieces(call)]
    pattern, fields = "", dict[str, str]()
    for piece in pieces:
        if piece in _READERS and _READERS[piece][0] not in fields:
            field, text, value = _READERS[piece]
            fields[field] = value.format(f"regexp_extract(#0, #2, {len(fields) + 1})")
            pattern += f"({text})"
        elif piece.startswith("%"):
            raise call.refusal(f"with {piece}")
        else:
            pattern += r"\s++" if piece.isspace() else re.escape(piece)
    if ("%p" in pieces) != ("%I" in pieces):
        raise call.refusal("with only one of %I and %p")
    for whole, extra in [("hour", "afternoon"), ("second", "fraction")]:
        fields[whole] = f"{fields.get(whole, 0)} + {fields.get(extra, 0)}"
    made = f"try_make_timestamp_ntz({', '.join((_UNSET | fields)[field] for field in _UNSET)})"
    otherwise = invalid("a time of that format", call.name == "try_strptime")
    template = let("_time_", f"IF(#0 RLIKE #2, {made}, NULL)", f"coalesce(_time_, {otherwise})")
    return call.fill(template, string(rf"\A\s*+{pattern}\s*\z"))


FORMS: dict[str, Form] = {
    "strftime(time, text)": _write,
    "strftime(text, time)": _write,
    "strptime try_strptime(text, text)": _read,
}
