"""The warehouse's tables as Spark reads and writes them. DuckDB only looks at their footers."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from pathlib import Path

from seeknal_dagster.digests import digest, digest_file
from seeknal_dagster.engines.datatypes import backticked, parse_type
from seeknal_dagster.engines.session import Session
from seeknal_dagster.engines.spark.parquet import (
    ROW_NUMBER,
    read_numbered,
    read_parquet,
    write_parquet,
)
from seeknal_dagster.engines.spark.session import SparkSqlSession
from seeknal_dagster.errors import BuildError, NotOnSpark
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import path_list
from seeknal_dagster.warehouse.patches import patched_query
from seeknal_dagster.warehouse.records import Table
from seeknal_dagster.warehouse.versions import Comparison, with_versions
from seeknal_dagster.warehouse.warehouse import Warehouse

SMALL_TABLE_BYTES = 64 << 20
"""Up to this size, a table's files are hashed, and one task finds which columns changed."""

_EXACT_JSON = (
    "map('ignoreNullFields', 'false', 'timestampFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSSXXXXX G',"
    " 'timestampNTZFormat', 'yyyy-MM-dd HH:mm:ss.SSSSSS G', 'dateFormat', 'yyyy-MM-dd G')"
)


@dataclass(frozen=True)
class SparkTables:
    session: SparkSqlSession
    footers: Session
    warehouse: Warehouse
    on_executor: Callable[[Callable[[Session], Table]], Table]
    """Calls a function in one task, with a DuckDB session."""

    def scan(self, table: Table, *, in_order: bool = False) -> str:
        """A query that gives a stored table."""

        def scan_files(part: Table) -> str:
            frame = read_parquet(
                self.session, self.footers, self._paths(part), part.columns, in_order=in_order
            )
            return self.session.name_frame(frame)

        return patched_query(table, scan_files, backticked)

    def write(self, query: str, scratch: Path, new_file: Callable[[], str]) -> Table:
        columns, parts = write_parquet(self.session, query, scratch / os.urandom(6).hex())
        if not parts:
            raise BuildError(
                f"Spark's files did not arrive in {self.warehouse.folder}. Every worker must "
                "have the warehouse mounted at that path."
            )
        counts = self._row_counts(parts)
        files = []
        for part in [part for part in parts if counts[part]] or parts[:1]:
            files.append(new_file())
            part.rename(self.warehouse.path(files[-1]))
        table = Table(tuple(files), columns, sum(counts.values()), os.urandom(16).hex())
        if not self._is_small(table):
            return table
        return replace(table, version=digest([columns, *map(digest_file, self._paths(table))]))

    def with_versions(self, new: Table, old: Table | None, comparison: Comparison) -> Table:
        """A large table is compared on the cluster, and only as a whole."""
        if old and old.version != new.version and not self._is_small(new):
            if self._same(old, new, comparison.ordered):
                new = replace(new, version=old.version)
            else:
                old = None
        files = self.warehouse.without_state()
        compare = partial(with_versions, warehouse=files, new=new, old=old, comparison=comparison)
        reads_rows = old and old.version != new.version and old.rows == new.rows
        return self.on_executor(compare) if reads_rows else compare(self.footers)

    def _same(self, old: Table, new: Table, ordered: bool) -> bool:
        if (old.rows, old.columns) != (new.rows, new.columns):
            return False
        try:
            before, after = (self._comparable(table, ordered) for table in (old, new))
        except NotOnSpark:  # Then it holds values that Spark cannot have written.
            return False
        # Equal hashes prove nothing, but unequal ones save a shuffle of both tables.
        total = "SELECT sum(CAST(xxhash64(*) AS DECIMAL(38, 0))) FROM"
        sums = self.session.rows(f"{total} ({before}) UNION ALL {total} ({after})")
        return sums[0] == sums[1] and not self.session.count(f"({before}) EXCEPT ALL ({after})")

    def _comparable(self, table: Table, ordered: bool) -> str:
        selected = [f"{_exact(column)} AS c{at}" for at, column in enumerate(table.columns)]
        if table.patch and ordered:
            raise NotOnSpark("The rows of a patched table have no numbers.")
        if not ordered:
            return f"SELECT {', '.join(selected)} FROM ({self.scan(table)})"
        paths = self._paths(table)
        counts = self._row_counts(paths)
        starts = dict(
            zip(paths, accumulate(map(counts.__getitem__, paths), initial=0), strict=False)
        )
        frame = read_numbered(self.session, self.footers, starts, table.columns)
        return f"SELECT {', '.join(selected)}, {ROW_NUMBER} FROM ({self.session.name_frame(frame)})"

    def _row_counts(self, paths: Sequence[Path]) -> dict[Path, int]:
        query = f"SELECT file_name, num_rows FROM parquet_file_metadata({path_list(paths)})"
        return {Path(name): rows for name, rows in self.footers.rows(query)}

    def _paths(self, table: Table) -> list[Path]:
        return list(map(self.warehouse.path, table.files))

    def _is_small(self, table: Table) -> bool:
        return sum(path.stat().st_size for path in self._paths(table)) <= SMALL_TABLE_BYTES


def _exact(column: Column) -> str:
    """Equal only for identical values, unlike 0.0 and -0.0. Spark cannot compare maps at all."""
    type, value = parse_type(column.type, "duckdb"), backticked(column.name)
    if type.children:
        return f"to_json(named_struct('value', {value}), {_EXACT_JSON})"
    return f"CAST({value} AS STRING)" if type.is_floating else value
