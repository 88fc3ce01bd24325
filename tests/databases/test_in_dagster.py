"""Every database and lakehouse connector, in a Dagster run on each engine."""

import sqlite3
from contextlib import closing

import pandas as pd
import pytest

from tests.dagster_runs import executed, materializations, run_job
from tests.databases.support import write_profile
from tests.lakehouse.lakes import Lake

TABLE = "CREATE TABLE t AS SELECT 1 AS id UNION ALL SELECT 2"


@pytest.mark.parametrize("engine", ["duckdb", pytest.param("spark", marks=pytest.mark.spark)])
def test_each_source_is_read_and_each_target_written_once(project, pg, maria, engine, request):
    if engine == "spark":
        request.getfixturevalue("spark")
    write_profile(project, pg=pg.profile, maria=maria.profile)
    pg.execute(TABLE)
    maria.execute(TABLE)
    with closing(sqlite3.connect(project.root / "in.db")) as database:
        database.execute(TABLE)
    pd.DataFrame({"id": [1, 2], "note": ["a", "b"]}).to_excel(project.root / "in.xlsx", index=False)
    places = {
        "postgresql": ("t", {"connection": "pg"}),
        "mysql": ("t", {"connection": "maria"}),
        "starrocks": ("t", {"connection": "maria"}),
        "sqlite": ("t", {"path": "in.db"}),
        "excel": ("in.xlsx", {}),
    }
    for type, (table, params) in places.items():
        steps = [{"filter": "id = 2"}]
        project.node(f"source.{type}", source=type, table=table, params=params, steps=steps)

    lakes = [Lake(project, "delta"), Lake(project, "iceberg")]
    tables = {"postgresql": {"connection": "pg"}, "duckdb": {"path": "out.duckdb"}}
    targets = [lake.target(mode="append") for lake in lakes]
    targets += [{"type": type, "table": "shop.out", **place} for type, place in tables.items()]
    sql = " UNION ALL ".join(f"SELECT id::BIGINT AS id FROM source.{type}" for type in places)
    project.transform("out", sql, *(f"source.{type}" for type in places), materializations=targets)
    shown = materializations(run_job(project.root, engine=engine))["transform.out"]
    assert shown.get("engine", "duckdb") == engine
    assert "transform.out" not in executed(run_job(project.root, "seeknal_changed", engine=engine))
    assert [lake.commits() for lake in lakes] == [1, 1]

    for lake in lakes:
        lake.source(f"back_{lake.format}")
    for type, params in tables.items():
        project.node(f"source.back_{type}", source=type, table="shop.out", params=params)
    back = [f"source.back_{type}" for type in ("delta", "iceberg", *tables)]
    run_job(project.root, nodes=back, engine=engine)
    assert [project.rows(id) for id in back] == [[(2,)] * len(places)] * len(back)
