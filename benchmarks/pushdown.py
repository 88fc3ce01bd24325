"""A filter that keeps one in a thousand PostgreSQL rows, with pushdown on and off.

No index serves it. Each time is a whole `run` on a new warehouse.
"""

import shutil

from benchmarks.peers import OURS
from benchmarks.timing import Cost, Row, Tally, fresh_folder, require_equal, run
from seeknal_dagster.warehouse.state import State
from seeknal_dagster.warehouse.warehouse import open_warehouse
from tests.databases.servers import postgresql
from tests.databases.support import connect_to, read_table
from tests.projects import Project

ORDERS = """
    CREATE TABLE orders AS SELECT n AS id, n % 1000 AS store, 'customer ' || n % 50021 AS customer,
        CAST(n % 99991 / 100.0 AS numeric(12,2)) AS amount,
        (ARRAY['paid', 'open', 'void'])[n % 3 + 1] AS status,
        TIMESTAMP '2024-01-01' + n * INTERVAL '1 second' AS placed_at
    FROM generate_series(1, {rows}) AS n
"""


def build_seconds(project):
    """What the node's metadata shows: importing its driver, connecting, reading and storing."""
    with open_warehouse(project.root / "warehouse") as warehouse:
        return State(warehouse.database).visible_build("source.t").seconds


def pushdown(repeats, rows=5_000_000):
    tally, steps = Tally(), [{"filter": "store = 7"}]
    projects = {
        is_on: Project(fresh_folder("projects", f"pushdown-{is_on}")) for is_on in (True, False)
    }
    with postgresql() as server:
        server.execute(ORDERS.format(rows=rows), "VACUUM ANALYZE orders")
        for is_on, project in projects.items():
            connect_to(project, server)
            read_table(project, table="orders", steps=steps, pushdown=is_on)
        for round in range(repeats + 1):
            for is_on, project in projects.items():
                shutil.rmtree(project.root / "warehouse", ignore_errors=True)
                cost = run(project.root, OURS / "seeknal-dagster", "run")
                if round:
                    tally.add((is_on, "whole process"), cost)
                    tally.add((is_on, "the node"), Cost(build_seconds(project)))
    require_equal(
        {is_on: each.rows("FROM source.t ORDER BY id") for is_on, each in projects.items()}
    )
    for part in ("the node", "whole process"):
        work = f"Pushdown, 5 million PostgreSQL rows, {part}"
        yield Row(work, "no pushdown", tally[True, part], tally[False, part], 5)
