"""Each engine reads what the other stored, with every value the same, or refuses it by name."""

import pytest

from seeknal_dagster.warehouse import spark_tables
from tests.projects import Project
from tests.spark.support import as_text, described, engines

pytestmark = pytest.mark.spark

ON_SPARK = {"engine": "spark", "dialect": "spark"}

KEPT = """
SELECT true AS flag, (-128)::TINYINT AS tiny, 9223372036854775807 AS big, '-0.0'::DOUBLE AS zero,
  'nan'::FLOAT AS nan, 12345678901234567890.123456789::DECIMAL(38,9) AS exact,
  1.5::DECIMAL(4,1) AS small, 'é😀' AS text, '\\x00\\xFF'::BLOB AS bytes,
  DATE '0001-01-01' AS first_day, DATE '1582-10-10' AS skipped_day,
  TIMESTAMP '1500-03-01 01:02:03.456789' AS wall, TIMESTAMP '2024-03-31 02:30:00' AS in_gap,
  TIMESTAMPTZ '1066-10-14 09:00:00.000001+00' AS instant, [[1, NULL], NULL, []] AS nested,
  {'a b': TIMESTAMP '2024-01-01 00:00:00', 'c.d': [1.5]} AS record, MAP {'k': 1} AS pairs,
  1 AS "with space", 2 AS "a.b", 3 AS "back`tick", 4 AS "quo""te,;{}()=", 5 AS "Größe",
  6 AS "select"
"""


def test_values_and_types_survive_a_pass_through_spark(spark, tmp_path):
    project = Project(tmp_path / "k=1" / "a [b] {c} 100%25*")
    project.write("seeknal.yml", "timezone: Europe/Berlin")
    project.transform("first", KEPT)
    project.transform("second", "SELECT * FROM input_0", "transform.first", **ON_SPARK)
    assert engines(project.run())["transform.second"] == "spark"
    assert described(project, "transform.second") == described(project, "transform.first")
    assert as_text(project, "transform.second") == as_text(project, "transform.first")


def test_spark_sees_the_values_that_duckdb_meant(project, spark):
    project.transform(
        "first",
        f"SELECT *, 255::UTINYINT AS u8, 18446744073709551615::UBIGINT AS u64, "
        f"{10**37}::HUGEINT AS huge, '2024-01-02 03:04:05.678'::TIMESTAMP_MS AS ms, "
        f"'2024-01-02 03:04:05'::TIMESTAMP_S AS s, [1, 2]::INT[2] AS pair, "
        f"'{{\"a\": 1}}'::JSON AS document FROM ({KEPT})",
    )
    names = "first_day, skipped_day, wall, instant, u8, u64, huge, ms, s, pair, document"
    texts = ", ".join(f"CAST({name} AS STRING) AS {name}" for name in names.split(", "))
    sql = f"SELECT {texts}, typeof(wall) AS a, typeof(instant) AS b FROM input_0"
    project.transform("second", sql, "transform.first", **ON_SPARK)
    project.run()
    assert project.rows("transform.second") == [
        (
            *("0001-01-01", "1582-10-10", "1500-03-01 01:02:03.456789"),
            *("1066-10-14 09:00:00.000001", "255", "18446744073709551615", str(10**37)),
            *("2024-01-02 03:04:05.678", "2024-01-02 03:04:05", "[1, 2]", '{"a": 1}'),
            *("timestamp_ntz", "timestamp"),
        )
    ]


def test_what_spark_would_misread_is_refused_by_name(project, spark):
    values = {
        "span": "INTERVAL 1 MONTH",
        "clock": "TIME '01:02:03'",
        "nanos": "'2024-01-01 00:00:00.123456789'::TIMESTAMP_NS",
        "level": "'b'::ENUM('b', 'a')",
        "token": "'00000000-0000-0000-0000-000000000001'::UUID",
        "vast": f"{2**127 - 1}::HUGEINT",
        "forever": "DATE 'infinity'",
        "never": "TIMESTAMP '-infinity'",
        "inner_span": "[{'a': INTERVAL 1 DAY}]",
    }
    for name, sql in values.items():
        project.transform(name, f"SELECT {sql} AS {name}")
        project.transform(f"of_{name}", "SELECT * FROM input_0", f"transform.{name}", **ON_SPARK)
    nodes = project.run(code=1).nodes
    for name in values:
        assert f"Spark cannot read the column '{name}'" in nodes[f"transform.of_{name}"]["error"]


def test_sparks_own_types_are_stored_or_refused(project, spark):
    sql = (
        "SELECT NULL AS nothing, array() AS empty, 1 AS n, 2 AS n, 'a' COLLATE UTF8_LCASE AS text,"
        " TIMESTAMP '1500-01-01 00:00:00.000001' AS instant, named_struct('a b', NULL) AS record"
    )
    project.transform("kept", sql, **ON_SPARK)
    project.transform("none", "SELECT id FROM range(5) WHERE id < 0", **ON_SPARK)
    project.transform("span", "SELECT INTERVAL 1 DAY AS span", **ON_SPARK)
    project.transform("variant", "SELECT parse_json('1') AS v", **ON_SPARK)
    nodes = project.run(code=1).nodes
    assert described(project, "transform.kept") == {
        "nothing": "INTEGER",
        "empty": "INTEGER[]",
        "n": "INTEGER",
        "n_1": "INTEGER",
        "text": "VARCHAR",
        "instant": "TIMESTAMP WITH TIME ZONE",
        "record": 'STRUCT("a b" INTEGER)',
    }
    assert as_text(project, "transform.kept") == [
        (None, "[]", "1", "2", "a", "1500-01-01 00:00:00.000001+00", "{'a b': NULL}")
    ]
    assert (described(project, "transform.none"), project.rows("transform.none")) == (
        {"id": "BIGINT"},
        [],
    )
    assert "cannot store the column 'span'" in nodes["transform.span"]["error"]
    assert "cannot store the column 'v'" in nodes["transform.variant"]["error"]


def test_a_table_of_many_files_keeps_its_order_on_both_engines(project, spark):
    growing = "SELECT id, repeat(md5(string(id)), int(id)) AS text FROM range(0, 40, 1, 4)"
    project.transform("parts", growing, **ON_SPARK)
    project.transform("copy", "SELECT id FROM input_0", "transform.parts", **ON_SPARK)
    top = "SELECT max(id) FROM (SELECT * FROM input_0 LIMIT 3) GROUP BY id >= 0"
    project.transform("top", top, "transform.parts", **ON_SPARK)
    assert project.run().nodes["transform.parts"]["rows"] == 40
    assert sum("parts" in file.name for file in project.data_files()) == 4
    assert project.rows("transform.top") == [(2,)]
    assert project.rows("transform.copy") == [(n,) for n in range(40)]


def test_a_failed_build_leaves_the_old_table_and_no_file(project, spark):
    project.transform("t", "SELECT id FROM range(2)", **ON_SPARK)
    project.run()
    before = project.data_files()
    project.transform("t", "SELECT 1 DIV (3 - id) AS id FROM range(0, 4, 1, 4)", **ON_SPARK)
    error = project.run(code=1).nodes["transform.t"]["error"]
    assert "DIVIDE_BY_ZERO" in error and "\tat " not in error
    assert (project.rows("transform.t"), project.data_files()) == ([(0,), (1,)], before)
    assert not list((project.root / "warehouse/_seeknal/scratch").rglob("*.parquet"))


@pytest.mark.parametrize("small_bytes", [spark_tables.SMALL_TABLE_BYTES, 0])
def test_the_same_data_again_rebuilds_no_child(project, spark, monkeypatch, small_bytes):
    monkeypatch.setattr(spark_tables, "SMALL_TABLE_BYTES", small_bytes)
    sql = "SELECT id, map('k', array(id)) AS m, double('0.0') AS z FROM range(0, 4, 1, 1)"
    project.transform("t", sql, **ON_SPARK)
    project.transform("child", "SELECT * FROM input_0", "transform.t")
    project.run()
    project.transform("t", sql.replace("1, 1)", "1, 2)"), **ON_SPARK)
    assert project.run().built == {"transform.t"}
    project.transform("t", sql.replace("0.0", "-0.0"), **ON_SPARK)
    assert project.run().built == {"transform.t", "transform.child"}
    project.transform("t", sql.replace("0.0", "-0.0") + " ORDER BY id DESC", **ON_SPARK)
    project.run()
    assert project.rows("SELECT id FROM transform.child") == [(3,), (2,), (1,), (0,)]
