import pytest

from seeknal_dagster.errors import BuildError
from tests.steps.support import run, run_on

IN_EXPRESSIONS = [
    "filter: amont > 1",
    "derive: {x: amont + 1}",
    "select: [amont + 1 AS x]",
    "sort: abs(amont)",
    "case_when: {column: x, cases: {when: amont > 1, then: 1}}",
    "join: {with: source.regions, condition: amont > 1}",
    "aggregate: {aggregations: {x: sum(amont)}}",
    "aggregate: {aggregations: {x: count}, having: sum(amont) > 1}",
    "data_quality: [custom: amont > 1]",
    "accumulator: {name: x, condition: amont > 1}",
    "sql: SELECT o.amont FROM {input} o",
]
BY_NAME = [
    "select: amont",
    "rename: {amont: x}",
    "cast: {amont: int}",
    "drop_columns: amont",
    "sort: amont desc",
    "deduplicate: amont",
    "fill_na: {values: {amont: 0}}",
    "drop_na: amont",
    "sequence: {column: amont, functions: abs}",
    "join: {with: source.regions, on: {amont: region_id}}",
    "join: {with: source.regions, condition: l.amont > 1}",
    "aggregate: {group_by: amont}",
    "window: {order_by: id, functions: {x: {function: lag, column: amont}}}",
    "lookup: {with: source.regions, on: {amont: region_id}}",
    "udf: {function: 'math:sqrt', inputs: amont, as: x, returns: double}",
    "broadcast_variable: {values: {1: a}, lookups: {column: amont}}",
    "pivot: {column: amont, aggregations: {n: count}}",
    "unpivot: amont",
    "explode: amont",
    "flatten: amont",
    "data_quality: [unique: amont]",
    "repartition: {columns: amont}",
    "profile: amont",
    "mask: amont",
]


def assert_reports_the_column(session, step, dialect):
    with pytest.raises(BuildError) as caught:
        run(session, f"- sort: id\n- {step}", "orders regions", dialect=dialect)
    message = str(caught.value)
    assert message.startswith(f"transform.result, step 2 ({step.partition(':')[0]}): ")
    assert "amont" in message
    assert "Did you mean: amount?" in message


@pytest.mark.parametrize("dialect", ["duckdb", "spark"])
@pytest.mark.parametrize("step", IN_EXPRESSIONS + BY_NAME)
def test_a_wrong_column_names_the_node_the_step_and_close_matches(duck, step, dialect):
    assert_reports_the_column(duck, step, dialect)


@pytest.mark.spark
@pytest.mark.parametrize("step", IN_EXPRESSIONS)
def test_a_wrong_column_on_spark(spark, step):
    assert_reports_the_column(spark, step, "spark")


@pytest.mark.parametrize(
    ("step", "message"),
    [
        (
            "join: {with: source.region, on: id}",
            "Add 'source.region'.*Did you mean: source.regions",
        ),
        (
            "join: {with: source.regions, on: {id: nam}}",
            "source.regions has no column 'nam'.*mean: name",
        ),
        ("select: [id + 1]", "Name the expression"),
        ("sql: SELECT id, id FROM {input}", "Two columns would be named 'id'"),
        ("sql: SELECT 1; SELECT 2", "2 statements"),
        ("aggregate: {aggregations: {x: {function: sum, column: tags}}}", "needs numbers"),
        ("udf: {function: 'absent:f', inputs: id, as: x, returns: int}", "Importing absent"),
        ("udf: {function: 'math:sqr', inputs: id, as: x, returns: int}", "Did you mean: sqrt"),
        (
            "udf: {type: scala, function: com.x.Twice, inputs: id, as: x, returns: int}",
            "The JVM class com.x.Twice runs only on Spark",
        ),
        (
            "udf: {type: iterator_series, function: 'tests.steps.functions:drop_first',"
            " inputs: id, as: x, returns: int}",
            "returned 4 values for 5 rows",
        ),
    ],
)
def test_a_step_that_cannot_run_says_why(duck, step, message):
    with pytest.raises(BuildError, match=message):
        run(duck, f"- {step}", "orders regions")


def test_the_sql_step_runs_no_other_statement(duck):
    duck.execute("CREATE TABLE kept AS SELECT 1 AS a")
    with pytest.raises(BuildError):
        run_on(duck, "[sql: DROP TABLE kept]", "SELECT 1 AS a")
    assert duck.count("FROM kept") == 1
