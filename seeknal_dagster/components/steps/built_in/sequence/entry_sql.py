"""The SQL of one `sequence` entry. It is written in Spark SQL, and translated for DuckDB."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from seeknal_dagster.components.column_names import quoted_in, require_column
from seeknal_dagster.components.column_types import is_numeral
from seeknal_dagster.components.steps.built_in.placeholders import with_inputs
from seeknal_dagster.components.steps.built_in.sequence.entry import FunctionCall, library
from seeknal_dagster.dialects.casting import cast, column_type
from seeknal_dagster.dialects.literals import literal, spark_literal
from seeknal_dagster.dialects.to_duckdb.functions.definition import Function, Parameter, fill
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import common_type
from seeknal_dagster.dialects.translate import translate_expression
from seeknal_dagster.engines.datatypes import STRING, DataType, backticked, parse_type
from seeknal_dagster.engines.session import Dialect, Session
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column

_NUMBERS = {
    "number": "double",
    "integer": "bigint",
    "int": "int",
    "int32": "int",
    "bigint": "bigint",
    "double": "double",
}
_CAST_TO = _NUMBERS | {kind: kind for kind in ("date", "timestamp", "boolean")}
# TRY rejects any SQL that calls `error`, but catches a failed cast of the same message.
_ERROR_CALL = re.compile(r"""'[^']*'|"[^"]*"|(\berror\()""")
_FAILING_CAST = "invoke(lambda _m: CASE WHEN CAST(_m AS BOOLEAN) THEN NULL END, "


def call_sql(
    call: FunctionCall,
    operand: str,
    *,
    dialect: Dialect,
    session: Session,
    columns: Sequence[Column],
) -> str:
    """The engine's SQL for the call on `operand`, the name of one of `columns`.

    `dialect` is that of any SQL in the call's parameters.
    """
    return _Writer(library()[call.function], call, operand, dialect, session, columns).write()


@dataclass(frozen=True)
class _Writer:
    function: Function
    call: FunctionCall
    operand: str
    dialect: Dialect
    session: Session
    columns: Sequence[Column]

    def write(self) -> str:
        if any(parameter.kind == "sql" for parameter in self.function.parameters):
            return self._with_free_sql()
        if self.call.on_error == "fail":
            return self._on_engine(self._strict(self._arguments(lenient=False)))
        return self._with_policy()

    def _with_policy(self) -> str:
        arguments = self._arguments(lenient=True)
        # Each column that is cast on the way in can fail before the function sees it.
        readable = [
            f"({sql} IS NOT NULL OR {column} IS NULL)"
            for argument in arguments.values()
            for sql in (argument if isinstance(argument, list) else [argument])
            for column in re.findall(r"^TRY_CAST\((`.*`) AS", sql)
        ]
        if self.function.safe_when:
            guard = fill(self.function.safe_when, self._with_defaults(arguments))
            readable.append(f"coalesce({guard}, true)")
        is_safe = " AND ".join(readable) or "true"
        sql = self._lenient(arguments)
        attempt = self._on_engine(f"CASE WHEN {is_safe} THEN {sql} END" if readable else sql)
        if self.call.on_error == "return_null":
            return attempt
        failed = [self._on_engine(f"NOT ({is_safe})")] if self.function.null_is_answer else []
        failed += [f"{self.session.identifier(name)} IS NOT NULL" for name in self._columns_read()]
        default = f"CASE WHEN {' AND '.join(failed)} THEN {self._default(attempt)} END"
        return f"coalesce({attempt}, {default})"

    def _columns_read(self) -> list[str]:
        given = self._given()
        return [
            column.name
            for parameter in self.function.parameters
            for value in (
                given[parameter.name] if parameter.repeats else [given.get(parameter.name)]
            )
            if (column := self._column_in(parameter, value))
        ] or [self.operand]

    def _on_engine(self, sql: str, dialect: Dialect = "spark") -> str:
        return translate_expression(
            sql, dialect=dialect, session=self.session, columns=self.columns
        )

    def _strict(self, arguments: dict[str, Any], name: str | None = None) -> str:
        form = None if name else self.function.spark
        if callable(form):
            return form(*arguments.values())
        over = " OVER ()" if self.function.role == "aggregate" else ""
        listed = ", ".join(f"{{{key}}}" for key, sql in arguments.items() if sql)
        return fill(
            form or f"{name or self.function.name}({listed}){over}", self._with_defaults(arguments)
        )

    def _with_defaults(self, arguments: dict[str, Any]) -> dict[str, Any]:
        return {p.name: spark_literal(p.default) for p in self.function.parameters} | arguments

    def _lenient(self, arguments: dict[str, Any]) -> str:
        """Spark has no general `try`, so each entry of the table says how to avoid its errors."""
        lenient = self.function.lenient
        if lenient and not lenient.isidentifier():
            return fill(lenient, self._with_defaults(arguments))
        return self._strict(arguments, lenient)

    def _default(self, attempt: str) -> str:
        """In the type of the result, so that a default never changes the column's type."""
        value = literal(self.call.default, self.session)
        nulls = ", ".join(
            f"CAST(NULL AS {c.type}) AS {self.session.identifier(c.name)}" for c in self.columns
        )
        result, own = self.session.columns(
            f"SELECT {attempt} AS a, {value} AS b FROM (SELECT {nulls}) AS t"
        )
        target = column_type(result.type, self.session)
        tried = cast(value, own.type, target, self.session, lenient=True)
        if self.session.rows(f"SELECT {tried} IS NULL") == [(True,)]:
            raise BuildError(
                f"{self.call.function}: the default {self.call.default!r} is not a valid {target}."
            )
        return cast(value, own.type, target, self.session)

    def _arguments(self, lenient: bool) -> dict[str, Any]:
        """Spark SQL for each parameter, up to the last that has a value."""
        parameters, given = self.function.parameters, self._given()
        size = max((n for n, p in enumerate(parameters, 1) if p.name in given), default=0)
        arguments: dict[str, Any] = {}
        for parameter in parameters[:size]:
            value = given.get(parameter.name, parameter.default)
            if parameter.repeats:
                arguments[parameter.name] = [
                    self._argument(parameter, item, lenient) for item in value
                ]
            elif parameter.name in given or value is not None:
                arguments[parameter.name] = self._argument(parameter, value, lenient)
        return arguments

    def _argument(self, parameter: Parameter, value: Any, lenient: bool) -> str:
        if parameter.is_syntax:
            forms = {"type": lambda name: parse_type(name).spark, "name": backticked}
            return str(forms.get(parameter.kind, str)(value))
        column = self._column_in(parameter, value)
        if column is None and not (isinstance(value, str) and parameter.kind in _NUMBERS):
            return spark_literal(value)
        if column is None:
            # `{{ }}` gives a number as text.
            return f"({value})" if is_numeral(value) else spark_literal(value)
        sql = backticked(column.name)
        target = self._shared_type() if parameter.kind == "same" else _CAST_TO.get(parameter.kind)
        if target and _may_fail(column_type(column.type, self.session), parameter.kind):
            return f"{'TRY_CAST' if lenient else 'CAST'}({sql} AS {target})"
        return sql

    def _shared_type(self) -> str | None:
        """What text is cast to when it meets the other values, unless they are all text too."""
        types = []
        for parameter in (p for p in self.function.parameters if p.kind == "same"):
            given = self._given()[parameter.name]
            for value in given if parameter.repeats else [given]:
                column = self._column_in(parameter, value)
                column = column or self.session.columns(f"SELECT {literal(value, self.session)}")[0]
                types += [] if value is None else [column_type(column.type, self.session)]
        shared = common_type(types)
        return None if shared == STRING else shared.spark

    def _given(self) -> dict[str, Any]:
        """The entry's arguments, with the operand among them."""
        parameters = self.function.parameters
        given = self.call.arguments | {"input": {"column": self.operand}}
        if parameters and parameters[-1].repeats:
            items = given.get(parameters[-1].name, [])
            items = items if isinstance(items, list) else [items]
            takes_input = any(parameter.name == "input" for parameter in parameters)
            given[parameters[-1].name] = items if takes_input else [given["input"], *items]
        return given

    def _column_in(self, parameter: Parameter, value: object) -> Column | None:
        """`{column: name}`, or a bare name where a number is expected."""
        if isinstance(value, dict) and list(value) == ["column"]:
            name = str(value["column"])
        elif isinstance(value, str) and parameter.kind in _NUMBERS and not is_numeral(value):
            name = value
        else:
            return None
        return require_column(name, self.columns)

    def _with_free_sql(self) -> str:
        """Free SQL is in the node's dialect, and the other arguments are in Spark's."""
        operand = quoted_in(self.dialect, self.operand)
        arguments = self._arguments(lenient=False)
        # Where it can, the call as a whole is Spark SQL, so that Spark's rules give its type.
        is_spark_sql = "spark" in (self.dialect, self.session.dialect)
        for parameter in self.function.parameters[: len(arguments)]:
            sql = arguments[parameter.name]
            if parameter.kind == "sql":
                sql = with_inputs(sql, self.dialect, [operand])
                sql = sql if self.dialect == "spark" else self._on_engine(sql, self.dialect)
                arguments[parameter.name] = f"({sql}\n)"
            elif not is_spark_sql:
                arguments[parameter.name] = self._on_engine(sql)
        sql = self._strict(arguments)
        sql = self._on_engine(sql) if is_spark_sql else sql
        if self.call.on_error == "fail":
            return sql
        if self.session.dialect == "spark":
            raise BuildError(
                f"Spark cannot catch errors of free SQL in {self.call.function}. "
                "Remove `on_error`, and use try_cast, try_divide and the like in the SQL."
            )
        default = self._default(sql) if self.call.on_error == "use_default" else "NULL"
        sql = _ERROR_CALL.sub(lambda match: _FAILING_CAST if match[1] else match[0], sql)
        # A list tells a NULL result from a failure.
        return f"coalesce(TRY([{sql}]), [{default}])[1]"


def _may_fail(source: DataType, kind: str) -> bool:
    narrows = (
        kind in ("int", "int32", "bigint")
        and source.is_numeric
        and source.name not in (kind, "int")
    )
    return source == STRING or narrows
