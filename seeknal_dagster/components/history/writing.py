"""How a build combines with a node's stored rows."""

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import model_validator

from seeknal_dagster.components.history.columns import combined_columns
from seeknal_dagster.components.history.scd import Scd
from seeknal_dagster.digests import digest
from seeknal_dagster.kinds.spec import Output
from seeknal_dagster.models import Many, StrictModel
from seeknal_dagster.warehouse.records import Table

if TYPE_CHECKING:
    from seeknal_dagster.kinds.context import BuildContext


class Write(StrictModel):
    mode: Literal["overwrite", "append", "upsert"] = "overwrite"
    keys: Many[str] = ()
    """What identifies a row, for `upsert`."""

    @model_validator(mode="after")
    def _keys_suit_the_mode(self) -> Self:
        if bool(self.keys) != (self.mode == "upsert"):
            raise ValueError("`upsert` needs `keys`, and the other modes take none.")
        return self

    @property
    def as_scd(self) -> Scd | None:
        return Scd(type=1, keys=self.keys) if self.mode == "upsert" else None


def append(context: "BuildContext", query: str, reset: str) -> Output:
    """Add a batch. A repeat of the latest load replaces that load's batch."""
    batch, previous = context.store(query), context.previous
    last = previous.memory.get("append") if previous else None
    stored = previous.table if previous else None
    files: tuple[str, ...] = ()
    rows, version, columns = 0, "", batch.columns
    if last and stored:
        files, rows, version = stored.files, stored.rows, stored.version
        if _is_repeat(context, batch, stored, last):
            files, rows, version = files[: last["files"]], last["rows"], last["version"]
        if files:
            columns = tuple(combined_columns(stored.columns, batch.columns, reset))
    if columns != batch.columns:
        # The newest file holds every column, as a replaced batch may have been alone in having one.
        held, quote = {name.lower() for name, _ in batch.columns}, context.as_duckdb.identifier
        items = ", ".join(
            f"CAST({quote(name) if name.lower() in held else 'NULL'} AS {type}) AS {quote(name)}"
            for name, type in columns
        )
        added = context.store(context.from_duckdb(f"SELECT {items} FROM ({context.scan(batch)})"))
    else:
        added = batch
    table = Table(
        (*files, *added.files), columns, rows + added.rows, digest([version, added.version])
    )
    memory = {
        "data": context.load.data,
        "parameters": context.load.parameters,
        "batch": batch.version,
        "files": len(files),
        "rows": rows,
        "version": version,
    }
    metrics: dict[str, int | float | str] = {"rows_inserted": batch.rows}
    return Output(tables={context.node.id: table}, memory={"append": memory}, metrics=metrics)


def _is_repeat(context: "BuildContext", batch: Table, stored: Table, last: dict[str, Any]) -> bool:
    load = context.load
    if any(last["parameters"].get(name, now) != now for name, now in load.parameters.items()):
        return False
    if load.data is None or last["data"] is None:
        return batch.version == last["batch"] or _has_same_rows(context, batch, stored, last)
    return bool(load.data == last["data"])


def _has_same_rows(
    context: "BuildContext", batch: Table, stored: Table, last: dict[str, Any]
) -> bool:
    """The same rows make other files on another engine, or in another order."""
    if not set(batch.columns) <= set(stored.columns):
        return False
    files, rows = stored.files[last["files"] :], stored.rows - last["rows"]
    versions = {column.name: "" for column in batch.columns}
    latest = Table(files, batch.columns, rows, last["batch"], versions)
    return context.with_versions(batch, latest, ordered=False).version == latest.version
