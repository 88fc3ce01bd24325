"""Keeping environment values, passwords and keys out of everything that is stored or shown."""

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from seeknal_dagster.results import Sample

MASK = "********"

_SECRET_NAME = re.compile(
    r"(^|[-_.])(password|passwd|pwd|passphrase|secret|token|credentials?|auth|authorization|cookie"
    r"|(api|access|secret|private|encryption|aes)[-_.]?key)$",
    re.IGNORECASE,
)
_PASSWORD_IN_URL = re.compile(r"(?<=://)([^/\s:@]*:)([^/\s@{}]+)(?=@)")
_ENGINE_EXCERPT = re.compile(r"\n+LINE \d+:.*\n *\^+")
# A shorter value is hidden only as a whole word, or `1` would garble every number.
_SHORT = 4
# Engines and previews cut long text off, so the start of a value is enough to hide it.
_TELLING_PREFIX = 16

KeyPath = tuple[str | int, ...]


def is_secret_name(name: str) -> bool:
    return _SECRET_NAME.search(name) is not None


def map_secrets(
    value: Any, change: Callable[[KeyPath, Any], Any], path: KeyPath = (), inside: bool = False
) -> Any:
    """Copy a document, passing each password or key that is written in it through `change`."""
    if isinstance(value, Mapping):
        is_cipher = str(value.get("function", "")).lower().startswith("aes_")
        return {
            key: map_secrets(
                item,
                change,
                (*path, key),
                inside or _holds_secret(path, key) or (is_cipher and key == "key"),
            )
            for key, item in value.items()
        }
    if isinstance(value, list | tuple):
        return [map_secrets(item, change, (*path, at), inside) for at, item in enumerate(value)]
    if isinstance(value, bool) or not isinstance(value, str | int) or "{{" in str(value):
        return value
    return change(path, value) if inside or _PASSWORD_IN_URL.search(str(value)) else value


def _holds_secret(path: KeyPath, key: str) -> bool:
    # Elsewhere such a key is the name of a column, as in `derive: {columns: {token: ...}}`.
    return is_secret_name(key) and (not path or path[0] not in ("steps", "columns", "features"))


def without_secrets(document: Any) -> Any:
    def mask(_: KeyPath, value: Any) -> str:
        masked, count = _PASSWORD_IN_URL.subn(rf"\1{MASK}", str(value))
        return masked if count else MASK

    return map_secrets(document, mask)


def secrets_in(document: Any) -> Iterator[str]:
    found: list[str] = []
    map_secrets(document, lambda _, value: found.append(str(value)))
    for text in found:
        in_url = _PASSWORD_IN_URL.search(text)
        yield in_url[2] if in_url else text


class Redactor:
    """Replaces each secret value with what stands for it, such as `{{ env:API_KEY }}`."""

    def __init__(self, stand_ins: Mapping[str, str]) -> None:
        spellings = {
            spelling: stand_in
            for value, stand_in in stand_ins.items()
            for spelling in (value, value.replace("'", "''"), repr(value)[1:-1])
            if value.strip()
        }
        longest_first = sorted(spellings, key=len, reverse=True)
        self._stand_ins = [spellings[spelling] for spelling in longest_first]
        self._pattern = re.compile("|".join(f"({_pattern(text)})" for text in longest_first))

    def text(self, text: str) -> str:
        if not self._stand_ins:
            return text
        return self._pattern.sub(lambda found: self._stand_ins[(found.lastindex or 1) - 1], text)

    def error(self, message: str) -> str:
        """Also drops the engine's excerpt of the SQL, which may begin in the middle of a value."""
        return self.text(_ENGINE_EXCERPT.sub("", message)) if self._stand_ins else message

    def sample(self, sample: Sample) -> Sample:
        rows = tuple(tuple(cell and self.text(cell) for cell in row) for row in sample.rows)
        return Sample(tuple(map(self.text, sample.columns)), rows)


def _pattern(secret: str) -> str:
    whole = re.escape(secret)
    if len(secret) < _SHORT:
        return rf"(?<!\w){whole}(?!\w)"
    if len(secret) <= _TELLING_PREFIX or "/" in secret[:_TELLING_PREFIX]:
        return whole
    return rf"{whole}|{re.escape(secret[:_TELLING_PREFIX])}\S*"
