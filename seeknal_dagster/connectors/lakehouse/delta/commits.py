"""Changing a Delta table in one commit, without a JVM."""

from deltalake import CommitProperties, DeltaTable, Transaction, write_deltalake

from seeknal_dagster.connectors.connector import Access
from seeknal_dagster.connectors.lakehouse.changes import Change
from seeknal_dagster.connectors.lakehouse.delta.tables import DeltaPlace, staged_rows, writer_id
from seeknal_dagster.connectors.lakehouse.library import stream
from seeknal_dagster.engines.datatypes import backticked
from seeknal_dagster.sqltext import quote_identifier, quote_string

_IS_UPDATE = "__seeknal_is_update"
_AMBIGUOUS = "The table repeats a key, and only some of those rows are to be updated."


def create(access: Access, place: DeltaPlace, change: Change) -> None:
    write_deltalake(
        place.location,
        stream(access, change.first_rows),
        partition_by=[*change.partition_by] or None,
        storage_options=place.options,
        commit_properties=_signed(change),
    )


def apply(access: Access, table: DeltaTable, change: Change) -> None:
    if change.is_merge:
        _merge(access, table, change)
        return
    replaced = None
    if change.mode == "insert_overwrite":
        replaced = change.partitions(quote_identifier, lambda text, _: quote_string(text))
        if replaced is None:
            return
    write_deltalake(  # type: ignore[call-overload]
        table,
        stream(access, change.rows),
        mode="append" if change.mode == "append" else "overwrite",
        predicate=replaced,
        schema_mode="merge" if change.added else None,
        commit_properties=_signed(change),
    )


def _signed(change: Change) -> CommitProperties:
    return CommitProperties(app_transactions=[Transaction(writer_id(change.token), 1)])


def _merge(access: Access, table: DeltaTable, change: Change) -> None:
    rows, needs_update = change.rows, change.differs(backticked)
    if change.condition or change.compares_maps:
        rows, needs_update = _judged(change, staged_rows(access, table)), f"source.{_IS_UPDATE}"
    merge = table.merge(
        stream(access, rows),
        change.matches(backticked),
        source_alias="source",
        target_alias="target",
        merge_schema=bool(change.added),
        commit_properties=_signed(change),
    )
    values = {backticked(name): f"source.{backticked(name)}" for name, _ in change.columns}
    if change.updated:
        updates = {name: values[name] for name in map(backticked, change.updated)}
        merge = merge.when_matched_update(updates, needs_update)
    if change.inserts:
        merge = merge.when_not_matched_insert(values)
    if change.deletes:
        merge = merge.when_not_matched_by_source_delete()
    merge.execute()


def _judged(change: Change, stored: str) -> str:
    """The batch, with DuckDB's verdict on each row. In deltalake's own SQL, `1 / 2` is 0."""
    verdict = f"({change.needs_update()}) IS TRUE"
    return (
        f"SELECT source.*, (SELECT if(count(DISTINCT verdict) > 1, error('{_AMBIGUOUS}'),"
        f" coalesce(bool_or(verdict), false)) FROM (SELECT {verdict} AS verdict"
        f" FROM {change.as_target(stored)} WHERE {change.matches(quote_identifier)}))"
        f" AS {_IS_UPDATE} FROM ({change.rows}) AS source"
    )
