"""DuckDB queries that read feature groups: at a moment, along a spine, and merged by entity."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from seeknal_dagster.components.column_names import find_name, require_name
from seeknal_dagster.sqltext import quote_identifier as quote

EVENT_TIME = "event_time"


@dataclass(frozen=True)
class Group:
    """A feature group's rows, and what says whose they are and when they became true."""

    name: str
    query: str
    columns: Sequence[str]
    join_keys: Sequence[str]
    event_time_col: str | None = None
    ttl_days: int | None = None

    @classmethod
    def stored(
        cls, name: str, query: str, columns: Sequence[str], attributes: Mapping[str, Any]
    ) -> Group:
        """From the attributes of a feature group's build."""
        timing = attributes.get("event_time_col"), attributes.get("ttl_days")
        return cls(name, query, columns, attributes["join_keys"], *timing)

    @property
    def event_time(self) -> str | None:
        """The event-time column, if the rows have it."""
        return find_name(self.event_time_col or EVENT_TIME, self.columns)

    @property
    def features(self) -> list[str]:
        return _without(self.columns, [*self.join_keys, self.event_time or ""])


def as_of(group: Group, moment: str) -> str:
    """Each key's latest row at or before `moment`, which is SQL. Of equals, the last row wins."""
    keys, time = _keys_and_time(group)
    return f"""SELECT {_listed(group.columns)} FROM {_numbered(group.query)}
WHERE {_is_valid(time, f"CAST({moment} AS TIMESTAMP)", group.ttl_days)}
QUALIFY row_number() OVER (PARTITION BY {_listed(keys)} ORDER BY {time} DESC, __row DESC) = 1
ORDER BY {_listed(keys)}"""


def point_in_time_join(
    group: Group,
    spine: str,
    spine_columns: Sequence[str],
    date_col: str,
    keep_cols: Sequence[str] | None = None,
) -> str:
    """For each key and date of the query `spine`, the group's latest row at or before that date.

    The spine's columns come first, then the group's other than its keys.
    """
    keys, time = _keys_and_time(group)
    date_col, *_ = wanted = [
        require_name(name, spine_columns, "The spine")
        for name in (date_col, *keys, *(keep_cols or ()))
    ]
    kept = [name for name in spine_columns if keep_cols is None or name in wanted]
    selected = [f"spine.{quote(name)}" for name in kept]
    for name in _without(group.columns, keys):
        alias = f"{name}_1" if find_name(name, kept) else name
        selected.append(f"known.{quote(name)} AS {quote(alias)}")
    date = quote(date_col)
    same_key = " AND ".join(f"spine.{quote(key)} = known.{quote(key)}" for key in keys)
    # An ASOF join takes one inequality, so rows that have expired are dropped by a second join.
    return f"""WITH __spine AS MATERIALIZED (
    SELECT * REPLACE (CAST({date} AS TIMESTAMP) AS {date}) FROM {_numbered(spine)}
    QUALIFY row_number() OVER (PARTITION BY {_listed([*keys, date_col])} ORDER BY __row) = 1
), __known AS (
    SELECT *, {time} AS __time FROM {_numbered(group.query)}
    QUALIFY row_number() OVER (PARTITION BY {_listed(keys)}, {time} ORDER BY __row DESC) = 1
), __matched AS (
    SELECT spine.__row AS __spine_row, known.* FROM __spine AS spine
    ASOF JOIN __known AS known ON {same_key} AND spine.{date} >= known.__time
)
SELECT {", ".join(selected)} FROM __spine AS spine
LEFT JOIN __matched AS known ON known.__spine_row = spine.__row
    AND {_is_valid("known.__time", f"spine.{date}", group.ttl_days)}
ORDER BY spine.__row"""


def entity_table(groups: Sequence[Group]) -> str:
    """The join keys, `event_time`, and one STRUCT column for each group.

    Every row of every group is there once. Rows of one key and time stand side by side, and a
    group that has none there is NULL.
    """
    groups = sorted(groups, key=lambda group: group.name)
    keys = list({key.lower(): key for group in groups for key in group.join_keys}.values())
    parts, merged = [], []
    for position, group in enumerate(groups):
        own_keys = [quote(key) if find_name(key, group.columns) else "NULL" for key in keys]
        time = f"CAST({quote(group.event_time) if group.event_time else 'NULL'} AS TIMESTAMP)"
        fields = ", ".join(f"{quote(n)} := {quote(n)}" for n in group.features or group.columns)
        named = (f"{own} AS {quote(key)}" for own, key in zip(own_keys, keys, strict=True))
        window = f"PARTITION BY {', '.join([*own_keys, time])} ORDER BY __row"
        parts.append(
            f"SELECT {', '.join(named)}, {time} AS __time, row_number() OVER ({window}) AS __nth, "
            f"struct_pack({fields}) AS __group_{position} FROM {_numbered(group.query)}"
        )
        merged.append(f"any_value(__group_{position}) AS {quote(group.name)}")
    rows = "\nUNION ALL BY NAME\n".join(parts)
    return f"""SELECT {_listed(keys)}, __time AS {EVENT_TIME}, {", ".join(merged)} FROM (\n{rows}\n)
GROUP BY {_listed(keys)}, __time, __nth ORDER BY {_listed(keys)}, __time, __nth"""


def _keys_and_time(group: Group) -> tuple[list[str], str]:
    owner = f"A point-in-time read needs keys and an event time, but feature_group.{group.name}"
    keys = [require_name(key, group.columns, owner) for key in group.join_keys]
    time = require_name(group.event_time_col or EVENT_TIME, group.columns, owner)
    return keys, f"CAST({quote(time)} AS TIMESTAMP)"


def _is_valid(time: str, moment: str, ttl_days: int | None) -> str:
    has_begun = f"{time} <= {moment}"
    if ttl_days is None:
        return has_begun
    return f"{has_begun} AND {time} >= {moment} - INTERVAL {int(ttl_days)} DAY"


def _numbered(query: str) -> str:
    return f"(SELECT *, row_number() OVER () AS __row FROM (\n{query}\n))"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(map(quote, names))


def _without(columns: Sequence[str], names: Collection[str]) -> list[str]:
    return [column for column in columns if not find_name(column, names)]
