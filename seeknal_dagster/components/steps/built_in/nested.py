"""Steps that take arrays, maps and structs apart."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from pydantic import Field

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.options import Name, Several
from seeknal_dagster.components.steps.table import OrderKey, refuse_repeated, working_name
from seeknal_dagster.components.steps.values import kind_of
from seeknal_dagster.engines.datatypes import DataType


@register_step("explode")
class Explode(Step):
    """Give a row for each element of an array, or for each entry of a map."""

    shorthand = "column"
    example = """
    - explode: {column: tags, as: tag, outer: true, position: tag_number}
    """

    column: Name
    """The array or map."""
    output: Several[Name] = Field((), alias="as")
    """The element's column, or a map's two. By default an array is replaced by its element, and
    a map by `key` and `value`."""
    outer: bool = False
    """Whether an empty or NULL collection gives one row of NULL, rather than none."""
    position: Name | None = None
    """A column for the element's position, counted from 0."""

    def compile(self, table: Table) -> Table:
        column = table.column(self.column)
        replaces_map = not self.output and kind_of(column.type, table).name == "map"
        names = self.output or (("key", "value") if replaces_map else (column.name,))
        in_place = [name for name in names if name.lower() == column.name.lower()]
        refuse_repeated([*table.names, *(name for name in names if name not in in_place)])
        table = exploded(
            table, table.quote(column.name), names, position=self.position, outer=self.outer
        )
        if replaces_map and not in_place:
            return table.keep(name for name in table.names if name != column.name)
        return table


def exploded(
    table: Table, collection: str, names: Sequence[str], *, position: str | None, outer: bool
) -> Table:
    kind = kind_of(table.type_of(collection), table)
    if kind.name not in ("array", "map"):
        raise StepError(f"Only an array or a map can be exploded, and {collection} is {kind}.")
    if len(names) != len(kind.children):
        raise StepError("An array needs one name for its element, and a map needs two.")
    if position:
        refuse_repeated([*dict.fromkeys([*table.names, *names]), position])
    index, parts = working_name("index"), [working_name("part") for _ in names]
    if table.on_spark:
        view = f"LATERAL VIEW {'OUTER ' * outer}posexplode({collection}) exploded"
        items, source = [index, *parts], f"{table.unordered} {view} AS {', '.join([index, *parts])}"
    else:
        is_map = kind.name == "map"
        lists = [f"map_keys({collection})", f"map_values({collection})"] if is_map else [collection]
        # Lists that are unnested together are padded with NULL to the longest.
        items = [f"unnest({sql}) AS {part}" for sql, part in zip(lists, parts, strict=True)]
        if position or table.order:
            items.append(f"CAST(unnest(range(len({lists[0]}))) AS INTEGER) AS {index}")
        items += [f"unnest([NULL]) AS {working_name('outer')}"] * outer
        source = table.unordered
    spread = table.select([*map(table.quote, table.names), *items], source)
    if table.order:
        spread = replace(spread, order=(*table.order, OrderKey(index)))
    added = {position: index} if position else {}
    return spread.project(table.assigned(added | dict(zip(names, parts, strict=True))))


@register_step("flatten")
class Flatten(Step):
    """Replace structs by their fields, at any depth. Arrays and maps stay as they are."""

    shorthand = "columns"
    example = """
    - flatten: {columns: [address], separator: __}
    """

    columns: Several[Name] = ()
    """The structs to flatten. By default, all."""
    separator: str = "_"
    """What joins a struct's name to its field's."""

    def compile(self, table: Table) -> Table:
        chosen, pairs = table.chosen(self.columns), []
        for column in table.columns:
            name, kind = table.quote(column.name), kind_of(column.type, table)
            if column not in chosen:
                pairs.append((column.name, name))
            elif self.columns and kind.name != "struct":
                raise StepError(f"Only a struct can be flattened, and '{column.name}' is {kind}.")
            else:
                pairs += self._fields(column.name, name, kind, table)
        return table.project(pairs)

    def _fields(
        self, name: str, sql: str, kind: DataType, table: Table
    ) -> Iterator[tuple[str, str]]:
        if kind.name != "struct":
            yield name, sql
            return
        for label, child in zip(kind.labels, kind.children, strict=True):
            field = f"{sql}[{table.session.string(label)}]"
            yield from self._fields(f"{name}{self.separator}{label}", field, child, table)
