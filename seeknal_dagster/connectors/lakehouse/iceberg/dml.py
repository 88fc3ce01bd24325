"""The DELETE or UPDATE of an `iceberg_dml` step."""

from functools import partial
from typing import TYPE_CHECKING

from pydantic import Field

from seeknal_dagster.connectors.connector import Access, Delivery, TargetConnector
from seeknal_dagster.connectors.lakehouse.fitting import Batch, fit
from seeknal_dagster.connectors.lakehouse.iceberg.catalogs import (
    CatalogPlace,
    InCatalog,
    existing_table,
)
from seeknal_dagster.connectors.lakehouse.iceberg.spark import IcebergOnSpark
from seeknal_dagster.connectors.lakehouse.iceberg.tables import arrow_schema, has_received
from seeknal_dagster.connectors.lakehouse.library import columns_of
from seeknal_dagster.connectors.lakehouse.routing import Attempt, route
from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.project.project import Project
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier as quote

if TYPE_CHECKING:
    from pyiceberg.table import Table


class IcebergStatement(TargetConnector, InCatalog):
    where: str
    set: dict[str, str] = Field(default_factory=dict)
    """Empty for a DELETE."""

    def address(self, project: Project) -> str:
        return self.place(self.table, project).address

    def write(self, access: Access, delivery: Delivery) -> None:
        place = self.place(self.table, access.project)
        route(access, delivery, partial(self._write, place), self.table, place.file)

    def _write(self, place: CatalogPlace, attempt: Attempt) -> None:
        access, delivery = attempt.access, attempt.delivery
        with place.connect() as catalog:
            table = existing_table(catalog, self.table)
            if has_received(table, delivery.token):
                return
            columns = columns_of(access, arrow_schema(table.schema()))
            for name in self.set:
                if name.lower() not in {column.name.lower() for column in columns}:
                    hint = did_you_mean(name, dict(columns))
                    raise BuildError(f"`set` names '{name}', which is not a column.{hint}")
            if attempt.spark:
                spark = IcebergOnSpark.of(attempt.spark, place, self.table, table)
                spark.change_rows(self.where, self.set, delivery)
            else:
                self._rewrite_files(access, delivery, table, columns)

    def _rewrite_files(
        self, access: Access, delivery: Delivery, table: Table, columns: tuple[Column, ...]
    ) -> None:
        from seeknal_dagster.connectors.lakehouse.iceberg import commits

        judged = partial(self._judged, access, delivery.dialect)
        stored = commits.StoredRows(access, table)
        files, whole = stored.files_of(judged(stored.query, is_hit=True))
        if not files:
            return
        names = [column.name for column in columns]
        rows = f"SELECT {', '.join(map(quote, names))} FROM ({judged(whole, is_hit=False)})"
        if self.set:
            new = {name.lower(): f"__seeknal_{at}" for at, name in enumerate(self.set)}
            items = ", ".join(f"{new.get(n.lower(), quote(n))} AS {quote(n)}" for n in names)
            updated = Batch.of(
                access.session, f"SELECT {items} FROM ({judged(whole, is_hit=True)})"
            )
            rows += f" UNION ALL {fit(updated, columns, {}, may_add=False).query}"
        with table.transaction() as transaction:
            commits.replace_files(access, transaction, files, rows, delivery.token)

    def _judged(self, access: Access, dialect: Dialect, rows: str, *, is_hit: bool) -> str:
        """The rows that the condition selects, with their new values, or else all the others."""
        from seeknal_dagster.dialects.translate import translate_query

        view = f"stored_{abs(hash(rows))}"
        access.session.create_view(view, rows)
        values = self.set.values() if is_hit else ()
        new = "".join(f", ({value}\n) AS __seeknal_{at}" for at, value in enumerate(values))
        test = f"{'' if is_hit else 'NOT '}coalesce(({self.where}\n), false)"
        query = f"SELECT *{new} FROM {view} AS target WHERE {test}"
        return translate_query(query, dialect=dialect, session=access.session)
