"""Java's regular expressions, respelled for RE2 (DuckDB) and for Python."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

from seeknal_dagster.dialects.to_duckdb.semantics.values import Refusal
from seeknal_dagster.errors import BuildError

_LINE_ENDS = "\\n\\r\x85\u2028\u2029"
_TOKEN = re.compile(
    r"\\Q.*?(?:\\E|\Z)|\\[pP](?:\{\w+\}|\w)|\\u[0-9a-fA-F]{4}|\\x\{\w+\}|\\x\w\w|\\k<\w+>|\\."
    r"|\(\?<\w+>|\(\?<?[=!:>]|\(\?[a-zA-Z-]+[:)]|\[\^?\]?|\{\d+(?:,\d*)?\}|&&|.",
    re.DOTALL,
)
_CLASSES = {
    "d": "0-9",
    "w": "a-zA-Z0-9_",
    "s": " \\t\\n\\x0b\\f\\r",
    "h": " \\t\xa0\u1680\u180e\u2000-\u200a\u202f\u205f\u3000",
    "Alpha": "a-zA-Z",
    "Digit": "0-9",
    "Alnum": "a-zA-Z0-9",
    "Upper": "A-Z",
    "Lower": "a-z",
    "Punct": "!-/:-@\\[-`{-~",
    "Space": " \\t\\n\\x0b\\f\\r",
    "Blank": " \\t",
    "XDigit": "0-9a-fA-F",
    "ASCII": "\\x00-\\x7f",
    "Print": " -~",
    "Graph": "!-~",
    "InCombiningDiacriticalMarks": "\u0300-\u036f",
    "Cntrl": "\\x00-\\x1f\\x7f",
}
_WIDEST_LOOK_BEHIND = 100
_MOST_ACCENTS = 3
_PYTHON_ONLY = re.compile(r"\(\?<?[=!>]|\\[1-9]|\\k<\w+>")


@dataclass(frozen=True)
class JavaRegex:
    source: str
    re2: str | None
    """None where RE2 lacks a construct, such as look-ahead."""
    differs_on: str | None
    """A pattern that finds the texts on which `re2` may give another answer."""
    groups: dict[str, int]
    group_count: int
    matches_empty: bool


@lru_cache(maxsize=1024)
def read_regex(source: str) -> JavaRegex:
    tokens = _TOKEN.findall(source)
    outline = _compile(source, _respell(source, "outline"))
    pairs = zip(["", *tokens], tokens, strict=False)
    is_possessive = any(b == "+" and re.fullmatch(r"[*+?]|\{.+\}", a) for a, b in pairs)
    needs_python = is_possessive or any(map(_PYTHON_ONLY.fullmatch, tokens))
    ignores_case = any(re.fullmatch(r"\(\?\w*i\w*[:)]", token) for token in tokens)
    differs_on = None
    if ignores_case or {"\\b", "\\B"} & set(tokens):
        differs_on = "[^ -~]"
    elif {"$", "\\Z"} & set(tokens) or any(re.fullmatch(r"\(\?\w*m\w*\)", t) for t in tokens):
        differs_on = f"[{_LINE_ENDS}]"
    return JavaRegex(
        source,
        None if needs_python else "".join(_respell(source, "re2")),
        differs_on,
        dict(outline.groupindex),
        outline.groups,
        outline.match("") is not None,
    )


@lru_cache(maxsize=1024)
def python_regex(source: str) -> re.Pattern[str]:
    read_regex(source)  # Refuses a pattern that is not sound.
    pieces = _respell(source, "python")
    # With such a character in it, Java measures a look-behind in whole characters, as Python does.
    return _compile(source, pieces if max(source, default="") > "\uffff" else _by_halves(pieces))


def _by_halves(pieces: Iterator[str]) -> Iterator[str]:
    """Java steps back by UTF-16 units, so only a look-behind's first character can be an emoji."""
    groups: list[list[str]] = [[]]
    for piece in pieces:
        if piece.startswith("(") and not piece.endswith(")"):
            groups.append([])
        groups[-1].append(piece)
        if piece == ")":
            opening, *inside = groups.pop()
            group = "".join([opening, *inside])
            if opening in ("(?<=", "(?<!") and (width := _width("".join(inside[:-1]))) > 1:
                either = "|" * (opening == "(?<!")
                group = f"(?:{group}{either}{opening}[\\x00-\\uffff]{{{width - 1}}}))"
            groups[-1].append(group)
    return iter(groups[0])


def _width(behind: str) -> int:
    """Python takes a look-behind only if all its choices have one width."""
    for width in range(_WIDEST_LOOK_BEHIND):
        with suppress(re.error):
            re.compile(f"(?<={behind}|.{{{width}}})")
            return width
    return 0


def find_all(source: str, subject: str) -> Iterator[re.Match[str]]:
    """As Java's matcher, which moves on by one UTF-16 unit after an empty match.

    That can cut an emoji in two, so slice each match's own `string`, and `mend` the result.
    """
    pattern, position = python_regex(source), 0
    while position <= len(subject) and (match := pattern.search(subject, position)):
        yield match
        position = match.end()
        if position == match.start():
            if subject[position : position + 1] > "\uffff":
                high, low = divmod(ord(subject[position]) - 0x10000, 0x400)
                halves = chr(0xD800 + high) + chr(0xDC00 + low)
                subject = subject[:position] + halves + subject[position + 1 :]
            position += 1


def mend(text: str) -> str:
    """Join the halves of characters. As in Java, a half on its own becomes `?`."""
    joined = text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
    return joined.encode(errors="replace").decode()


def read_replacement(replacement: str, regex: JavaRegex) -> list[str | int]:
    """Literal texts and group numbers."""
    parts: list[str | int] = []
    for token in re.findall(r"\\.|\$\d+|\$\{\w+\}|.", replacement, re.DOTALL):
        if token[0] != "$" and token != "\\":
            parts.append(token[-1])
        elif token[2:-1] in regex.groups:
            parts.append(regex.groups[token[2:-1]])
        elif token[1:].isdigit() and int(token[1]) <= regex.group_count:
            size = max(n for n in range(2, len(token) + 1) if int(token[1:n]) <= regex.group_count)
            parts += [int(token[1:size]), token[size:]]
        else:
            raise BuildError(f"'{token}' in the replacement '{replacement}' names no group.")
    return parts


def _compile(source: str, pieces: Iterator[str]) -> re.Pattern[str]:
    try:
        return re.compile("".join(pieces), re.ASCII)
    except re.error as error:
        raise Refusal(f"The pattern '{source}' ({error.msg})") from error


def _respell(source: str, flavour: str) -> Iterator[str]:
    """The flavour `outline` is for Python, with no word boundaries and no costly classes."""
    in_class, flags = False, ""
    for position, token in enumerate(_TOKEN.findall(source)):
        if token.startswith("\\") and token not in ("\\b", "\\B", "\\A", "\\z", "\\Z"):
            yield _escape(source, token, flavour, in_class)
        elif in_class:
            if token == "&&" or token[0] in "[\\":
                raise Refusal(f"'{token}' inside a character class of '{source}'")
            in_class = token != "]"
            yield token if token in "]-" else re.escape(token)
        elif token[0] == "[":
            in_class = True
            yield token.replace("]", "\\]")
        elif re.fullmatch(r"\(\?[a-zA-Z-]+[:)]", token):
            if not re.fullmatch(r"\(\?i:" if position else r"\(\?[ims]+\)|\(\?i:", token):
                raise Refusal(f"'{token}' in the pattern '{source}'")
            flags += token
            yield token
        elif token == "{":
            raise BuildError(f"'{{' starts no repetition in the pattern '{source}'. Escape it.")
        elif re.fullmatch(r"\(\?<\w+>", token):
            yield "(?P" + token[2:]
        elif flavour == "python" and token in ("\\b", "\\B"):
            yield _word_edge() if token == "\\b" else f"(?!{_word_edge()})"
        else:
            yield _assertions(flavour, flags).get(token, token)


def _assertions(flavour: str, flags: str) -> dict[str, str]:
    spellings = {} if "s" in flags else {".": f"[^{_LINE_ENDS}]"}
    if flavour == "re2":
        return spellings | {"\\Z": "\\z"}
    last = f"(?=(?:\\r\\n|(?<!\\r)\\n|[{_LINE_ENDS[2:]}])?\\Z)"
    spellings |= {"$": last, "\\Z": last, "\\z": "\\Z"}
    if "m" in flags:
        spellings["$"] = f"(?=(?<!\\r)\\n|[{_LINE_ENDS[2:]}]|\\Z)"
        spellings["^"] = f"(?:(?<![^{_LINE_ENDS}])(?!(?<=\\r)\\n)(?!\\Z))"
    if flavour == "outline":
        return spellings | {"\\b": "(?:)", "\\B": "(?:)", "^": "^"}
    return spellings


@cache
def _word_edge() -> str:
    """To Java a word is ASCII's letters and digits, and the accents on any script's."""
    base, accent = (
        f"[{_category('L', False)}{_category('Nd', False)}]",
        f"[{_category('Mn', False)}]",
    )
    # A look-behind has one width, so a longer run of accents is taken to have its letter.
    carried = [f"(?<={base}{accent}{{{n}}})" for n in range(_MOST_ACCENTS)]
    carries = f"(?:{'|'.join(carried)}|(?<={accent}{{{_MOST_ACCENTS}}}))"
    before, after = f"(?<=\\w)|(?<={accent}){carries}", f"\\w|(?={accent}){carries}"
    return f"(?:(?={before})(?!{after})|(?!{before})(?={after}))"


def _escape(source: str, token: str, flavour: str, in_class: bool) -> str:
    letter, rest = token[1:2], token[2:].strip("{}")
    if letter == "Q":
        return "".join(map(_character, token[2:].removesuffix("\\E")))
    if letter in ("u", "x") and rest:
        return _character(chr(int(rest, 16)))
    if letter == "k" and rest:
        return f"(?P={rest[1:-1]})"
    if letter and letter in "tnrf123456789dDwW":
        return token
    if letter and not (letter.isascii() and letter.isalnum()):
        return _character(letter)
    name = rest.removeprefix("Is") if letter in ("p", "P") else letter.lower()
    if letter in ("p", "P") and re.fullmatch("[LMNPSZ][a-z]?|C[cf]", name):
        if flavour == "re2":
            return f"\\{letter}{{{name}}}"
        members = "a" if flavour == "outline" else _category(name, letter == "P")
    elif name in _CLASSES and not rest.startswith("Is"):
        members = _CLASSES[name] if letter.islower() else _complement(_CLASSES[name])
    else:
        raise Refusal(f"'{token}' in the pattern '{source}'")
    return members if in_class else f"[{members}]"


def _character(character: str) -> str:
    is_plain = character.isalnum() or not character.isascii()
    return character if is_plain else f"\\x{ord(character):02x}"


def _ranges(members: Iterator[bool]) -> str:
    spans, start = [], 0
    for is_member, run in groupby(members):
        end = start + sum(1 for _ in run)
        if is_member:
            spans.append(f"{_character(chr(start))}-{_character(chr(end - 1))}")
        start = end
    return "".join(spans)


@cache
def _category(name: str, negated: bool) -> str:
    points = range(sys.maxunicode + 1)
    return _ranges(unicodedata.category(chr(n)).startswith(name) != negated for n in points)


@cache
def _complement(members: str) -> str:
    inside = re.compile(f"[{members}]")
    # No named class reaches beyond this point.
    limit = 0x3001
    return (
        _ranges(not inside.match(chr(n)) for n in range(limit))
        + f"{chr(limit)}-{chr(sys.maxunicode)}"
    )
