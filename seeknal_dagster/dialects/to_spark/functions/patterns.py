"""Regular expressions: RE2's syntax and meaning, in Java's."""

import re
from dataclasses import dataclass

from seeknal_dagster.dialects.to_spark.functions.forms import Call, Form
from seeknal_dagster.dialects.to_spark.values import string

_TOKEN = re.compile(
    r"""(?P<set>\[\^?\]?(?:\[:\w+:\]|\\.|[^]\\])*\])
    |(?P<escape>\\[pP]\{\w+\}|\\.)
    |(?P<group>\((?:\?:|\?P?<\w+>|(?!\?)))
    |(?P<repeat>(?:[*+?]|\{\d+(?:,\d*)?\})\??)
    |(?P<other>.)""",
    re.VERBOSE | re.DOTALL,
)
_WORD = "[0-9A-Za-z_]"
_ASSERTIONS = {
    "^": r"\A",
    "$": r"\z",
    r"\A": r"\A",
    r"\z": r"\z",
    r"\b": f"(?:(?<={_WORD})(?!{_WORD})|(?<!{_WORD})(?={_WORD}))",
}
_ESCAPES = {
    **{f"\\{letter}": f"\\{letter}" for letter in "dDwWtnrf"},
    **{rf"\{p}{{{name}}}": rf"\{p}{{{name}}}" for p in "pP" for name in ("L", "Lu", "Ll", "N")},
    r"\s": r"[\t\n\f\r ]",
    r"\S": r"[^\t\n\f\r ]",
    **{
        f"[:{name}:]": rf"\p{{{name.title()}}}"
        for name in ("alpha", "digit", "alnum", "upper", "lower", "space", "punct")
    },
}


@dataclass(frozen=True)
class _Pattern:
    java: str
    groups: int
    can_be_empty: bool


def _read(call: Call, options: str) -> _Pattern:
    source = call.constant(1)
    if source.startswith("(?i)"):
        source, options = source[4:], options + "i"
    if unknown := set(options) - set("cisg"):
        raise call.refusal(f"with the option {min(unknown)}")
    # The outline has one letter for whatever takes a character.
    java, outline, groups = [], [], 0
    for match in _TOKEN.finditer(source):
        token, kind = match[0], match.lastgroup
        if token in _ASSERTIONS:
            piece, shape = _ASSERTIONS[token], "(?:)"
        elif kind == "group":
            piece = shape = token if token == "(?:" else "("
            groups += piece == "("
        elif kind == "repeat" or token in ")|":
            piece = shape = token
        elif kind == "set":
            piece, shape = _set(call, token), "a"
        elif token == ".":
            piece, shape = "(?s:.)" if "s" in options else r"[^\n]", "a"
        else:
            piece, shape = _character(call, token, "{}]"), "a"
        java.append(piece)
        outline.append(shape)
    flags = "iu" if options.rfind("i") > options.rfind("c") else ""
    can_be_empty = re.fullmatch("".join(outline), "") is not None
    return _Pattern(f"(?{flags}:{''.join(java)})", groups, can_be_empty)


def _set(call: Call, token: str) -> str:
    opening = "[^" if token.startswith("[^") else "["
    members = re.findall(r"\[:\w+:\]|\\[pP]\{\w+\}|\\.|.", token[len(opening) : -1], re.DOTALL)
    return f"{opening}{''.join(_character(call, member, '[]&^') for member in members)}]"


def _character(call: Call, token: str, special: str) -> str:
    if token in _ESCAPES:
        return _ESCAPES[token]
    if len(token) == 1 and (token not in "([" or "[" in special):
        return "\\" * (token in special) + token
    if len(token) == 2 and not token[1].isalnum():
        return token
    raise call.refusal(f"with `{token}` in the pattern `{call.constant(1)}`")


def _matches(call: Call) -> str:
    java = _read(call, call.constant(2, "")).java
    pattern = rf"\A{java}\z" if call.name == "regexp_full_match" else java
    return f"({call.arguments[0].sql} RLIKE {string(pattern)})"


def _extract(call: Call) -> str:
    pattern, group = _read(call, call.constant(3, "")), call.constant(2, 0)
    if not 0 <= group <= pattern.groups:
        raise call.refusal("of a group that the pattern lacks")
    if call.name == "regexp_extract_all" and (pattern.can_be_empty or group):
        raise call.refusal("of a group, or of a pattern that can match nothing,")
    return f"{call.name}({call.arguments[0].sql}, {string(pattern.java)}, {group})"


def _replace(call: Call) -> str:
    options = call.constant(3, "")
    pattern, once = _read(call, options), "g" not in options
    if pattern.can_be_empty and not once:
        raise call.refusal("with `g` and a pattern that can match nothing")
    # Spark replaces every match. Anchored behind the text before it, only the first is one.
    java, pieces = (rf"\A((?s:.*?))({pattern.java})", ["$1"]) if once else (pattern.java, [])
    for piece in re.findall(r"\\.?|.", call.constant(2), re.DOTALL):
        if re.fullmatch(r"\\[0-9]", piece) and int(piece[1]) <= pattern.groups:
            pieces.append(f"${int(piece[1]) + 2 * once}")
        elif piece == "\\\\" or not piece.startswith("\\"):
            pieces.append("\\" * (piece in "$0123456789") + piece)
        else:
            raise call.refusal(f"with `{piece}` in the replacement")
    return f"regexp_replace({call.arguments[0].sql}, {string(java)}, {string(''.join(pieces))})"


def _split(call: Call) -> str:
    pattern = _read(call, call.constant(2, ""))
    if pattern.can_be_empty or re.search(r"\\A|\(\?<", pattern.java):
        raise call.refusal("at a pattern that looks behind or can match nothing")
    return f"split({call.arguments[0].sql}, {string(pattern.java)})"


FORMS: dict[str, Form] = {
    "regexp_matches regexp_full_match(text, text, text?)": _matches,
    "regexp_extract regexp_extract_all(text, text)": _extract,
    "regexp_extract regexp_extract_all(text, text, int, text?)": _extract,
    "regexp_replace(text, text, text, text?)": _replace,
    "regexp_split_to_array string_split_regex str_split_regex(text, text, text?)": _split,
}
