"""The step that brings every timestamp to one time zone."""

from typing import Annotated
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import AfterValidator

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.options import Name, Several
from seeknal_dagster.components.steps.values import kind_of
from seeknal_dagster.engines.datatypes import TIMESTAMP
from seeknal_dagster.errors import did_you_mean


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except ZoneInfoNotFoundError, ValueError, IsADirectoryError:
        hint = did_you_mean(name, available_timezones())
        raise ValueError(f"'{name}' is not a time zone, such as Asia/Jakarta.{hint}") from None
    return name


Zone = Annotated[Name, AfterValidator(_known_zone)]


@register_step("normalize_timestamps")
class NormalizeTimestamps(Step):
    """Turn timestamps into the time on the clocks of one zone, as `timestamp_ntz`."""

    shorthand = "target_timezone"
    example = """
    - normalize_timestamps: {target_timezone: Asia/Jakarta}
    """

    target_timezone: Zone = "UTC"
    """The zone to convert to."""
    source_timezone: Zone = "UTC"
    """The zone of timestamps that carry none."""
    columns: Several[Name] = ()
    """The columns to convert. By default, every timestamp."""

    def compile(self, table: Table) -> Table:
        source, target = map(table.session.string, (self.source_timezone, self.target_timezone))
        changes = {}
        for column in table.chosen(self.columns):
            name, kind = table.quote(column.name), kind_of(column.type, table)
            if not kind.is_timestamp:
                if self.columns:
                    raise StepError(f"'{column.name}' is {kind}. Cast it to a timestamp first.")
            elif table.on_spark:
                zone = "current_timezone()" if kind == TIMESTAMP else source
                changes[column.name] = (
                    f"convert_timezone({zone}, {target}, CAST({name} AS TIMESTAMP_NTZ))"
                )
            elif kind == TIMESTAMP:
                changes[column.name] = f"timezone({target}, {name})"
            elif source != target:
                changes[column.name] = f"timezone({target}, timezone({source}, {name}))"
        return table.assign(changes)
