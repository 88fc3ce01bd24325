"""The write modes, in the SQL that PostgreSQL and DuckDB share. The caller holds a transaction."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from seeknal_dagster.connectors.databases.database import Rows
from seeknal_dagster.connectors.databases.target import DatabaseTarget
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.sqltext import quote_identifier, quote_string

_DELIVERIES = "_seeknal_deliveries"


class Writer(ABC):
    schema: str
    """Quoted, as is `table`, which includes it."""
    table: str
    staged: str
    """A query for the new rows."""
    staged_types: dict[str, str]

    @abstractmethod
    def execute(self, sql: str) -> None: ...

    @abstractmethod
    def rows(self, query: str) -> Rows: ...

    @abstractmethod
    def stored_types(self) -> dict[str, str]:
        """The table's columns; none if there is no table."""

    @abstractmethod
    def create(self) -> None:
        """Make an empty table with the new rows' columns, in place of any that is there."""

    def cast(self, value: str, type: str, wanted: str) -> str:
        return f"CAST({value} AS {wanted})"

    def changed_by_cast(self, value: str, type: str, wanted: str) -> str:
        return f"{self.cast(self.cast(value, type, wanted), wanted, type)} IS DISTINCT FROM {value}"

    def write(self, target: DatabaseTarget, token: str) -> None:
        stored = self.stored_types()
        if not (stored or target.create_table):
            raise BuildError("The table does not exist. Create it, or set `create_table: true`.")
        is_reshaped = list(stored.items()) != list(self.staged_types.items())
        if not stored or (target.mode == "full" and target.create_table and is_reshaped):
            self.create()
        elif target.mode == "full":  # Its grants, indexes and views stay.
            self.execute(f"TRUNCATE {self.table}")
        names, batch = self._fitted(self.stored_types())
        if target.mode == "append" and not self._is_first_try(token) and stored:
            return
        if target.mode == "upsert_by_key":
            self._delete_keys(batch, [self._column(key, names) for key in target.unique_keys])
        elif target.mode == "incremental_by_time":
            self._delete_period(batch, self._column(str(target.time_column), names), names)
        self.execute(
            f"INSERT INTO {self.table} ({', '.join(names.values())}) SELECT * FROM {batch}"
        )

    def _fitted(self, stored: dict[str, str]) -> tuple[dict[str, str], str]:
        """The table's name for each new column, and the new rows in the table's types."""
        spelled = {name.lower(): name for name in stored}
        names, values = {}, []
        for name, type in self.staged_types.items():
            own = name if name in stored else spelled.get(name.lower())
            if own is None:
                raise BuildError(
                    f"The table has no column '{name}'. Add it there, or drop it from the node."
                    + did_you_mean(name, stored)
                )
            value, wanted = quote_identifier(name), stored[own]
            if wanted != type:
                changed = self.changed_by_cast(value, type, wanted)
                if self.rows(f"SELECT 1 FROM ({self.staged}) AS staged WHERE {changed} LIMIT 1"):
                    raise BuildError(
                        f"The table's column '{own}' is {wanted}, which would change some of the "
                        f"{type} values. Widen that column, or cast the node's."
                    )
                value = self.cast(value, type, wanted)
            names[name.lower()] = quote_identifier(own)
            values.append(f"{value} AS {quote_identifier(own)}")
        return names, f"(SELECT {', '.join(values)} FROM ({self.staged}) AS staged) AS batch"

    def _column(self, name: str, names: dict[str, str]) -> str:
        if name.lower() not in names:
            hint = did_you_mean(name, self.staged_types)
            raise BuildError(f"The node has no column '{name}'.{hint}")
        return names[name.lower()]

    def _is_first_try(self, token: str) -> bool:
        log = f"{self.schema}.{_DELIVERIES}"
        self.execute(f"CREATE TABLE IF NOT EXISTS {log} (token text PRIMARY KEY)")
        if self.rows(f"SELECT 1 FROM {log} WHERE token = {quote_string(token)}"):
            return False
        self.execute(f"INSERT INTO {log} VALUES ({quote_string(token)})")
        return True

    def _delete_keys(self, batch: str, keys: Sequence[str]) -> None:
        shown = ", ".join(f"CAST({key} AS text) AS k{at}" for at, key in enumerate(keys))
        grouped = f"GROUP BY {', '.join(f'batch.{key}' for key in keys)} HAVING count(*) > 1"
        if repeated := self.rows(f"SELECT {shown} FROM {batch} {grouped} LIMIT 3"):
            raise BuildError(
                f"Several rows share a key, such as {', '.join(map(str, repeated))}. Remove the "
                "repeats, or add a column to `unique_keys`."
            )
        self._delete_matching(batch, [f"batch.{key} = old.{key}" for key in keys])
        # Matched apart, so that the usual case can use the table's indexes.
        if self.rows(f"SELECT 1 FROM {batch} WHERE {_any_null('batch', keys)} LIMIT 1"):
            nulls = [_any_null("old", keys), _any_null("batch", keys)]
            self._delete_matching(batch, [*nulls, _same_text(keys)])

    def _delete_period(self, batch: str, time: str, names: dict[str, str]) -> None:
        earliest = f"(SELECT min({time}) FROM {batch})"
        self.execute(f"DELETE FROM {self.table} WHERE {time} >= {earliest}")
        # A row with no time is in no period, so only its own copy replaces it.
        nulls = [_any_null("old", [time]), _any_null("batch", [time])]
        self._delete_matching(batch, [*nulls, _same_text(list(names.values()))])

    def _delete_matching(self, batch: str, conditions: Sequence[str]) -> None:
        match = f"SELECT 1 FROM {batch} WHERE {' AND '.join(conditions)}"
        self.execute(f"DELETE FROM {self.table} AS old WHERE EXISTS ({match})")


def _any_null(side: str, columns: Sequence[str]) -> str:
    return "(" + " OR ".join(f"{side}.{column} IS NULL" for column in columns) + ")"


def _same_text(columns: Sequence[str]) -> str:
    """Equality of rows in which NULL equals NULL, and which works for every type."""
    sides = (", ".join(f"CAST({side}.{c} AS text)" for c in columns) for side in ("batch", "old"))
    return " = ".join(f"ARRAY[{side}]" for side in sides)
