"""A project folder in which tests save files and read them as a source."""

from dataclasses import dataclass
from pathlib import Path

import pytest

from seeknal_dagster.connectors.files import FileOptions, locate, read
from seeknal_dagster.engines.duckdb import DuckDBSession
from seeknal_dagster.errors import BuildError


@dataclass
class Table:
    types: dict
    rows: list


@dataclass
class Folder:
    session: DuckDBSession
    root: Path
    scratch: Path

    @classmethod
    def under(cls, tmp_path, session):
        # Everything in this name means something to a glob, to SQL or to Hive.
        root = tmp_path / "k=1" / "o'hara [v*]"
        (root / "scratch").mkdir(parents=True)
        return cls(session, root, root / "scratch")

    def save(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def save_parquet(self, name, query):
        self.save(name, b"")
        target = self.session.string(str(self.root / name))
        self.session.execute(f"COPY ({query}) TO {target} (FORMAT parquet)")

    def query(self, source_type, table, **params):
        options = FileOptions.model_validate(params)
        files = locate(source_type, table, options, self.root)
        return read(self.session, files, options, root=self.root, scratch=self.scratch)

    def read(self, source_type, table, **params):
        query = self.query(source_type, table, **params)
        types = {column.name: column.type for column in self.session.columns(query)}
        return Table(types, self.session.rows(query))

    def load(self, source_type, content, **params):
        self.save(f"in.{source_type}", content)
        return self.read(source_type, f"in.{source_type}", **params)

    def last_row(self, source_type, content, **params):
        self.save(f"in.{source_type}", content)
        query = self.query(source_type, f"in.{source_type}", **params)
        return self.session.rows(f"{query} OFFSET {self.session.count(query) - 1}")[0]

    def refusal(self, source_type, content, **params):
        self.save(f"in.{source_type}", content)
        with pytest.raises(BuildError) as raised:
            self.query(source_type, f"in.{source_type}", **params)
        assert str(self.root) not in str(raised.value)
        return str(raised.value)
