"""Steps that turn rows into columns, and columns into rows."""

from dataclasses import replace

from pydantic import Field

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.built_in.aggregate import Aggregation, Aggregations, grouped
from seeknal_dagster.components.steps.options import Name, Several, Value
from seeknal_dagster.components.steps.table import OrderKey, refuse_repeated, working_name
from seeknal_dagster.components.steps.values import as_text, constant, text_of, unified
from seeknal_dagster.results import Column

MAX_VALUES = 10_000
FEW_COLUMNS = 20


@register_step("pivot")
class Pivot(Step):
    """Give a row for each group and a column for each value of one column.

    A column is named after its value, or `<value>_<aggregation>` when there are several
    aggregations. NULL is named `null`, and empty text `empty`. A cell without rows is NULL.
    """

    example = """
    - pivot:
        group_by: [region_id]
        column: status
        values: [paid, open]
        aggregations: {total: {function: sum, column: amount}}
    """

    column: Name
    """The column whose values become columns."""
    aggregations: Aggregations = Field(min_length=1)
    """What the cells hold."""
    group_by: Several[Name] = ()
    """The keys of the rows."""
    values: Several[Value] = ()
    """The values that get a column. By default, all in ascending order, up to 10,000."""

    def compile(self, table: Table) -> str:
        column = table.column(self.column)
        keys = [table.column(name).name for name in self.group_by]
        cells = {working_name("cell"): item for item in self.aggregations.values()}
        long = table.then(grouped(table, [*keys, column.name], cells))
        # Filtered aggregates are quickest for a few columns. Otherwise the cells come first.
        direct = all(item.function and not item.needs_order for item in cells.values())
        if not self.values and not (direct and table.stable):
            long, direct = long.pinned(), False
        conditions = self._conditions(column, table.without_order() if direct else long)
        direct = direct and len(conditions) * len(cells) <= FEW_COLUMNS

        pairs = [(key, table.quote(key)) for key in keys]
        for stem, condition in conditions:
            for name, (cell, item) in zip(self.aggregations, cells.items(), strict=True):
                sql = f"first({cell}) FILTER (WHERE {condition})"
                if direct:
                    sql = _cell(item, condition, table)
                pairs.append((stem if len(cells) == 1 else f"{stem}_{name}", sql))
        if not pairs:
            raise StepError("The input is empty, so there would be no column. List the `values`.")
        if table.findings.private and len({name.lower() for name, _ in pairs}) < len(pairs):
            raise StepError("Two columns would have the same name. List the `values`.")
        refuse_repeated(name for name, _ in pairs)
        items = ", ".join(f"{sql} AS {table.quote(name)}" for name, sql in pairs)
        grouping = f" GROUP BY {', '.join(map(table.quote, keys))}" if keys else ""
        return f"SELECT {items} FROM {(table if direct else long).unordered}{grouping}"

    def _conditions(self, column: Column, table: Table) -> list[tuple[str, str]]:
        """For each value, what its columns are named after, and the condition for its rows."""
        subject = table.quote(column.name)
        if self.values:
            labels = [None if value is None else text_of(value) for value in self.values]
            constants = [constant(value, column.type, table) for value in self.values]
        else:
            subject = as_text(subject, column.type, table)
            labels = _labels(table, column, subject)
            constants = [table.session.string(label or "") for label in labels]
        return [
            ("null", f"{subject} IS NULL")
            if label is None
            else (label or "empty", f"{subject} = {sql}")
            for label, sql in zip(labels, constants, strict=True)
        ]


def _cell(aggregation: Aggregation, condition: str, table: Table) -> str:
    sql = aggregation.sql(table, condition)
    if aggregation.function in ("sum", "avg", "min", "max"):
        return sql
    return f"CASE WHEN count(*) FILTER (WHERE {condition}) > 0 THEN {sql} END"


def _labels(table: Table, column: Column, label: str) -> list[str | None]:
    name = table.quote(column.name)
    distinct = f"(SELECT DISTINCT {name} FROM {table.source})"
    rows = table.session.rows(
        f"SELECT {label} AS {working_name('label')} FROM {distinct} "
        f"ORDER BY {name} NULLS FIRST LIMIT {MAX_VALUES + 1}"
    )
    if len(rows) > MAX_VALUES:
        raise StepError(f"'{column.name}' has over {MAX_VALUES:,} values. List the `values`.")
    return [text for (text,) in rows]


@register_step("unpivot")
class Unpivot(Step):
    """Give a row for each of some columns, with the column's name and its value."""

    shorthand = "columns"
    example = """
    - unpivot: {columns: [amount, region_id], keep: [id], name_column: measure}
    """

    columns: Several[Name] = ()
    """The columns to turn into rows. By default, all but `keep`."""
    keep: Several[Name] = ()
    """The columns to repeat on each row. By default, all but `columns`."""
    name_column: Name = "name"
    """The column for the names."""
    value_column: Name = "value"
    """The column for the values, in the type that holds them all."""
    include_nulls: bool = True
    """Whether a NULL value gives a row."""

    def compile(self, table: Table) -> Table:
        kept = [*map(table.column, self.keep)]
        turned = [*map(table.column, self.columns)] or [c for c in table.columns if c not in kept]
        kept = kept or [column for column in table.columns if column not in turned]
        if not turned:
            raise StepError("No column is left to turn into rows.")
        refuse_repeated([*(column.name for column in kept), self.name_column, self.value_column])
        values = unified([(table.quote(c.name), c.type) for c in turned], "`columns`", table)
        lists = {
            working_name("name"): [table.session.string(column.name) for column in turned],
            working_name("value"): values,
        }
        name, value = lists
        if table.order:
            lists[index := working_name("index")] = [str(i) for i in range(len(turned))]
        if table.on_spark:
            cells = ", ".join(map(", ".join, zip(*lists.values(), strict=True)))
            view = f"LATERAL VIEW stack({len(turned)}, {cells}) stacked AS {', '.join(lists)}"
            source = f"{table.unordered} {view}"
        else:
            spread = ", ".join(f"unnest([{', '.join(v)}]) AS {k}" for k, v in lists.items())
            source = f"(SELECT *, {spread} FROM {table.unordered})"
        if table.order:
            table = replace(table, order=(*table.order, OrderKey(index)))
        items = [table.quote(column.name) for column in kept]
        items += [f"{name} AS {table.quote(self.name_column)}"]
        items += [f"{value} AS {table.quote(self.value_column)}"]
        return table.select(
            items, source if self.include_nulls else f"{source} WHERE {value} IS NOT NULL"
        )
