"""A private DuckDB with empty tables, which says what a query means."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.engines.duckdb import DuckDBSession, connect, engine_errors
from seeknal_dagster.errors import BuildError
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier, quote_string

Node = dict[str, Any]
"""An operator, an expression or a type, as `json_serialize_plan` writes it."""


class Binder:
    def __init__(self, session: DuckDBSession, timezone: str) -> None:
        self.session = session
        self.is_utc = timezone in ("UTC", "Etc/UTC", "Z")

    def add_table(self, name: str, columns: Sequence[Column]) -> None:
        """A name with a dot can be written in two parts, or quoted as one."""
        spellings = [quote_identifier(name)]
        if "." in name:
            schema, table = map(quote_identifier, name.split(".", 1))
            self.session.execute(f"CREATE SCHEMA IF NOT EXISTS {schema}")
            spellings.append(f"{schema}.{table}")
        listed = ", ".join(f"{quote_identifier(column.name)} {column.type}" for column in columns)
        for spelling in spellings:
            self.session.execute(f"CREATE TABLE {spelling} ({listed})")

    def plan(self, query: str) -> Node:
        with engine_errors(query):
            kinds = [found.type.name for found in self.session.connection.extract_statements(query)]
        if kinds != ["SELECT"]:
            raise Untranslatable("A script, a PIVOT without IN, or a statement other than SELECT")
        # The optimizer would make use of the tables being empty.
        [(text,)] = self.session.rows(
            f"SELECT json_serialize_plan({quote_string(query)}, optimize := false)"
        )
        answer = json.loads(text)
        if answer["error"]:
            raise BuildError(answer["error_message"])
        plan: Node = answer["plans"][0]
        return plan

    def evaluate(self, expression: str) -> Any:
        return self.session.rows(f"SELECT {expression}")[0][0]


@contextmanager
def binding(tables: Mapping[str, Sequence[Column]], timezone: str) -> Iterator[Binder]:
    """Whatever fails inside is a refusal: run on DuckDB, a faulty query gets its proper error."""
    with connect(timezone, threads="1") as connection:
        connection.execute("SET enable_external_access = false; SET delim_join_as_cte = false")
        binder = Binder(DuckDBSession(connection), timezone)
        try:
            for name, columns in tables.items():
                binder.add_table(name, columns)
            yield binder
        except Untranslatable:
            raise
        except BuildError as error:
            raise Untranslatable(
                "SQL that DuckDB cannot bind to the input tables alone", detail=str(error)
            ) from error
        except RecursionError:
            raise Untranslatable("SQL that is nested this deeply") from None


def function_name(node: Node) -> str:
    return str(node["qname"]["path"][-1]).lower()
