"""One SELECT under construction, and the steps that were finished before it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from seeknal_dagster.dialects.to_spark.names import Names, quoted
from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.dialects.to_spark.values import Value
from seeknal_dagster.sqltext import scan


@dataclass(frozen=True)
class Select:
    columns: tuple[Value, ...]
    source: str = ""
    """What follows FROM."""
    table: str | None = None
    """The quoted name of the source, when that is one table and the columns are unqualified."""
    where: tuple[str, ...] = ()
    group_by: str | None = None
    """Empty for an aggregate of all rows."""
    distinct: bool = False
    order_by: tuple[tuple[int, str], ...] = ()
    """Positions in `columns`, each with its direction."""
    limit: str = ""
    is_exploded: bool = False
    """The source ends in a LATERAL VIEW, which no join may follow."""

    @property
    def is_finished(self) -> bool:
        """Whether it has a clause that applies after the list of columns."""
        return bool(self.distinct or self.order_by or self.limit)

    @property
    def is_plain(self) -> bool:
        """Whether it only picks rows and columns of its source."""
        has_only_columns = all(column.is_column for column in self.columns)
        return has_only_columns and self.group_by is None and not self.is_finished

    def sql(self, names: Sequence[str]) -> str:
        listed = [
            column.bare if column.bare == quoted(name) else f"{column.bare} AS {quoted(name)}"
            for column, name in zip(self.columns, names, strict=False)
        ] or ["1 AS `nothing`"]
        is_short = sum(map(len, listed)) < 70
        lines = [
            f"SELECT{' DISTINCT' * self.distinct}"
            + (f" {', '.join(listed)}" if is_short else "\n  " + ",\n  ".join(listed))
        ]
        folded = [name.lower() for name in names]
        order = ", ".join(
            f"{quoted(names[at]) if folded.count(folded[at]) == 1 else at + 1} {direction}"
            for at, direction in self.order_by
        )
        clauses = {
            "FROM": self.source,
            "WHERE": "\n  AND ".join(self.where),
            "GROUP BY": self.group_by,
            "ORDER BY": order,
            "LIMIT": self.limit,
        }
        return "\n".join(lines + [f"{word} {text}" for word, text in clauses.items() if text])


class Steps:
    """The WITH clause of the translation."""

    def __init__(self, views: Sequence[str]) -> None:
        self._tables, self._aliases = Names(*views), Names()
        self._queries: dict[str, str] = {}

    def add(self, query: str, names: Sequence[str], like: Sequence[Value], label: str) -> Select:
        table = quoted(self._tables.new(label))
        self._queries[table] = query
        return Select(
            tuple(map(column, names, (value.duckdb for value in like), strict=True)), table, table
        )

    def finish(self, select: Select, label: str = "step") -> Select:
        """Name the query, and begin one that reads it."""
        names = column_names(select.columns)
        return self.add(select.sql(names), names, select.columns, label)

    def plain(self, select: Select) -> Select:
        return select if select.is_plain else self.finish(select)

    def table(self, select: Select) -> Select:
        """The same rows as one named table, with no clause on it."""
        is_table = select.is_plain and select.table and not select.where
        return select if is_table else self.finish(select)

    def aliased(self, select: Select) -> Select:
        """The same rows under a new name, with qualified columns, to stand beside others."""
        select = self.table(select)
        stem = str(select.table).strip("`").rpartition("__")[2]
        alias = quoted(self._aliases.new(stem if stem.isidentifier() else "t"))
        columns = (replace(value, text=f"{alias}.{value.text}") for value in select.columns)
        return Select(
            tuple(columns), alias if alias == select.table else f"{select.table} AS {alias}"
        )

    def before(self, query: str) -> str:
        steps = (f"{name} AS (\n{_indented(sql)}\n)" for name, sql in self._queries.items())
        return f"WITH {', '.join(steps)}\n{query}" if self._queries else query


def _indented(sql: str) -> str:
    """A line break inside a quoted name stays as it is."""
    pieces = (
        token.text.replace("\n", "\n  ") if token.kind == "space" else token.text
        for token in scan(sql, "spark")
    )
    return "  " + "".join(pieces)


def column(name: str, duckdb: str) -> Value:
    return Value(quoted(name), duckdb, name, is_column=True)


def column_names(columns: Sequence[Value]) -> list[str]:
    names = Names()
    wanted = (value.name.rpartition(".")[2] for value in columns)
    return [names.new(name if re.fullmatch(r"[^\W_][\w ]*", name) else "value") for name in wanted]


def keys_sql(keys: Sequence[Value]) -> str:
    """Values by which rows are told apart."""
    for key in keys:
        if "map<" in key.type.spark:
            raise Untranslatable("Comparing rows by a MAP")
    return ", ".join(key.bare for key in keys)
