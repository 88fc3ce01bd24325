"""Encoding and parsing URLs."""

import re

from seeknal_dagster.dialects.to_duckdb.functions.definition import Category
from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import python_function
from seeknal_dagster.dialects.to_duckdb.semantics.values import (
    Refusal,
    Value,
    fail,
    text,
    typed,
)
from seeknal_dagster.engines.datatypes import STRING

category = Category("String Extras / Hashing")


category.add(
    "url_encode(input: string) -> string",
    "Encodes for a URL's query, with `+` for a space.",
    ("'a b&c'", "a+b%26c"),
    "replace(replace(replace(url_encode({input}), '%20', '+'), '%2A', '*'), '~', '%7E')",
)


@python_function(STRING, returns=STRING)
def _unescape_url(value: str) -> str:
    return re.sub(
        "(?:%..)+",
        lambda run: bytes.fromhex(run[0].replace("%", "")).decode(errors="replace"),
        value,
    )


def _try_url_decode(value: Value) -> Value:
    spaced = f"replace({value}, '+', ' ')"
    is_valid = f"regexp_full_match({value}, '(?:[^%]|%[0-9a-fA-F]{{2}})*')"
    is_ascii = f"NOT regexp_matches({value}, '%[^0-7]')"
    decoded = f"if({is_ascii}, url_decode({spaced}), {_unescape_url(spaced)})"
    return typed(f"CASE WHEN {is_valid} THEN {decoded} END", STRING)


category.add(
    "url_decode(input: string)",
    "Undoes `url_encode`.",
    ("'a+b%26c'", "a b&c"),
    lambda value: typed(
        f"coalesce({_try_url_decode(value)}, {fail('Not URL-encoded', value)})", STRING
    ),
    lenient="try_url_decode",
)
category.add(
    "try_url_decode(input: string)",
    "As `url_decode`, with NULL for a bad escape.",
    ("'100%'", None),
    _try_url_decode,
)


_LEGAL = r"""(?:[^\x00-\x20\x7f-\xa0\p{Z}"<>\\^`{|}%#]|%[0-9a-fA-F]{2})*"""
_URL = r"^(?:([a-zA-Z][\w+.-]*):)?(?://([^/?#]*))?(([^?#]*)(\?[^#]*)?)(#.*)?$"
_LABEL = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?"
_HOST = (
    r"^(?:([^@]*)@)?(\[[0-9a-fA-F:.]+\]|\d+\.\d+\.\d+\.\d+"
    rf"|(?:{_LABEL}\.)*[a-zA-Z](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?\.?|{_LABEL}\.?)(?::\d*)?$"
)


def _parse_url(url: Value, part: Value, key: Value | None, lenient: bool = False) -> Value:
    def group(position: int) -> str:
        return f"regexp_extract({url}, '{_URL}', {position})"

    # `mailto:a@b` has a scheme and nothing else.
    has_path = f"{group(1)} = '' OR regexp_matches({url}, '^[^:]*:/')"
    found = {
        "PROTOCOL": f"nullif({group(1)}, '')",
        "AUTHORITY": f"nullif({group(2)}, '')",
        "USERINFO": f"regexp_extract_all({group(2)}, '{_HOST}', 1)[1]",
        "HOST": f"nullif(regexp_extract({group(2)}, '{_HOST}', 2), '')",
        "FILE": f"if({has_path}, {group(3)}, NULL)",
        "PATH": f"if({has_path}, {group(4)}, NULL)",
        "QUERY": f"if({has_path}, nullif({group(5)}, '')[2:], NULL)",
        "REF": f"nullif({group(6)}, '')[2:]",
    }.get(part.require_constant("A part of a URL"), "NULL")
    if key is not None:
        if part.constant != "QUERY" or not re.fullmatch(r"[\w-]+", key.require_constant("A key")):
            raise Refusal(f"parse_url of {part} with the key {key}")
        found = f"regexp_extract_all({found}, '(?:&|^){key.constant}=([^&]*)', 1)[1]"
    is_valid = (
        f"regexp_full_match({url}, {text(f'{_LEGAL}(?:#{_LEGAL})?')}) "
        rf"AND NOT regexp_matches({url}, '^([^a-zA-Z/?#][^/?#]*)?:|^[^/?#:]*[^\w+./?#:-][^/?#]*:') "
        f"AND NOT regexp_matches({url}, '^[^/?#:]*:(#|(//)?$)') "
        rf"AND NOT (({has_path}) AND regexp_matches({group(4)}, '[\[\]]'))"
    )
    invalid = "NULL" if lenient else fail("Not a URL", url)
    return typed(f"if({is_valid}, {found}, {invalid})", STRING)


category.add(
    "parse_url(input: string, part: string, key: string?)",
    "The `PROTOCOL`, `AUTHORITY`, `USERINFO`, `HOST`, `FILE`, `PATH`, `QUERY` (or a key of it) "
    "or `REF`.",
    ("'https://example.org/a?q=1'", "HOST", "example.org"),
    _parse_url,
    safe_when="try_parse_url({input}, 'PROTOCOL') IS NOT NULL "
    "OR try_parse_url({input}, 'PATH') IS NOT NULL",
    null_is_answer=True,
)
category.add(
    "try_parse_url(input: string, part: string, key: string?)",
    "As `parse_url`, with NULL for text that is no URL.",
    ("'not a url'", "HOST", None),
    lambda url, part, key: _parse_url(url, part, key, lenient=True),
    null_is_answer=True,
)
