"""The `params` of a file source that say how to read it."""

import io
from typing import Literal

from pydantic import AliasChoices, Field, field_validator

from seeknal_dagster.models import OpenModel


class FileOptions(OpenModel):
    """How to read a source's files. Other `params` are template variables, and are ignored."""

    delimiter: str | None = Field(None, validation_alias=AliasChoices("delimiter", "delim"))
    """What separates CSV cells. By default a comma, semicolon, tab or bar, as the file shows."""
    header: bool | None = None
    """Whether the first CSV row names the columns. Needed when that row looks like data."""
    skip: int | None = Field(None, ge=0)
    """How many lines come before the CSV table. By default, title lines are recognised."""
    footer: int | None = Field(None, ge=0)
    """How many rows to leave out at the end of a CSV file, not counting blank ones."""
    quote: str = Field('"', max_length=1)
    """The character around CSV cells; empty if there is none."""
    escape: str | None = Field(None, min_length=1, max_length=1)
    """The character before a quote inside a quoted CSV cell. By default the quote is doubled."""
    encoding: str = "utf-8"
    """The encoding of a CSV or JSON file, such as `windows-1252` or `utf-16`."""
    date_format: str | None = None
    """How dates are written, such as `%d/%m/%Y` or `dd/MM/yyyy`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark of CSV numbers."""
    types: dict[str, str] = Field(default_factory=dict)
    """SQL types of CSV, JSON or partition columns, by name. A value that does not fit fails."""
    format: str | None = None
    """For JSON: `array` or `newline`. By default, as the file shows."""
    warehouse: str = "data"
    """The folder that holds a `hive` source's `<db>/<table>`."""

    @field_validator("delimiter")
    @classmethod
    def _usable_delimiter(cls, delimiter: str | None) -> str | None:
        if delimiter == "\\t":  # YAML leaves the backslash alone outside double quotes.
            return "\t"
        if delimiter and (len(delimiter.encode()) > 4 or set(delimiter) & set('"\r\n')):
            raise ValueError("a delimiter is at most 4 bytes, and holds no quote or line break")
        return delimiter or None

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str) -> str:
        try:
            io.TextIOWrapper(io.BytesIO(), encoding)
        except LookupError:
            raise ValueError(
                f"{encoding!r} is not a text encoding; try utf-8, windows-1252 or utf-16"
            ) from None
        return encoding

    @field_validator("types", mode="before")
    @classmethod
    def _names_as_text(cls, types: object) -> object:
        """YAML reads the column name `2024` as a number."""
        if isinstance(types, dict):
            return {str(name): declared for name, declared in types.items()}
        return {} if types is None else types
