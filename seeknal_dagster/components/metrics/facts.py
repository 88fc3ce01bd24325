"""The rows behind one measure, each with its value, its dimensions and the filters it meets."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from seeknal_dagster.components.column_names import quoted_in
from seeknal_dagster.components.metrics.definitions import Dimension, Measure, ModelDefinition
from seeknal_dagster.components.metrics.joins import Field, Reach, dimension_column
from seeknal_dagster.dialects.translate import translate_expression
from seeknal_dagster.engines.session import Dialect, Session
from seeknal_dagster.sqltext import Token, code_tokens, quote_identifier


class Filter(NamedTuple):
    sql: str
    dialect: Dialect = "duckdb"
    is_of_query: bool = False
    """In a query a dimension hides the column of its name. In a definition the column wins."""


@dataclass(frozen=True)
class Tables:
    session: Session
    models: Mapping[str, ModelDefinition]
    query_of: Callable[[ModelDefinition], str]
    """The query that gives a model's table."""

    def column_names(self, model: ModelDefinition) -> set[str]:
        return {column.name.lower() for column in self.session.columns(self.query_of(model))}

    def source(self, model: ModelDefinition) -> str:
        return f"(\n{self.query_of(model)}\n) AS {quote_identifier(model.name)}"

    def expression(self, model: ModelDefinition, sql: str | None, default_column: str) -> str:
        if sql is None:
            return f"{quote_identifier(model.name)}.{quote_identifier(default_column)}"
        return self.translated(sql, model.dialect or "duckdb", self.query_of(model))

    def translated(self, sql: str, dialect: Dialect, over: str) -> str:
        if dialect != self.session.dialect:
            columns = self.session.columns(over)
            sql = translate_expression(sql, dialect=dialect, session=self.session, columns=columns)
        return f"({sql}\n)"

    def value(self, model: ModelDefinition, measure: Measure) -> str:
        has_no_column = measure.expr is None and measure.name.lower() not in self.column_names(
            model
        )
        if measure.agg == "count" and (has_no_column or (measure.expr or "").strip() == "*"):
            return "1"
        return self.expression(model, measure.expr, measure.name)


class Facts:
    """Collects the fields that are asked for, and then joins only the models that have them."""

    def __init__(self, tables: Tables, model: ModelDefinition, measure: Measure) -> None:
        self._tables, self._model, self._measure = tables, model, measure
        self.reach = Reach(model, tables.models)
        self._fields: list[Field] = []

    def column(self, field: Field) -> str:
        self._fields.append(field)
        return f"__field_{len(self._fields) - 1}"

    def resolve(self, filter: Filter) -> tuple[Filter, list[Field]]:
        """The filter in terms of this relation's columns, and the dimensions that it names."""
        tokens, sql = code_tokens(filter.sql, filter.dialect), filter.sql
        columns = set() if filter.is_of_query else self._tables.column_names(self._model)
        fields = []
        for at in reversed(range(len(tokens))):
            if not _is_name(tokens, at):
                continue
            first = last = tokens[at]
            if at >= 2 and tokens[at - 1].text == ".":
                first = tokens[at - 2]
                field = self._qualified(first.content, last.content, filter.is_of_query)
            else:
                field = None if last.name in columns else self._unqualified(last.content)
            if field:
                fields.append(field)
                sql = sql[: first.start] + self.column(field) + sql[last.end :]
        return filter._replace(sql=sql), fields

    def query(self, selected: Sequence[str], conditions: Sequence[Filter]) -> str:
        """`__value` and the selected columns, of the rows that meet the resolved conditions."""
        joined = self._joined()
        met = [self._tables.translated(each.sql, each.dialect, joined) for each in conditions]
        # A join may repeat a row, whatever it is declared to do. It counts once in each group.
        has_joins = any(field.model is not self._model for field in self._fields)
        columns = ", ".join(["DISTINCT __row, __value" if has_joins else "__value", *selected])
        return f"SELECT {columns} FROM (\n{joined}\n) WHERE {' AND '.join(met) or 'true'}"

    def _unqualified(self, name: str) -> Field | None:
        field = self.reach.find(name)
        is_elsewhere = field and field.model is not self._model
        is_own_column = is_elsewhere and name.lower() in self._tables.column_names(self._model)
        return None if is_own_column else field

    def _qualified(self, model_name: str, name: str, dimension_first: bool) -> Field | None:
        model = self.reach.model(model_name)
        if model is None:
            return None
        field = self.reach.find(f"{model.name}.{name}")
        if name.lower() in self._tables.column_names(model) and not (field and dimension_first):
            column = quoted_in(model.dialect or "duckdb", name)
            return Field(model, Dimension(name=f"column {name}", expr=column))
        return field

    def _joined(self) -> str:
        routes = (self.reach.routes[field.model.name.lower()] for field in self._fields)
        hops = {hop.model.name: hop for route in routes for hop in route}.values()
        conditions = " ".join(hop.condition for hop in hops)
        value = self._tables.value(self._model, self._measure)
        own = [f"{value} AS __value", *(["row_number() OVER () AS __row"] if hops else [])]
        source = self._with_dimensions(self._model, own, conditions)
        for model, condition in hops:
            source += (
                f"\nLEFT JOIN {self._with_dimensions(model, [], conditions)} ON ({condition}\n)"
            )
        fields = (f"{field.sql} AS __field_{at}" for at, field in enumerate(self._fields))
        columns = [f"{quote_identifier(self._model.name)}.*", *fields]
        return f"SELECT {', '.join(columns)} FROM {source}"

    def _with_dimensions(self, model: ModelDefinition, more: list[str], conditions: str) -> str:
        keys = [
            Field(model, Dimension(name=entity.name, expr=entity.expr)) for entity in model.entities
        ]
        needed = [field for field in keys if field.sql in conditions]
        needed += (field for field in self._fields if field.model is model)
        columns = ["*", *more]
        for name, each in {dimension_column(f.dimension.name): f.dimension for f in needed}.items():
            value = self._tables.expression(model, each.expr, each.name)
            columns.append(f"{value} AS {quote_identifier(name)}")
        source = self._tables.source(model)
        return f"(SELECT {', '.join(columns)} FROM {source}) AS {quote_identifier(model.name)}"


def conjuncts(filter: Filter) -> list[Filter]:
    """Split a condition at the ANDs that join all of it."""
    cuts, depth, is_in_between = [], 0, False
    for token in code_tokens(filter.sql, filter.dialect):
        word = token.text.lower()
        depth += (word in ("(", "[", "case")) - (word in (")", "]", "end"))
        if depth == 0 and word == "or":
            return [filter]
        if depth == 0 and word in ("between", "and"):
            cuts += [token] if word == "and" and not is_in_between else []
            is_in_between = word == "between"
    starts, ends = [0, *(cut.end for cut in cuts)], [*(cut.start for cut in cuts), None]
    return [filter._replace(sql=filter.sql[a:b]) for a, b in zip(starts, ends, strict=True)]


def _is_name(tokens: Sequence[Token], at: int) -> bool:
    """False for `date` and `month` in `date '...'`, `x::date`, `INTERVAL 1 month` and the like."""
    before = tokens[at - 1] if at else Token("space", "", 0)
    after = tokens[at + 1] if at + 1 < len(tokens) else Token("space", "", 0)
    is_type = before.text.lower() in ("::", "as") or after.kind == "string"
    is_unit = before.kind in ("number", "string") or (at > 1 and tokens[at - 2].name == "extract")
    return tokens[at].name is not None and not (is_type or is_unit or after.text in ("(", "."))
