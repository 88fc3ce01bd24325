"""Time a selective filter on a PostgreSQL table, with pushdown on and off.

    python benchmarks/pushdown.py [--rows 5000000] [--repeats 3]

It starts its own server. The filter keeps one row in a thousand, and no index serves it. Each time
is a whole `seeknal-dagster run` process on a new warehouse; the two sides take turns.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.databases.servers import postgresql
from tests.databases.support import connect_to, read_table
from tests.projects import Project

GOAL = 5
ORDERS = """
    CREATE TABLE orders AS SELECT n AS id, n % 1000 AS store, 'customer ' || n % 50021 AS customer,
        CAST(n % 99991 / 100.0 AS numeric(12,2)) AS amount,
        (ARRAY['paid', 'open', 'void'])[n % 3 + 1] AS status,
        TIMESTAMP '2024-01-01' + n * INTERVAL '1 second' AS placed_at
    FROM generate_series(1, {rows}) AS n
"""


def seconds_to_build(project: Project) -> float:
    shutil.rmtree(project.root / "warehouse", ignore_errors=True)
    # As after an installation, Python may keep its bytecode.
    cache = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(project.root.parent / "pyc")}
    started = time.perf_counter()
    command = [sys.executable, "-m", "seeknal_dagster", "run", "--path", str(project.root)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | cache)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with postgresql() as server, tempfile.TemporaryDirectory() as folder:
        server.execute(ORDERS.format(rows=arguments.rows), "VACUUM ANALYZE orders")
        projects = {side: Project(Path(folder, side)) for side in ("on", "off")}
        for side, project in projects.items():
            connect_to(project, server)
            read_table(
                project, table="orders", steps=[{"filter": "store = 7"}], pushdown=side == "on"
            )
            seconds_to_build(project)  # Warms the caches.
        turns = [list(map(seconds_to_build, projects.values())) for _ in range(arguments.repeats)]
        kept, expected = (each.rows("FROM source.t ORDER BY id") for each in projects.values())
    if kept != expected:
        sys.exit("The two sides gave different rows.")
    on, off = map(statistics.median, zip(*turns, strict=True))
    print(f"{len(kept):,} of {arguments.rows:,} rows: on {on:.2f} s, off {off:.2f} s")
    print(f"{off / on:.1f}x faster with pushdown (goal: {GOAL}x)")


if __name__ == "__main__":
    main()
