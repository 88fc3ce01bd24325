"""TPC-H at scale 1: the 22 queries as transforms, beside bare DuckDB on the same files."""

import json
import re
import shutil
from pathlib import Path

from benchmarks.peers import OURS, peer
from benchmarks.timing import Row, Tally, fresh_folder, require_equal, run, write
from seeknal_dagster import SeeknalResource
from seeknal_dagster.sqltext import statements

QUERIES = statements(Path(__file__).with_suffix(".sql").read_text())


def tpch(repeats):
    folder, tally = fresh_folder("projects", "tpch"), Tally()
    run(folder, peer("tpch") / "tpchgen-cli", "parquet", "-s", "1", "--output-dir", "data")
    nodes, bare = [], ["CREATE SCHEMA source"]
    for name in (path.stem for path in (folder / "data").iterdir()):
        nodes.append(
            {"kind": "source", "name": name, "source": "parquet", "table": f"data/{name}.parquet"}
        )
        bare.append(f"CREATE VIEW source.{name} AS FROM 'data/{name}.parquet'")
    for number, sql in enumerate(QUERIES):
        inputs = sorted(set(re.findall(r"source\.\w+", sql)))
        nodes.append(
            {"kind": "transform", "name": f"q{number}", "inputs": inputs, "transform": sql}
        )
        bare.append(f"COPY ({sql}) TO 'q{number}.parquet'")
    write(folder / "seeknal/nodes.yml", "\n---\n".join(map(json.dumps, nodes)))
    write(folder / "bare.py", f"import duckdb\nfor sql in {bare!r}:\n    duckdb.execute(sql)")

    commands = {
        "first build": (OURS / "seeknal-dagster", "run"),
        "theirs": (OURS / "python", "bare.py"),
        "full rebuild": (OURS / "seeknal-dagster", "run", "--full"),
    }
    for round in range(repeats + 1):
        for built in ("warehouse", "target"):
            shutil.rmtree(folder / built, ignore_errors=True)
        for name, command in commands.items():
            cost = run(folder, *command)
            if round:
                tally.add(name, cost)
    with SeeknalResource(folder).get_connection() as connection:
        for number in range(len(QUERIES)):
            tables = f"transform.q{number}", f"'{folder}/q{number}.parquet'"
            require_equal({t: connection.sql(f"FROM {t} ORDER BY ALL").fetchall() for t in tables})
    for name in ("first build", "full rebuild"):
        yield Row(f"TPC-H, scale 1, {name}", "bare DuckDB", tally[name], tally["theirs"], 1 / 1.25)
