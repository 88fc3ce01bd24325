"""SCD type 2 on a table of ten columns. Each later load has 1% changed, 0.5% new and 0.5% gone."""

from statistics import mean

import duckdb

from benchmarks.contestants import query_file, write_dbt_project, write_sqlmesh_project
from benchmarks.peers import OURS, peer
from benchmarks.timing import Cost, Row, Sizes, Tally, fresh_folder, require_equal, run, write
from seeknal_dagster import SeeknalResource

COLUMNS = "id, name, email, tier, city, score, balance, joined_on, is_active, visits"


def write_load(path, rows, day, dated=False, **options):
    """A dated load says of every row that it was seen on that day."""
    seen_on = f", DATE '2030-01-01' + {day} AS seen_on" if dated else ""
    duckdb.sql(
        f"""SELECT i AS id, 'customer ' || i AS name, 'c' || i || '@shop.example' AS email,
            'tier ' || (i + if(i % 100 = {day} % 100 AND {day} > 0, 1, 0)) % 4 AS tier,
            'city ' || i % 977 AS city, (hash(i) % 1000)::BIGINT AS score,
            (hash(i, 1) % 100000) / 100 AS balance, DATE '2020-01-01' + (i % 2000)::INT AS joined_on,
            i % 3 = 0 AS is_active, i % 50 AS visits{seen_on}
        FROM range({day * rows // 200}, {rows + day * rows // 200}) t(i)"""
    ).to_parquet(str(path), **options)


class Ours:
    counts = "SELECT count(*), count(end_date) FROM transform.history"

    def __init__(self, data, settings="", options=""):
        self.folder = fresh_folder("projects", "scd")
        write(self.folder / "seeknal.yml", settings)
        write(
            self.folder / "seeknal/nodes.yml",
            f"""
            {{kind: source, name: customers, source: parquet, table: {data}}}
            ---
            kind: transform
            name: history
            inputs: [{{ref: source.customers}}]
            steps: [{{scd: {{type: 2, keys: [id], deletes: close{options}}}}}]
            """,
        )

    def load(self, day):
        return run(self.folder, OURS / "seeknal-dagster", "run")

    def checksum(self):
        with SeeknalResource(self.folder).get_connection() as connection:
            return connection.sql(self.counts).fetchall()


class DbtSnapshot:
    title = "dbt snapshot"

    def __init__(self, data):
        write_dbt_project(folder := fresh_folder("projects", "scd-dbt"))
        self.folder = folder
        write(
            folder / "snapshots/history.sql",
            "{% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all',"
            f" hard_deletes='invalidate') }}}} SELECT * FROM '{data}' {{% endsnapshot %}}",
        )

    def load(self, day):
        return run(self.folder, peer("dbt") / "dbt", "snapshot")

    def checksum(self):
        return query_file(self.folder, "SELECT count(*), count(dbt_valid_to) FROM history")


class SqlMeshScd:
    title = "SQLMesh"

    def __init__(self, data):
        write_sqlmesh_project(folder := fresh_folder("projects", "scd-sqlmesh"))
        self.folder = folder
        types = duckdb.sql(f"SELECT column_name || '::' || column_type FROM (DESCRIBE '{data}')")
        write(
            folder / "models/history.sql",
            "MODEL (name bench.history, start '2026-01-01', kind SCD_TYPE_2_BY_COLUMN"
            " (unique_key id, columns *, invalidate_hard_deletes true));\n"
            f"SELECT {', '.join(cast for (cast,) in types.fetchall())} FROM read_parquet('{data}')",
        )

    def load(self, day):
        when = f"2026-01-0{day + 2}"
        command = (
            ["run", "--end", when] if day else ["plan", "--auto-apply", "--execution-time", when]
        )
        return run(self.folder, peer("sqlmesh") / "sqlmesh", *command)

    def checksum(self):
        return query_file(self.folder, "SELECT count(*), count(valid_to) FROM bench.history")


class Dlt:
    title = "dlt"

    def __init__(self, data):
        self.folder = fresh_folder("projects", "scd-dlt")
        write(
            self.folder / "load.py",
            f"""
            import dlt, pyarrow, duckdb

            @dlt.resource(
                write_disposition={{"disposition": "merge", "strategy": "scd2", "row_version_column_name": "row_hash"}}
            )
            def history():
                rows = duckdb.sql("SELECT *, md5(concat_ws('|', {COLUMNS})) AS row_hash FROM '{data}'")
                yield from rows.to_arrow_reader(1_000_000)

            destination = dlt.destinations.duckdb("data.duckdb")
            dlt.pipeline("bench", "state", destination=destination, dataset_name="bench").run(history)
            """,
        )

    def load(self, day):
        return run(self.folder, peer("dlt") / "python", "load.py")

    def checksum(self):
        return query_file(self.folder, "SELECT count(*), count(_dlt_valid_to) FROM bench.history")


def against_peers(repeats, rows=5_000_000):
    data, tally = fresh_folder("data") / "customers.parquet", Tally()
    peers = [DbtSnapshot, SqlMeshScd, Dlt]
    # The identical load is written with other bytes, so that nobody can skip it unread.
    loads = {"first": (0, {}), "changed": (1, {}), "identical": (1, {"row_group_size": 100_000})}
    for _ in range(repeats):
        write_load(data, rows, 0)
        contestants = {kind: kind(data) for kind in (Ours, *peers)}
        for number, (name, (day, options)) in enumerate(loads.items()):
            if number:
                write_load(data, rows, day, **options)
            for kind, contestant in contestants.items():
                tally.add((kind, name), contestant.load(number))
            require_equal({kind: each.checksum() for kind, each in contestants.items()})
    for name in loads:
        fastest = min(peers, key=lambda kind, name=name: tally[kind, name].seconds)
        work = f"SCD 2, 5 million rows, {name} load"
        yield Row(work, f"{fastest.title}, the fastest", tally[Ours, name], tally[fastest, name], 3)


def growth(repeats):
    data = fresh_folder("data") / "customers.parquet"
    changed = {}
    for rows in (5_000_000, 50_000_000):
        ours = Ours(data, "duckdb: {memory_limit: 4GB}")
        for day in (0, 1):
            write_load(data, rows, day)
            changed[rows] = ours.load(day)
    yield Sizes("SCD 2 in 4 GB, changed load, 5 and 50 million rows", *changed.values())


def daily_loads(repeats):
    """Each of these runs once."""
    data = fresh_folder("data") / "customers.parquet"
    for name, options, rows in [("", "", 500_000), (", dated", ", effective: seen_on", 100_000)]:
        ours, costs = Ours(data, options=options), []
        for day in range(100):
            write_load(data, rows, day, dated=bool(options))
            costs.append(ours.load(day))
        # One load in several folds the patch in, so a single one would say little.
        late, early = (Cost(*map(mean, zip(*c, strict=True))) for c in (costs[90:], costs[1:11]))
        work = f"SCD 2{name}, {rows:,} rows"
        yield Row(f"{work}, load 100", "load 2", costs[99], costs[1], 1 / 1.5)
        yield Row(f"{work}, loads 91 to 100", "loads 2 to 11", late, early, 1 / 1.5)
