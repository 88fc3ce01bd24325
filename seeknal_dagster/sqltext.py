"""SQL as text: quoting, and a lexer that tells code from literals and comments.

A full parser costs more to import than a whole run with no changes, and rejects SQL that still
holds `{{ }}`, so the few questions that the hot path asks are answered from tokens.
"""


def quote_identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_string(text: str) -> str:
    return "'" + text.replace("'", "''") + "'"
