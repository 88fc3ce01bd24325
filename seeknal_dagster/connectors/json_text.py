"""SQL that edits JSON as text, where parsing it would change or refuse a number."""

from seeknal_dagster.sqltext import quote_string

_UP_TO_A_VALUE = r'((?:"(?:[^"\\]|\\.)*"|[^"])*?)'


def replace_bare_values(text: str, pattern: str, replacement: str, *, example: str) -> str:
    r"""Replace what matches outside strings. In `replacement`, `\2` is the match.

    Each match runs from the last one to the next value, and so never starts inside a string.
    An `example` of the pattern is appended for the last match to end on, and then cut off again.
    """
    arguments = f" {example}", f"{_UP_TO_A_VALUE}({pattern})", rf"\1{replacement}"
    appended, regex, rewritten = map(quote_string, arguments)
    surplus = 1 + len(replacement.replace(r"\2", example))
    return f"left(regexp_replace({text} || {appended}, {regex}, {rewritten}, 'g'), -{surplus})"
