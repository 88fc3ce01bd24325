"""Short, stable names for content."""

import json
from pathlib import Path

import xxhash

_BLOCK_BYTES = 1 << 20


def digest(value: object) -> str:
    """Name a value that JSON can hold. The order of a mapping's keys counts."""
    return xxhash.xxh3_128_hexdigest(json.dumps(value, default=str).encode())


def digest_file(path: Path) -> str:
    content = xxhash.xxh3_128()
    with path.open("rb", buffering=0) as file:
        while block := file.read(_BLOCK_BYTES):
            content.update(block)
    return content.hexdigest()
