"""The step that hides personal data."""

from typing import Literal, Self

from pydantic import NonNegativeInt, model_validator

from seeknal_dagster.components.steps import Step, Table, register_step
from seeknal_dagster.components.steps.options import Choice, Name, OneOrMore
from seeknal_dagster.components.steps.values import as_text, kind_of
from seeknal_dagster.dialects.literals import spark_literal
from seeknal_dagster.engines.datatypes import BINARY, backticked
from seeknal_dagster.results import Column

_STARS = "****"
_OWN_OPTION = {"length": "truncate", "pattern": "regex_replace"}


@register_step("mask")
class Mask(Step):
    """Hide the values of columns. Every method but `null` gives text.

    Earlier steps of the node then show no sample rows, and no value in a statistic or an error.
    An earlier quarantine is masked in the same way, and its columns that the node's output lacks
    are NULL.
    """

    shorthand = "columns"
    example = """
    - mask: {columns: [email], method: regex_replace, pattern: "^(.)[^@]*", replacement: "$1***"}
    - mask: {columns: [id], method: hash}
    """

    columns: OneOrMore[Name]
    """The columns to mask."""
    method: Choice[Literal["hash", "null", "truncate", "replace", "regex_replace"]] = "hash"
    """`hash` is SHA-256 in hexadecimal. `replace` overwrites NULL too; the others keep it."""
    length: NonNegativeInt | None = None
    """How many characters `truncate` keeps."""
    pattern: Name | None = None
    """What `regex_replace` replaces, as a Java regular expression."""
    replacement: str = _STARS
    """The text that `replace` and `regex_replace` write. `$1` is the pattern's first group."""

    @model_validator(mode="after")
    def _is_complete(self) -> Self:
        for option, method in _OWN_OPTION.items():
            if (self.method == method) != (getattr(self, option) is not None):
                raise ValueError(f"`method: {method}` and `{option}` need each other")
        if self.replacement != _STARS and self.method not in ("replace", "regex_replace"):
            raise ValueError("`replacement` needs `method: replace` or `regex_replace`")
        return self

    @property
    def hides_input(self) -> bool:
        return True

    def hidden_columns(self) -> tuple[str, ...]:
        return self.columns

    def compile(self, table: Table) -> Table:
        for name in self.columns:
            table.column(name)
        return self.hide(table)

    def hide(self, table: Table) -> Table:
        columns = list(filter(None, map(table.find, self.columns)))
        table = table.assign({column.name: self._masked(column, table) for column in columns})
        if self.method != "regex_replace":
            return table
        arguments = f"{spark_literal(self.pattern)}, {spark_literal(self.replacement)}"
        return table.assign(
            {
                name: table.expression(f"regexp_replace({backticked(name)}, {arguments})", "spark")
                for name, _ in columns
            }
        )

    def _masked(self, column: Column, table: Table) -> str:
        name = table.quote(column.name)
        if self.method == "null":
            return f"CAST(NULL AS {column.type})"
        if self.method == "replace":
            return table.session.string(self.replacement)
        is_bytes = self.method == "hash" and kind_of(column.type, table) == BINARY
        text = name if is_bytes else as_text(name, column.type, table)
        if self.method == "hash":
            return f"sha2({text}, 256)" if table.on_spark else f"sha256({text})"
        return f"left({text}, {self.length})" if self.method == "truncate" else text
