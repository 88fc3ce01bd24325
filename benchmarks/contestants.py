"""One generated graph, written and run the way each tool wants it."""

import shutil

import duckdb

from benchmarks.peers import OURS, peer
from benchmarks.timing import fresh_folder, run, write
from seeknal_dagster import SeeknalResource

_PYTHON_NODE = """\
# /// script
# dependencies = ["pandas", "pyarrow", "duckdb"]
# ///
from seeknal.pipeline import transform


@transform(name="{name}")
def {name}(ctx):
    one, other = ctx.ref("{left}"), ctx.ref("{right}")
    return ctx.duckdb.sql("{sql}").df()
"""


class Contestant:
    def __init__(self, graph, data):
        self.graph, self.data = graph, data
        self.folder = fresh_folder("projects", type(self).__name__)
        self.set_up()
        for name, parents in graph.transforms():
            self.write_transform(name, parents, edit=0)

    def edit(self, number):
        name = self.graph.edited
        self.write_transform(name, dict(self.graph.transforms())[name], number)

    def source_sql(self, name):
        return f"SELECT * FROM read_parquet('{self.data / name}.parquet')"


class SeeknalProject(Contestant):
    def set_up(self):
        for name in self.graph.sources:
            document = (
                f"kind: source\nname: {name}\nsource: parquet\ntable: {self.data / name}.parquet"
            )
            write(self.folder / f"seeknal/sources/{name}.yml", document)

    def write_transform(self, name, parents, edit):
        left, right = (f"{'source' if p.startswith('n0_') else 'transform'}.{p}" for p in parents)
        if name in self.graph.in_python:
            sql = self.graph.sql(name, "one", "other", edit)
            code = _PYTHON_NODE.format(name=name, left=left, right=right, sql=sql)
            write(self.folder / f"seeknal/pipelines/{name}.py", code)
        else:
            write(
                self.folder / f"seeknal/transforms/{name}.yml",
                f"kind: transform\nname: {name}\ninputs:\n  - ref: {left}\n  - ref: {right}\n"
                f"transform: {self.graph.sql(name, 'input_0', 'input_1', edit)}\n",
            )


class Seeknal(SeeknalProject):
    title = "seeknal run"

    def full(self):
        return run(self.folder, peer("seeknal") / "seeknal", "run", "--full")

    def changed(self):
        return run(self.folder, peer("seeknal") / "seeknal", "run")

    def checksum(self):
        files = self.folder / "target/intermediate"
        return duckdb.sql(
            self.graph.checksum_sql(f"'{files}/transform_{{}}.parquet'".format)
        ).fetchall()


class CommandLine(SeeknalProject):
    def full(self):
        return run(self.folder, OURS / "seeknal-dagster", "run", "--full")

    def changed(self):
        return run(self.folder, OURS / "seeknal-dagster", "run")

    def checksum(self):
        with SeeknalResource(self.folder).get_connection() as connection:
            return connection.sql(self.graph.checksum_sql("transform.{}".format)).fetchall()


class ThroughDagster:
    """Runs `launch.py` against an instance on disk, as a launched run does."""

    def launch(self, what):
        return run(self.folder, self.python, "launch.py", what, DAGSTER_HOME=self.folder)

    def full(self):
        return self.launch("all")

    def changed(self):
        return self.launch("changed")

    def load(self):
        return self.launch("load")


class OursInDagster(ThroughDagster, CommandLine):
    python = OURS / "python"

    def set_up(self):
        super().set_up()
        run(self.folder, OURS / "seeknal-dagster", "init")
        write(
            self.folder / "launch.py",
            """
            import sys
            import dagster as dg
            from seeknal_dagster import build_definitions, changed_assets

            defs = build_definitions(".")
            if sys.argv[1] == "load":
                dg.Definitions.validate_loadable(defs)
                sys.exit()
            keys = None
            if sys.argv[1] == "changed":
                keys = list(changed_assets(".").resolve(defs.resolve_asset_graph()))
            job = defs.resolve_job_def("seeknal_all")
            job.execute_in_process(instance=dg.DagsterInstance.get(), asset_selection=keys)
            """,
        )


class OursInStockDagster(OursInDagster):
    def set_up(self):
        super().set_up()
        write(self.folder / "dagster.yaml", "telemetry: {enabled: false}")


class Dbt(Contestant):
    title = "dbt-duckdb"

    def set_up(self):
        write_dbt_project(self.folder)
        for name in self.graph.sources:
            write(self.folder / f"models/{name}.sql", self.source_sql(name))

    def write_transform(self, name, parents, edit):
        references = (f"{{{{ ref('{parent}') }}}}" for parent in parents)
        write(self.folder / f"models/{name}.sql", self.graph.sql(name, *references, edit))

    def dbt(self, *arguments):
        return self.keeping_state(run(self.folder, peer("dbt") / "dbt", *arguments))

    def keeping_state(self, cost):
        (self.folder / "state").mkdir(exist_ok=True)
        shutil.copy(self.folder / "target/manifest.json", self.folder / "state")
        return cost

    def full(self):
        return self.dbt("run")

    def changed(self):
        return self.dbt("run", "--select", "state:modified+", "--state", "state")

    def checksum(self):
        return query_file(self.folder, self.graph.checksum_sql(str))


class DagsterDbt(ThroughDagster, Dbt):
    title = "dagster-dbt"

    @property
    def python(self):
        return peer("dbt") / "python"

    def launch(self, what):
        if not (self.folder / "target").exists():
            self.dbt("parse")
        return self.keeping_state(super().launch(what))

    def set_up(self):
        super().set_up()
        write(self.folder / "dagster.yaml", "telemetry: {enabled: false}")
        write(
            self.folder / "launch.py",
            """
            import json, subprocess, sys
            from pathlib import Path
            import dagster as dg
            from dagster_dbt import DbtCliResource, dbt_assets

            manifest = Path("target/manifest.json")
            if sys.argv[1] != "all":
                subprocess.run(["dbt", "parse"], check=True)

            @dbt_assets(manifest=manifest)
            def models(context: dg.AssetExecutionContext, dbt: DbtCliResource):
                yield from dbt.cli(["run"], context=context).stream()

            defs = dg.Definitions([models], resources={"dbt": DbtCliResource(".")})
            if sys.argv[1] == "load":
                dg.Definitions.validate_loadable(defs)
                sys.exit()
            keys = None
            if sys.argv[1] == "changed":
                old, new = (json.loads(Path(f, "manifest.json").read_text()) for f in ("state", "target"))
                edited = [n["name"] for id, n in new["nodes"].items() if n["checksum"] != old["nodes"][id]["checksum"]]
                keys = list(dg.AssetSelection.assets(*edited).downstream().resolve([models]))
            job = defs.resolve_implicit_global_asset_job_def()
            job.execute_in_process(instance=dg.DagsterInstance.get(), asset_selection=keys)
            """,
        )


class SqlMesh(Contestant):
    title = "SQLMesh"

    def set_up(self):
        write_sqlmesh_project(self.folder)
        for name in self.graph.sources:
            self.write_model(name, self.source_sql(name).replace("*", "id, amount, label, seen_on"))

    def write_transform(self, name, parents, edit):
        self.write_model(name, self.graph.sql(name, *(f"bench.{p}" for p in parents), edit))

    def write_model(self, name, sql):
        write(self.folder / f"models/{name}.sql", f"MODEL (name bench.{name}, kind FULL);\n{sql}")

    def full(self):
        (self.folder / "data.duckdb").unlink(missing_ok=True)
        return self.changed()

    def changed(self):
        return run(self.folder, peer("sqlmesh") / "sqlmesh", "plan", "--auto-apply", "--no-prompts")

    def checksum(self):
        return query_file(self.folder, self.graph.checksum_sql("bench.{}".format))


def write_dbt_project(folder):
    project = "name: bench\nprofile: bench\nmodels: {bench: {+materialized: table}}\n"
    write(folder / "dbt_project.yml", project + "flags: {send_anonymous_usage_stats: false}")
    output = f"{{type: duckdb, path: {folder / 'data.duckdb'}, threads: 2}}"
    write(folder / "profiles.yml", f"bench: {{target: only, outputs: {{only: {output}}}}}")


def write_sqlmesh_project(folder):
    write(
        folder / "config.yaml",
        """
        gateways: {local: {connection: {type: duckdb, database: data.duckdb}}}
        model_defaults: {dialect: duckdb}
        disable_anonymized_analytics: true
        """,
    )


def query_file(folder, sql):
    with duckdb.connect(folder / "data.duckdb", read_only=True) as connection:
        return connection.sql(sql).fetchall()
