"""Each step beside the DuckDB SQL that a person would write for it.

Both sides read the same Parquet file and write Parquet, in turns. A step's time includes compiling
it and whatever it runs by itself, such as the counts of `data_quality`.
"""

import datetime
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa
import yaml
from pydantic import TypeAdapter

from benchmarks.timing import Row, Tally, require_equal, stopwatch
from seeknal_dagster.components.steps import StepContext, StepList, apply_steps
from seeknal_dagster.engines.duckdb import DuckDBSession, connect
from seeknal_dagster.sqltext import quote_string

TABLES = {
    "orders": """
        SELECT i AS id,
            CAST(hash(i, 1) % ({rows} // 10 + 1) AS BIGINT) AS customer,
            CAST(hash(i, 2) % 1100 AS INTEGER) AS region,
            ['paid', 'open', 'void', NULL][CAST(hash(i, 3) % 4 AS INTEGER) + 1] AS status,
            CASE WHEN i % 50 > 0 THEN CAST(hash(i, 4) % 100000 AS DOUBLE) / 100 END AS amount,
            ' User' || hash(i, 5) % 1000000 || '@example.com' AS email,
            TIMESTAMP '2024-01-01' + to_seconds(hash(i, 6) % 31536000) AS placed_at
        FROM range({rows}) AS t(i)""",
    "nested": """
        SELECT i AS id, range(i % 4) AS items,
            {{'city': 'c' || i % 500, 'zip': i % 9999}} AS address
        FROM range({rows}) AS t(i)""",
    "regions": "SELECT CAST(i AS INTEGER) AS region, 'r' || i AS name FROM range(1000) AS t(i)",
}


@dataclass(frozen=True)
class Case:
    step: str
    by_hand: str
    inputs: str = "orders regions"
    fetched: str | None = None
    """A query whose answer the hand-written version needs as well."""
    side: str | None = None
    """A second table that it writes."""


def plus_one(value):
    return value + 1


VALID = "amount IS NOT NULL AND (amount BETWEEN 0 AND 990)"
CASES = {
    "filter": Case("amount > 500", "FROM orders WHERE amount > 500"),
    "select": Case("[id, email, amount * 2 AS b]", "SELECT id, email, amount * 2 AS b FROM orders"),
    "rename": Case("{id: key}", "SELECT * RENAME (id AS key) FROM orders"),
    "cast": Case(
        "{amount: 'decimal(10,2)', id: string, region: bigint}",
        "SELECT * REPLACE (amount::DECIMAL(10,2) AS amount, id::VARCHAR AS id, "
        "region::BIGINT AS region) FROM orders",
    ),
    "drop_columns": Case("email", "SELECT * EXCLUDE (email) FROM orders"),
    "derive": Case(
        "{tax: amount * 0.1, total: amount + tax}",
        "SELECT *, amount * 0.1 AS tax, amount + tax AS total FROM orders",
    ),
    "sort": Case("[customer, id desc]", "FROM orders ORDER BY customer, id DESC"),
    "deduplicate": Case(
        "{keys: customer, order_by: id desc}",
        "FROM orders QUALIFY row_number() OVER (PARTITION BY customer ORDER BY id DESC) = 1",
    ),
    "fill_na": Case(
        "{values: {amount: 0, status: none}}",
        "SELECT * REPLACE (coalesce(amount, 0) AS amount, coalesce(status, 'none') AS status) "
        "FROM orders",
    ),
    "drop_na": Case(
        "[amount, status]", "FROM orders WHERE amount IS NOT NULL AND status IS NOT NULL"
    ),
    "limit": Case("1000000", "FROM orders LIMIT 1000000"),
    "sequence": Case(
        "{column: email, functions: [trim, lower]}",
        "SELECT * REPLACE (lower(trim(email)) AS email) FROM orders",
    ),
    "join": Case(
        "{with: source.regions, how: left, on: region}",
        "FROM orders LEFT JOIN regions USING (region)",
    ),
    "union": Case("source.orders", "FROM orders UNION ALL BY NAME FROM orders"),
    "aggregate": Case(
        "{group_by: customer, aggregations: {n: count, total: {function: sum, column: amount}, "
        "last: {function: max, column: placed_at}}}",
        "SELECT customer, count(*), sum(amount), max(placed_at) FROM orders GROUP BY customer",
    ),
    "window": Case(
        "{partition_by: customer, order_by: id, "
        "functions: {n: row_number, total: {function: sum, column: amount}}}",
        "SELECT *, row_number() OVER w, sum(amount) OVER w FROM orders "
        "WINDOW w AS (PARTITION BY customer ORDER BY id)",
    ),
    "sample": Case("{fraction: 0.3, seed: 1}", "FROM orders USING SAMPLE 30% (bernoulli, 1)"),
    "lookup": Case(
        "{with: source.regions, on: region, defaults: {name: none}}",
        "SELECT orders.*, coalesce(name, 'none') FROM orders LEFT JOIN regions USING (region)",
    ),
    "udf": Case(
        "{type: series_to_series, function: 'benchmarks.steps:plus_one', inputs: id, as: next, "
        "returns: bigint}",
        "SELECT *, plus_one(id) AS next FROM orders",
    ),
    "audit_columns": Case("{}", "SELECT *, now(), 'run' AS a, 'user' AS b FROM orders"),
    "case_when": Case(
        "{column: size, cases: [{when: amount > 500, then: 2}, {when: amount > 50, then: 1}]}",
        "SELECT *, CASE WHEN amount > 500 THEN 2 WHEN amount > 50 THEN 1 END FROM orders",
    ),
    "broadcast_variable": Case(
        "{values: {paid: P, open: O}, lookups: {column: status, as: code, default: X}}",
        "SELECT *, CASE status WHEN 'paid' THEN 'P' WHEN 'open' THEN 'O' ELSE 'X' END FROM orders",
    ),
    "accumulator": Case(
        "{name: total, value: amount}", "FROM orders", fetched="SELECT sum(amount) FROM orders"
    ),
    "pivot": Case(
        "{group_by: customer, column: status, values: [paid, open, void], "
        "aggregations: {total: {function: sum, column: amount}}}",
        "PIVOT orders ON status IN ('paid', 'open', 'void') USING sum(amount) GROUP BY customer",
    ),
    "unpivot": Case(
        "{keep: id, columns: [status, email]}",
        "FROM (SELECT id, status, email FROM orders) "
        "UNPIVOT INCLUDE NULLS (value FOR name IN (status, email))",
    ),
    "explode": Case("items", "SELECT * REPLACE (unnest(items) AS items) FROM nested", "nested"),
    "flatten": Case("address", "SELECT id, items, address.city, address.zip FROM nested", "nested"),
    "sql": Case("'FROM {input} WHERE region < 500'", "FROM orders WHERE region < 500"),
    "data_quality": Case(
        "{action: quarantine, "
        "rules: [not_null: amount, range: {column: amount, min: 0, max: 990}]}",
        f"FROM orders WHERE {VALID}",
        fetched="SELECT count_if(amount IS NULL), count_if(amount NOT BETWEEN 0 AND 990) "
        "FROM orders",
        side="SELECT *, CASE WHEN amount IS NULL THEN 'not_null_amount' ELSE 'range_amount' END "
        f"FROM orders WHERE NOT ({VALID})",
    ),
    "repartition": Case("4", "FROM orders"),
    "cache": Case("{}", "FROM orders"),
    "profile": Case(
        "amount",
        "FROM orders",
        fetched="SELECT count(*), count(amount), approx_count_distinct(amount), min(amount), "
        "max(amount), avg(amount), stddev(amount) FROM orders",
    ),
    "mask": Case("email", "SELECT * REPLACE (sha256(email) AS email) FROM orders"),
    "clean_nulls": Case(
        "{columns: [amount, status]}",
        "SELECT * REPLACE (coalesce(amount, 0) AS amount, coalesce(status, '') AS status) "
        "FROM orders",
    ),
    "normalize_timestamps": Case(
        "Asia/Jakarta",
        "SELECT * REPLACE (timezone('Asia/Jakarta', timezone('UTC', placed_at)) AS placed_at) "
        "FROM orders",
    ),
}


def write(session, query, path):
    """How many rows were written."""
    return session.rows(f"COPY (\n{query}\n) TO {quote_string(str(path))} (FORMAT parquet)")[0][0]


def with_step(session, name, folder):
    case = CASES[name]
    steps = TypeAdapter(StepList).validate_python([{name: yaml.safe_load(case.step)}])
    inputs = {f"source.{view}": view for view in case.inputs.split()}
    now = datetime.datetime.now(datetime.UTC)
    context = StepContext(session, "duckdb", inputs, "transform.timed", "run", now, "user")
    result = apply_steps(steps, f"SELECT * FROM {case.inputs.split()[0]}", context)
    return write_all(session, [result.query, *result.side_tables.values()], folder)


def by_hand(session, name, folder):
    case = CASES[name]
    if case.fetched:
        session.rows(case.fetched)
    return write_all(session, filter(None, [case.by_hand, case.side]), folder)


def write_all(session, queries, folder):
    return [write(session, query, folder / f"out{n}.parquet") for n, query in enumerate(queries)]


def race(database, name, folder, repeats):
    """The first round only warms up."""
    tally, written = Tally(), {}
    for turn in range(repeats + 1):
        for side in (with_step, by_hand)[:: -1 if turn % 2 else 1]:
            for old in folder.glob("out*.parquet"):
                old.unlink()
            with database.cursor() as cursor:
                elapsed = stopwatch()
                written[side] = side(DuckDBSession(cursor), name, folder)
                if turn:
                    tally.add(side, elapsed())
        require_equal(written)
    work = f"Step `{name}`, 10 million rows"
    return Row(work, "hand-written SQL", tally[with_step], tally[by_hand], 1 / 1.2)


def steps(repeats, names=CASES, rows=10_000_000):
    with tempfile.TemporaryDirectory() as path, connect(temp_directory=path) as database:
        folder, session = Path(path), DuckDBSession(database)
        for view, query in TABLES.items():
            file = folder / f"{view}.parquet"
            write(session, query.format(rows=rows), file)
            session.execute(f"CREATE VIEW {view} AS FROM {quote_string(str(file))}")
        database.create_function(
            "plus_one",
            lambda ids: pa.array(plus_one(ids.to_pandas())),
            ["BIGINT"],
            "BIGINT",
            type="arrow",
        )
        for name in names:
            yield race(database, name, folder, repeats)
