"""Showing data and SQL in Dagster without letting them be read as Markdown."""

import re

import dagster as dg

from seeknal_dagster.results import Sample

_SPECIAL = re.compile(r"([\\`*_\[\]<>|~&!$#])")


def table(sample: Sample) -> dg.MarkdownMetadataValue:
    header = [_cell(name) for name in sample.columns]
    rows = [header, ["---"] * len(header), *([_cell(c) for c in row] for row in sample.rows)]
    return dg.MetadataValue.md("\n".join(f"| {' | '.join(row)} |" for row in rows))


def sql(text: str) -> dg.MarkdownMetadataValue:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return dg.MetadataValue.md(f"{fence}sql\n{text.strip()}\n{fence}")


def _cell(text: str | None) -> str:
    return "*NULL*" if text is None else " ".join(_SPECIAL.sub(r"\\\1", text).splitlines())
