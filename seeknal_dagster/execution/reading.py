"""Reading outside any run: built nodes with SQL, and databases through their connectors."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, chdir, closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from seeknal_dagster.components.features import Group, entity_table
from seeknal_dagster.engines.duckdb import DuckDBEngine, DuckDBSession, connect
from seeknal_dagster.errors import BuildError
from seeknal_dagster.project.settings import Settings
from seeknal_dagster.sqltext import code_tokens
from seeknal_dagster.warehouse.records import Build
from seeknal_dagster.warehouse.state import State
from seeknal_dagster.warehouse.tables import scan
from seeknal_dagster.warehouse.warehouse import Warehouse

if TYPE_CHECKING:
    from seeknal_dagster.connectors.connector import Access
    from seeknal_dagster.planning.tasks import BoundProject

_ASKS_FOR_THE_CATALOG = {"show", "information_schema", "duckdb_views", "duckdb_columns"}


@contextmanager
def open_reader(
    settings: Settings, warehouse: Warehouse, state: State, *, only_for: str | None = None
) -> Iterator[DuckDBSession]:
    """A session in which each built table and entity is a view, as it was at one moment.

    With `only_for`, tables that this SQL does not mention are left out, which is quicker.
    """
    builds = [build for build in state.visible_builds().values() if warehouse.has_files(build)]
    queries = {id: scan(warehouse, t) for build in builds for id, t in build.tables.items()}
    queries |= _entity_queries(builds, queries)
    words = {token.content.lower() for token in code_tokens(only_for or "")}
    wants_all = only_for is None or words & _ASKS_FOR_THE_CATALOG
    engine = DuckDBEngine(settings.timezone, settings.duckdb, warehouse.scratch_folder)
    with closing(engine), engine.session(private=True) as session:
        for table_id, query in queries.items():
            if wants_all or table_id.lower().partition(".")[2] in words:
                session.create_node_view(table_id, query)
        yield session


def _entity_queries(builds: Iterable[Build], queries: Mapping[str, str]) -> dict[str, str]:
    groups: dict[str, list[Group]] = {}
    for build in builds:
        if build.table and (entity := build.attributes.get("entity")):
            name, query = build.node_id.partition(".")[2], queries[build.node_id]
            columns = [column.name for column in build.table.columns]
            group = Group.stored(name, query, columns, build.attributes)
            groups.setdefault(entity.lower(), []).append(group)
    return {f"entity.{entity}": entity_table(members) for entity, members in groups.items()}


@contextmanager
def open_access(bound: BoundProject) -> Iterator[Access]:
    """Access for a connector outside any run, with no secret in its errors."""
    from seeknal_dagster.connectors.connector import Access

    with chdir(bound.project.root), ExitStack() as stack:
        session = DuckDBSession(stack.enter_context(connect(bound.project.settings.timezone)))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        try:
            yield Access(session, bound.project, scratch, stack)
        except BuildError as error:
            raise BuildError(bound.redactor.error(str(error))) from None
