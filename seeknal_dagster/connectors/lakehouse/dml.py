"""The DELETE or UPDATE of an `iceberg_dml` step."""

from pydantic import Field

from seeknal_dagster.connectors.connector import Access, Delivery, TargetConnector
from seeknal_dagster.connectors.lakehouse.catalogs import InCatalog
from seeknal_dagster.connectors.lakehouse.fitting import fit
from seeknal_dagster.connectors.lakehouse.iceberg import existing_table, has_received
from seeknal_dagster.connectors.lakehouse.library import columns_of
from seeknal_dagster.connectors.lakehouse.spark import IcebergOnSpark
from seeknal_dagster.engines.datatypes import backticked
from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.project.project import Project
from seeknal_dagster.sqltext import quote_identifier as quote


class IcebergStatement(TargetConnector, InCatalog):
    where: str
    set: dict[str, str] = Field(default_factory=dict)
    """Empty for a DELETE."""

    def address(self, project: Project) -> str:
        return self.place(self.table, project).address

    def write(self, access: Access, delivery: Delivery) -> None:
        place = self.place(self.table, access.project)
        with place.connect() as catalog:
            from seeknal_dagster.connectors.lakehouse import iceberg_commits as commits

            table = existing_table(catalog, self.table)
            if has_received(table, delivery.token):
                return
            session = delivery.spark() if delivery.spark and delivery.dialect == "spark" else None
            if session and (spark := IcebergOnSpark.of(session, place, self.table)):
                spark.execute(self._statement(spark.name), delivery.token)
                return
            columns = columns_of(access, commits.arrow_schema(table))
            names = {name.lower(): name for name, _ in columns}
            for name in self.set:
                if name.lower() not in names:
                    hint = did_you_mean(name, names.values())
                    raise BuildError(f"`set` names '{name}', which is not a column.{hint}")
            stored = commits.StoredRows(access, table)
            files, whole = stored.files_of(
                self._judged(access, stored.query, delivery.dialect, True)
            )
            if not files:
                return
            kept = self._judged(access, whole, delivery.dialect, False)
            rows = f"SELECT {', '.join(map(quote, names.values()))} FROM ({kept})"
            if self.set:
                hit = self._judged(access, whole, delivery.dialect, True)
                new = {name.lower(): f"__seeknal_{at}" for at, name in enumerate(self.set)}
                items = (f"{new.get(key, quote(n))} AS {quote(n)}" for key, n in names.items())
                updated = f"SELECT {', '.join(items)} FROM ({hit})"
                rows += f" UNION ALL {fit(access.session, updated, columns, {}, may_add=False)}"
            with table.transaction() as transaction:
                commits.replace_files(access, transaction, files, rows, delivery.token)

    def _judged(self, access: Access, rows: str, dialect: Dialect, is_hit: bool) -> str:
        """The rows that the condition selects, with their new values, or else all the others."""
        from seeknal_dagster.dialects.translate import translate_query

        view = f"stored_{abs(hash(rows))}"
        access.session.create_view(view, rows)
        values = self.set.values() if is_hit else ()
        new = "".join(f", ({value}\n) AS __seeknal_{at}" for at, value in enumerate(values))
        test = f"{'' if is_hit else 'NOT '}coalesce(({self.where}\n), false)"
        query = f"SELECT *{new} FROM {view} AS target WHERE {test}"
        return translate_query(query, dialect=dialect, session=access.session)

    def _statement(self, name: str) -> str:
        if not self.set:
            return f"DELETE FROM {name} AS target WHERE {self.where}"
        values = ", ".join(f"{backticked(key)} = ({value}\n)" for key, value in self.set.items())
        return f"UPDATE {name} AS target SET {values} WHERE {self.where}"
