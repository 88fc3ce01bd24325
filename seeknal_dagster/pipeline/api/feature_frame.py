"""A feature group's rows, with point-in-time reads."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from seeknal_dagster.components import features
from seeknal_dagster.engines.duckdb import DuckDBSession
from seeknal_dagster.pipeline.runtime.frames import to_pandas, to_query
from seeknal_dagster.pipeline.runtime.running import current
from seeknal_dagster.sqltext import quote_string


def moment_sql(moment: Any) -> str:
    """A date, a timestamp or their text. One with a zone becomes the session's local time."""
    stamp = pd.Timestamp(moment)
    return f"{'TIMESTAMPTZ' if stamp.tzinfo else 'TIMESTAMP'} {quote_string(stamp.isoformat())}"


def own_session() -> DuckDBSession:
    """One for each read, since a function's threads may read side by side."""
    return DuckDBSession(current().session.connection.cursor())


def spine_query(spine: Any, session: DuckDBSession) -> tuple[str, list[str]]:
    query = to_query(spine, session)
    return query, [column.name for column in session.columns(query)]


class FeatureFrame(pd.DataFrame):
    """A real DataFrame, so that all of pandas works on it and DuckDB can scan it."""

    _metadata = ["entity_name", "join_keys", "event_time_col", "ttl_days", "group_name"]  # noqa: RUF012

    def __init__(
        self,
        df: pd.DataFrame,
        entity_name: str | None = None,
        join_keys: Sequence[str] = (),
        event_time_col: str | None = None,
        ttl_days: int | None = None,
        group_name: str | None = None,
    ) -> None:
        super().__init__(df)  # type: ignore[call-arg]
        self.entity_name = entity_name
        self.join_keys = list(join_keys)
        self.event_time_col = event_time_col or features.EVENT_TIME
        self.ttl_days = ttl_days
        self.group_name = group_name or entity_name

    def to_df(self) -> pd.DataFrame:
        return pd.DataFrame(self)

    def as_of(self, timestamp: Any) -> pd.DataFrame:
        """Each key's latest row at or before a moment."""
        session = own_session()
        query = features.as_of(self._group(session), moment_sql(timestamp))
        return to_pandas(session.connection, query)

    def pit_join(
        self, spine: Any, date_col: str, keep_cols: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """For each key and date of the spine, the latest row at or before that date."""
        session = own_session()
        rows, columns = spine_query(spine, session)
        query = features.point_in_time_join(
            self._group(session), rows, columns, date_col, keep_cols
        )
        return to_pandas(session.connection, query)

    def _group(self, session: DuckDBSession) -> features.Group:
        query, columns = to_query(self, session), list(map(str, self.columns))
        timing = self.event_time_col, self.ttl_days
        return features.Group(str(self.group_name), query, columns, self.join_keys, *timing)
