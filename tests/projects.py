"""Writing a small project and driving it as a user does."""

import io
import json
import shutil
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import yaml

from seeknal_dagster.cli.app import main

CHECKOUT = Path(__file__).parents[1]


def not_json(word):
    raise AssertionError(f"{word} is not JSON.")


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out, parse_constant=not_json)

    @property
    def nodes(self):
        return self.json["nodes"]

    def with_status(self, status):
        return {id for id, node in self.nodes.items() if node["status"] == status}

    @property
    def built(self):
        return self.with_status("built")


def cli(*arguments, code=0):
    """Call the command line in this process, and check its exit status."""
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as exit:
            result = Result(exit.code or 0, out.getvalue(), err.getvalue())
    assert code is None or result.code == code, f"exit {result.code}\n{result.out}\n{result.err}"
    return result


@dataclass
class Project:
    root: Path

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else dedent(content).encode())
        return path

    def edit(self, name, old, new):
        text = (self.root / name).read_text()
        assert old in text
        (self.root / name).write_text(text.replace(old, new))

    def node(self, id, inputs=(), **keys):
        kind, name = id.split(".", 1)
        document = {"kind": kind, "name": name, **keys}
        if inputs:
            document["inputs"] = [{"ref": each} for each in inputs]
        text = yaml.safe_dump(document, sort_keys=False, allow_unicode=True)
        return self.write(f"seeknal/{id.replace('/', '_')}.yml", text.encode())

    def source(self, name, csv, **keys):
        self.write(f"data/{name}.csv", csv)
        return self.node(f"source.{name}", source="csv", table=f"data/{name}.csv", **keys)

    def transform(self, name, sql, *inputs, **keys):
        return self.node(f"transform.{name}", inputs, transform=sql, **keys)

    def rules(self, **values):
        entries = [{"id": id, "value": value} for id, value in values.items()]
        self.write("seeknal/common/rules.yml", yaml.safe_dump({"rules": entries}).encode())

    def cli(self, command, *arguments, code=0):
        return cli(command, *arguments, "--path", self.root, code=code)

    def run(self, *arguments, code=0):
        return self.cli("run", "--format", "json", *arguments, code=code)

    def plan(self, *arguments):
        nodes = self.cli("plan", "--format", "json", *arguments).nodes
        return {id: node["reasons"] for id, node in nodes.items()}

    def records(self, sql, *arguments):
        return self.cli("query", sql, "--format", "json", *arguments).json

    def rows(self, sql, *arguments):
        """The rows of a query, or of a table given by its id, with values as JSON has them."""
        query = sql if " " in sql else f"SELECT * FROM {sql}"
        return [tuple(record.values()) for record in self.records(query, *arguments)]

    def data_files(self):
        return sorted((self.root / "warehouse" / "_seeknal" / "data").iterdir())


def copy_example(folder):
    built = shutil.ignore_patterns("warehouse", "target", "exports", ".dagster")
    return Project(shutil.copytree(CHECKOUT / "example_project", folder / "roastery", ignore=built))
