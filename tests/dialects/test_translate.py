"""What translation refuses, how it reports faults, and what it costs."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from seeknal_dagster.dialects.translate import translate_expression, translate_query
from seeknal_dagster.engines.duckdb import DuckDBSession
from seeknal_dagster.errors import BuildError


def run(session, query):
    return session.rows(translate_query(query, dialect="spark", session=session))


@pytest.mark.parametrize(
    ("query", "named"),
    [
        ("SELECT xpath_string(s, 'a') FROM edge", "xpath_string"),
        ("SELECT strftime(d, '%Y') FROM edge", "strftime"),
        ("SELECT subtract(i, 1) FROM edge", "subtract"),
        ("SELECT approx_count_distinct(i) FROM edge", "approx_count_distinct"),
        ("SELECT format_string('%.2f', m) FROM edge", "'%.2f' of decimal"),
        ("SELECT DATE 'today'", "'today'"),
        ("SELECT to_date(ds, 'Mddyyyy') FROM edge", "'Mddyyyy'"),
        ("SELECT rand(42)", "rand with 1 argument"),
        ("SELECT date_format(d, t) FROM edge", "date pattern that is not a literal"),
        ("SELECT date_format(d, 'YYYY-ww') FROM edge", "'YYYY'"),
        ("SELECT s RLIKE '[a-z&&[^b]]' FROM edge", "&&"),
        ("SELECT encode(s, 'UTF-32') FROM edge", "UTF-32"),
        ("SELECT array_sort(a, (u, v) -> v - u) FROM edge", "array_sort with 2 arguments"),
        ("SELECT CAST(d AS INT) FROM edge", "date to int"),
        ("SELECT s COLLATE UTF8_LCASE FROM edge", "COLLATE"),
        ("SELECT * FROM edge TABLESAMPLE (10 PERCENT)", "TABLESAMPLE"),
        ("SELECT id FROM edge QUALIFY row_number() OVER (ORDER BY id) = 1", "QUALIFY"),
        ("SELECT '${env:HOME}'", "${env:HOME}"),
        ("DROP TABLE edge", "DROP TABLE"),
    ],
)
def test_what_is_not_known_to_be_equal_is_refused_by_name(query, named, edge_duck):
    with pytest.raises(BuildError, match="no exact translation") as raised:
        translate_query(query, dialect="spark", session=edge_duck)
    assert named in str(raised.value)
    assert raised.value.sql == query


@pytest.mark.parametrize(
    ("query", "message"),
    [
        ("SELECT ntzz FROM edge", "no column 'ntzz'. Did you mean: ntz"),
        ("SELECT st.r FROM edge", "has no field 'r'"),
        ("SELECT id FROM edge x JOIN edge y ON x.id = y.id", "'id' is ambiguous"),
        ("SELECT 1\nFROM edge WHERE (", r"cannot be read \(line 2"),
        ("SELECT 'open", "cannot be read"),
        ("SELECT 1; SELECT 2", "one Spark SQL statement"),
        ("SELECT year(b) FROM edge", "year: Expected date, but got boolean"),
        ("SELECT date_add(d, l) FROM edge", "Expected int, but got bigint"),
        ("SELECT greatest(i, n) FROM edge", "Got string and int"),
        ("SELECT to_json(s) FROM edge", "Expected a struct"),
        ("SELECT b + 1 FROM edge", "boolean and int have no common type"),
        ("SELECT 1 UNION SELECT 1, 2", "different numbers of columns"),
        ("SELECT id FROM edge ORDER BY 2", "Position 2"),
        ("SELECT CAST(n AS INT) FROM edge WHERE id = 4", "Not a valid int: 1.5"),
        ("SELECT map(1, 2, 1, 3)", "unique"),
        ("SELECT map_concat(mp, mp) FROM edge", "unique"),
        ("SELECT s" + " || s" * 2000 + " FROM edge", "nested too deeply"),
    ],
    ids=lambda text: text[:40],
)
def test_a_fault_is_explained(query, message, edge_duck):
    with pytest.raises(BuildError, match=message):
        run(edge_duck, query)


def test_own_dialect_and_validation_load_no_parser_or_engine():
    script = """
import sys
from types import SimpleNamespace
from seeknal_dagster.components.steps.built_in.sequence.entry import FunctionCall
from seeknal_dagster.dialects.translate import translate_query

FunctionCall.model_validate({"function": "cast", "type": "int"})
session = SimpleNamespace(dialect="duckdb")
assert translate_query("FROM t -- as is", dialect="duckdb", session=session) == "FROM t -- as is"
print(*sorted({"sqlglot", "duckdb", "pyarrow", "cryptography"} & sys.modules.keys()))
"""
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert loaded.stdout.strip() == ""


@pytest.mark.parametrize("type_", ["TIMESTAMP", "TIMESTAMPTZ", "DATE", "VARCHAR"])
def test_recent_logins_whatever_the_type_of_the_column(type_, duck):
    duck.execute(
        f"""CREATE VIEW users AS
        SELECT id, status, CAST(localtimestamp - to_days(age) AS {type_}) AS last_login
        FROM (VALUES (1, 'active', 3), (2, 'active', 45), (3, 'closed', 3)) t(id, status, age)"""
    )
    recent = "status = 'active' AND last_login > DATE_SUB(CURRENT_DATE, 30)"
    assert run(duck, f"SELECT id FROM users WHERE {recent}") == [(1,)]


def test_types_that_only_duckdb_has_are_read_as_their_nearest(duck):
    duck.execute(
        """CREATE SCHEMA source; CREATE VIEW source.odd AS
        SELECT 200::UTINYINT AS small, 5::HUGEINT AS huge, 'b'::ENUM('b', 'a') AS choice,
            '1'::BIT AS bits"""
    )
    query = "SELECT odd.small + source.odd.small, huge / 2, choice > 'a' FROM source.odd"
    assert run(duck, query) == [(400, 2.5, True)]


def test_an_operand_is_computed_once(duck):
    nested = "rand()"
    for _ in range(12):
        nested = f"round({nested}, 3)"
    sql = translate_expression(nested, dialect="spark", session=duck, columns=())
    assert sql.count("random()") == 1


def test_a_long_chain_of_operators(duck):
    total, either = " + ".join(["id"] * 300), " OR ".join(f"id = {n}" for n in range(2, 600))
    assert run(duck, f"SELECT {total} FROM range(3) WHERE {either}") == [(600,)]


def test_python_functions_serve_every_cursor_and_outlive_the_first(duck):
    def checksums(_):
        with duck.connection.cursor() as cursor:
            return run(
                DuckDBSession(cursor), "SELECT count(DISTINCT crc32(string(id))) FROM range(5000)"
            )

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(checksums, range(12))) == [[(5000,)]] * 12


def test_each_encryption_has_its_own_iv(duck):
    query = "SELECT count(DISTINCT aes_encrypt('same', '0123456789abcdef')) FROM range(50)"
    assert run(duck, query) == [(50,)]


@pytest.mark.spark
@pytest.mark.parametrize("mode", ["GCM", "CBC", "ECB"])
def test_each_engine_decrypts_what_the_other_encrypted(mode, duck, spark):
    settings = f"'0123456789abcdef', '{mode}'"
    for writer, reader in ((duck, spark), (spark, duck)):
        [(sealed,)] = run(writer, f"SELECT hex(aes_encrypt('naïve', {settings}))")
        assert run(reader, f"SELECT string(aes_decrypt(X'{sealed}', {settings}))") == [("naïve",)]


@pytest.mark.parametrize("key", ["too-short-secret!", "the-wrong-secret"])
def test_a_failed_decryption_does_not_show_the_key(key, edge_duck):
    with pytest.raises(BuildError, match="AES") as raised:
        run(edge_duck, f"SELECT aes_decrypt(bin, '{key}') FROM edge")
    assert key not in str(raised.value)
