"""Choose each column's type from a few of its values, then hold the choice against all of them.

A value that does not fit becomes one more sample, and the next reading is tried. A regular file
costs one pass, and no type ever rests on a sample alone.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from seeknal_dagster.connectors.files.inference.dates import (
    TIME_OF_DAY,
    WRITTEN_DATES,
    formatted_dates,
)
from seeknal_dagster.connectors.files.inference.numbers import NUMERIC_TYPE, number_readings
from seeknal_dagster.connectors.files.inference.readings import (
    BOOLEANS,
    CELL,
    NO_VALUES,
    TEXT,
    Reading,
    cast,
    checked,
)
from seeknal_dagster.connectors.files.source import Source
from seeknal_dagster.engines.session import Session
from seeknal_dagster.errors import BuildError

_PADDING = " \t\u00a0"
_SHOWN_CHARACTERS = 60


@dataclass
class TextColumn:
    """A column of text on its way to a type."""

    name: str
    sql: str
    readings: Sequence[Reading]
    """Those not yet ruled out, best first."""
    samples: list[str] = field(default_factory=list)
    lists: tuple[tuple[str, str], ...] = ()
    """For values inside lists: each list's SQL and its element's name, outermost first."""
    trims: bool = False
    """Whether spaces around a number or a date mean nothing."""
    _padded: bool = False
    _misfit: str | None = None

    def __post_init__(self) -> None:
        self._padded = any(self._bare(sample) != sample for sample in self.samples)
        self._narrow()

    @property
    def reading(self) -> Reading:
        return self.readings[0] if self.readings else TEXT

    def typed(self) -> str:
        """SQL for the column's value."""
        value = self.reading.value
        return self.sql if value == CELL else value.replace(CELL, self._cell())

    def misfits(self) -> str:
        """SQL for a row's value that does not fit the reading; NULL if there is none."""
        sql = f"CASE WHEN {self.reading.fits(self._cell())} THEN NULL ELSE {self._cell()} END"
        for values, element in reversed(self.lists):
            sql = f"list_min(list_transform({values}, lambda {element}: {sql}))"
        return sql

    def learn(self, misfit: str) -> None:
        self.samples.append(misfit)
        if not self._padded and self._bare(misfit) != misfit:
            self._padded = True
        else:
            self.readings, self._misfit = self.readings[1:], misfit
        self._narrow()

    def require_settled(self, place_of: Callable[[str, str], str]) -> None:
        """Raise if the column is ambiguous, or does not fit its declared type."""
        if self.readings and not self.reading.doubt:
            return
        # The culprit, or else a value that shows the ambiguity: 1,234 and not 7.
        value = max(self.samples, key=len) if self._misfit is None else self._misfit
        if not self.readings:
            problem = "which does not fit the type that `types` gives it. Correct one of them"
        else:
            problem = f"{self.reading.doubt}, or keep the text with `types: {{{self.name}: text}}`"
        raise BuildError(
            f"{place_of(self.name, value)}: the column {self.name!r} holds "
            f"{value[:_SHOWN_CHARACTERS]!r}, {problem}."
        )

    def _narrow(self) -> None:
        values = [
            bare for bare in dict.fromkeys(map(self._bare, self.samples)) if self._counts(bare)
        ]
        for position, reading in enumerate(self.readings):
            misfit = next((value for value in values if not reading.may_fit(value)), None)
            if misfit is None:
                self.readings = self.readings[position:]
                return
        if self.readings and self._misfit is None:
            # The reading that got furthest points at the culprit.
            self._misfit = values[max(_first_misfit(each, values) for each in self.readings)]
        self.readings = ()

    def _counts(self, bare: str) -> bool:
        return bool(bare) or not self.trims

    def _bare(self, text: str) -> str:
        return text.strip(_PADDING) if self.trims else text

    def _cell(self) -> str:
        return f"nullif(trim({self.sql}, '{_PADDING}'), '')" if self._padded else self.sql


def infer(session: Session, rows: str, columns: Sequence[TextColumn]) -> None:
    """Advance each column to its first reading that all of `rows` fit. Reads them at least once."""
    unproven = [column for column in columns if column.reading is not TEXT]
    while True:
        searches = ", ".join(["count(*)", *(f"max({column.misfits()})" for column in unproven)])
        _, *misfits = session.rows(f"SELECT {searches} FROM ({rows}) AS scanned")[0]
        refuted = [pair for pair in zip(unproven, misfits, strict=True) if pair[1] is not None]
        for column, misfit in refuted:
            column.learn(misfit)
        unproven = [column for column, _ in refuted if column.reading is not TEXT]
        if not unproven:
            return


def cell_readings(
    source: Source, name: str, decimal: str | None, delimiter: str = ","
) -> Sequence[Reading]:
    """The readings to try on a CSV column, or on a column whose type is declared."""
    declared = source.declared_type(name)
    return _cell_readings(declared, decimal, delimiter, source.options.date_format)


@lru_cache(maxsize=128)
def _cell_readings(
    declared: str | None, decimal: str | None, delimiter: str, date_format: str | None
) -> Sequence[Reading]:
    formatted = formatted_dates(date_format)
    if declared is None:
        numbers = number_readings(decimal, delimiter, None)
        return (NO_VALUES, *formatted, *numbers, *BOOLEANS, *WRITTEN_DATES, TIME_OF_DAY, TEXT)
    if declared == "VARCHAR":
        return (TEXT,)
    if NUMERIC_TYPE.fullmatch(declared):
        return number_readings(decimal, delimiter, declared)
    if declared == "DATE" or declared.startswith("TIMESTAMP"):
        dates = [*formatted[:1], *WRITTEN_DATES[:1], *formatted[1:], *WRITTEN_DATES[1:]]
        return [date if date.doubt else _converted(date, declared) for date in dates]
    if declared.endswith(("]", ")")):
        # A cast to INTEGER[] would round its elements.
        raise BuildError(f"`types` takes plain types, not {declared}. Cast the column in SQL.")
    return (checked(TEXT.pattern, cast(declared)),)


def _converted(reading: Reading, declared: str) -> Reading:
    """Only without loss: midnight may become a DATE, but noon may not."""
    value = cast(declared, reading.value)
    return replace(reading, value=value, check=f"{value} = {reading.value}")


def _first_misfit(reading: Reading, values: Sequence[str]) -> int:
    return next(position for position, value in enumerate(values) if not reading.may_fit(value))
