"""Stable ASCII forms of names that Dagster would reject."""

import re
import unicodedata

import dagster as dg

from seeknal_dagster.digests import digest

_LONGEST_TAG = 63
_SUFFIX_LENGTH = 8


def key_part(name: str) -> str:
    """
    >>> key_part("café sales-2")
    'cafe_sales-2'
    """
    plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    ascii_form = re.sub(r"[^A-Za-z0-9_.-]", "_", plain)
    lost_letters = any(c.isalnum() and not c.isascii() for c in plain)
    return with_suffix(ascii_form, name) if lost_letters else ascii_form


def identifier(name: str) -> str:
    """For the name of a job, schedule or check, which may hold no hyphen or dot either."""
    return re.sub(r"[.-]", "_", key_part(name))


def is_reserved(name: str) -> bool:
    """Whether Dagster refuses it for a definition, as it does `import` and `config`."""
    try:
        dg.GraphDefinition(name=name)
    except dg.DagsterInvalidDefinitionError:
        return True
    return False


def op_name(path: list[str]) -> str:
    joined = "__".join(path)
    return joined if joined == identifier(joined) else with_suffix(identifier(joined), joined)


def tag_key(tag: str) -> str:
    key = key_part(tag) or "_"
    if len(key) > _LONGEST_TAG:
        return with_suffix(key[: _LONGEST_TAG - _SUFFIX_LENGTH - 1], tag)
    return key


def with_suffix(form: str, original: str) -> str:
    return f"{form}_{digest(original)[:_SUFFIX_LENGTH]}"
