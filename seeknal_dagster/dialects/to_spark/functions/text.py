"""Functions of text."""

from seeknal_dagster.dialects.to_spark.functions.forms import Call, Form
from seeknal_dagster.dialects.to_spark.values import failure, fill, string

_SPACES = string(" \xa0\u1680" + "".join(map(chr, range(0x2000, 0x200B))) + "\u202f\u205f\u3000")
# DuckDB changes case one character for one. Spark makes SS of ß, and a final ς of Σ.
_LOWER = "lower(replace(replace(#0, 'İ', 'i'), 'Σ', 'σ'))"  # noqa: RUF001
_WITH_IOTA = "".join(
    letter
    for letter in map(chr, range(0x1F80, 0x1FF4))
    if len(letter.upper()) > 1 and len(letter.title()) == 1
)
_UPPER = (
    "IF(length(upper(#0)) = length(#0), upper(#0), array_join(transform(split(#0, ''), _letter_ -> "
    "IF(length(upper(_letter_)) = 1, upper(_letter_), "
    f"translate(_letter_, 'ß{_WITH_IOTA}', 'ẞ{''.join(map(str.title, _WITH_IOTA))}'))), ''))"
)
_QUOTED_SEPARATOR = r"regexp_replace(#1, r'(\p{Punct})', r'\\$1')"


def _like(call: Call) -> str:
    subject, pattern = (argument.sql for argument in call.arguments[:2])
    escape, literal = call.constant(2, ""), call.arguments[1].constant
    if escape:
        pattern = string(_with_backslashes(call, call.constant(1), escape))
    elif literal is None or "\\" in literal:
        pattern = f"replace({pattern}, '\\\\', '\\\\\\\\')"
    if "*" in call.name or "ilike" in call.name:
        subject, pattern = fill(_LOWER, subject), fill(_LOWER, pattern)
    return f"({subject} {'NOT ' * call.name.startswith(('!', 'not'))}LIKE {pattern})"


def _with_backslashes(call: Call, pattern: str, escape: str) -> str:
    pieces, characters = [], iter(pattern)
    for character in characters:
        if character != escape:
            pieces.append(character.replace("\\", "\\\\"))
        elif escaped := next(characters, ""):
            pieces.append("\\" * (escaped in "%_\\") + escaped)
        else:
            raise call.refusal("with a pattern that ends in its escape")
    return "".join(pieces)


def _substring(call: Call) -> str:
    start, *length = (argument.constant for argument in call.arguments[1:])
    if all(0 < (number or 0) < 2**30 for number in (start, *length)):
        return call.fill(f"substr(#0, {', '.join(map(str, (start, *length)))})")
    if not length:
        return call.fill("substr(#0, IF(#1 < -length(#0), 1, #1))")
    # Position 0 is before the text, and a negative length reaches back from the start.
    origin = "IF(#1 < 0, length(#0) + #1 + 1, #1)"
    first = f"greatest({origin} + least(#2, 0), 1)"
    return call.fill(f"substr(#0, {first}, {origin} + IF(#2 < 0, 0, #2) - {first})")


def _end(call: Call) -> str:
    is_plain = (call.arguments[1].constant or 0) > 0
    return call.fill(f"{call.name}(#0, {'#1' if is_plain else 'IF(#1 < 0, length(#0) + #1, #1)'})")


def _pad(call: Call) -> str:
    if call.arguments[2].constant:
        return call.fill(f"{call.name}(#*)")
    empty = failure("Insufficient padding")
    return call.fill(f"IF(#2 = '' AND #1 > length(#0), {empty}, {call.name}(#*))")


def _split(call: Call) -> str:
    if separator := call.arguments[1].constant:
        pattern = "".join("\\" * (mark in "\\^$.|?*+()[]{}") + mark for mark in separator)
        return call.fill("split(#0, #2)", string(pattern))
    unsplit = "WHEN #1 IS NULL AND #0 IS NOT NULL THEN array(#0) WHEN #0 || #1 = '' THEN array()"
    return call.fill(f"CASE {unsplit} ELSE split(#0, {_QUOTED_SEPARATOR}) END")


def sliced(size: str, taken: str) -> str:
    """`#0[#1:#2]`. `taken` has {} for the first position and for the count."""
    first = f"IF(#1 < 0, {size}(#0) + #1 + 1, #1)"
    first = f"IF({first} < 1, 1, {first})"
    count = f"IF(#2 < 0, {size}(#0) + #2 + 1, IF(#2 > {size}(#0), {size}(#0), #2)) - {first} + 1"
    return taken.format(first, f"greatest({count}, 0 * #2)")


FORMS: dict[str, Form] = {
    "||(text, text)": "(#0 || #1)",
    "concat(text*)": "concat_ws('', #*)",
    "concat_ws(text, text*)": "concat_ws(#*)",
    "length len char_length character_length(text)": "CAST(length(#0) AS #T)",
    "strlen octet_length(text|blob)": "CAST(octet_length(#0) AS #T)",
    "lower lcase(text)": _LOWER,
    "upper ucase(text)": _UPPER,
    "trim(text)": f"btrim(#0, {_SPACES})",
    "ltrim(text)": f"trim(LEADING {_SPACES} FROM #0)",
    "rtrim(text)": f"trim(TRAILING {_SPACES} FROM #0)",
    "trim(text, text)": "btrim(#0, #1)",
    "ltrim(text, text)": "trim(LEADING #1 FROM #0)",
    "rtrim(text, text)": "trim(TRAILING #1 FROM #0)",
    "substr substring(text, int, int?)": _substring,
    "array_slice list_slice(text, int, int)": sliced("length", "substr(#0, {}, {})"),
    "array_extract(text, int)": "substr(#0, #1, IF(#1 = 0, 0, 1))",
    "left right(text, int)": _end,
    "lpad rpad(text, int, text)": _pad,
    "repeat(text, int)": "repeat(#0, #1)",
    "replace(text, text, text)": "replace(#0, #1, #2)",
    "translate(text, text, text)": "translate(#0, #1, #2)",
    "reverse(text)": "array_join(reverse(regexp_extract_all(#0, '\\\\X', 0)), '')",
    "contains(text, text)": "contains(#0, #1)",
    "starts_with prefix ^@(text, text)": "startswith(#0, #1)",
    "ends_with suffix(text, text)": "endswith(#0, #1)",
    "instr strpos position(text, text)": "CAST(instr(#0, #1) AS #T)",
    "string_split str_split string_to_array split(text, text)": _split,
    "~~ !~~ ~~* !~~*(text, text)": _like,
    "like_escape not_like_escape ilike_escape not_ilike_escape(text, text, text)": _like,
    "ascii(text)": "ascii(#0)",
    "unicode ord(text)": "IF(#0 = '', -1, ascii(#0))",
    "chr(int)": "decode(unhex(lpad(hex(#0), 8, '0')), 'UTF-32')",
    "md5(text|blob)": "md5(#0)",
    "sha1(text|blob)": "sha1(#0)",
    "sha256(text|blob)": "sha2(#0, 256)",
    "hex to_hex(text|blob)": "hex(#0)",
    "encode(text)": "CAST(#0 AS binary)",
}
