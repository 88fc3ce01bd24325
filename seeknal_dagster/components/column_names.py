"""Finding a column by the name that a user wrote, in any letter case."""

import re
from collections.abc import Iterable, Sequence

from seeknal_dagster.engines.datatypes import backticked
from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier

_UNKNOWN_COLUMN = re.compile(
    r'(?:Referenced column|does not have a column named) "(.+?)"(?: not found| was not found|$)'
    r"|UNRESOLVED_COLUMN.*? with name (?:`[^`]*`\.)*`(.+?)` cannot be resolved",
    re.MULTILINE,
)


def find_name(name: str, names: Iterable[str]) -> str | None:
    return next((each for each in names if each.lower() == name.lower()), None)


def require_name(name: str, names: Sequence[str], owner: str = "") -> str:
    """`owner` is what the error calls the table."""
    if found := find_name(name, names):
        return found
    raise BuildError(no_such_column(name, names, owner))


def find_column(name: str, columns: Sequence[Column]) -> Column | None:
    return next((each for each in columns if each.name.lower() == name.lower()), None)


def require_column(name: str, columns: Sequence[Column], owner: str = "") -> Column:
    names = [column.name for column in columns]
    return columns[names.index(require_name(name, names, owner))]


def quoted_in(dialect: Dialect, name: str) -> str:
    """For SQL in a user's dialect, which is yet to be translated."""
    return backticked(name) if dialect == "spark" else quote_identifier(name)


def unknown_column(error: BuildError) -> str | None:
    """The name that an engine's error says it could not find."""
    found = _UNKNOWN_COLUMN.search(str(error))
    return found[1] or found[2] if found else None


def no_such_column(name: str, names: Iterable[str], owner: str = "") -> str:
    shown = [each for each in names if not each.startswith("__")]  # Those are working columns.
    hint = did_you_mean(name, shown) or f" The columns are: {', '.join(shown)}."
    return f"{f'{owner} has' if owner else 'There is'} no column '{name}'.{hint}"
