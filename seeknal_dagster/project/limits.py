"""Sizes past which a project is refused, so that no input can hang or exhaust the parser."""

MAX_TEXT_BYTES = 4 * 1024 * 1024
MAX_SNIPPET_DEPTH = 32
MAX_YAML_DEPTH = 100
MAX_NODES = 50_000
