"""Running the leading steps of a source in its database."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime

from seeknal_dagster.components.steps import Step, StepContext, Table
from seeknal_dagster.components.steps.built_in.rows import Filter
from seeknal_dagster.components.steps.scope import Findings
from seeknal_dagster.components.steps.table import OrderKey, refuse_repeated, working_name
from seeknal_dagster.connectors.connector import Access
from seeknal_dagster.connectors.databases.database import Database, RemoteColumn
from seeknal_dagster.connectors.databases.flavours import UnavailableError
from seeknal_dagster.connectors.databases.pushdown.queries import Relation, StepTranslator
from seeknal_dagster.connectors.databases.pushdown.verdicts import Verdict
from seeknal_dagster.connectors.databases.source import RemoteSource
from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.reading.fetched import Fetch, Reading
from seeknal_dagster.kinds.reading.placement import ENGINE, Placement, in_engine, placement_metrics
from seeknal_dagster.results import Column
from seeknal_dagster.sqltext import quote_identifier

# These compile to a query over their input alone, and look at no data to do it.
_CANDIDATES = {
    *("filter", "select", "rename", "drop_columns", "derive", "cast", "case_when", "sequence"),
    *("sort", "limit", "deduplicate", "fill_na", "drop_na", "clean_nulls", "aggregate"),
}
_NO_CANDIDATE = "only the engine has this step"
_FOLLOWS = "it follows a step that runs in the engine"


class _Done(Step):
    """Stands in for a step that the database ran, so that later steps keep their numbers."""

    original: str
    order: tuple[OrderKey, ...] = ()
    warnings: tuple[str, ...] = ()

    @property
    def step_name(self) -> str:  # type: ignore[override]
        return self.original

    def compile(self, table: Table) -> Table:
        table.findings.warnings.extend(self.warnings)
        return replace(table, order=self.order, stable=True)


@dataclass
class Split:
    """A source's steps, divided between its database and the engine."""

    query: str
    columns: list[RemoteColumn]
    pushed: Relation | None = None
    """What the database gives in place of `query`."""
    done: list[_Done] = field(default_factory=list)
    order: tuple[OrderKey, ...] = ()
    """How those steps sorted the rows, by working columns that are fetched with them."""
    placements: list[Placement] = field(default_factory=list)


def split_steps(
    source: RemoteSource,
    database: Database,
    steps: Sequence[Step],
    access: Access,
    dialect: Dialect,
) -> Split:
    query = source.rows_query(database)
    split = Split(query, database.columns(query))
    obstacle = database.pushdown_obstacle()
    if source.query and (unsized := [column.name for column in split.columns if column.sizing]):
        obstacle = f"the query's column '{unsized[0]}' has no known type until it is read"
    if obstacle or steps[0].step_name not in _CANDIDATES:
        split.placements = [in_engine(steps[0], obstacle or _NO_CANDIDATE)]
    else:
        split.columns = database.sized(query, split.columns)
        context = StepContext(access.session, dialect, {}, "", "", datetime.now(UTC), "")
        _place_steps(split, steps, database, context)
    rest = steps[len(split.placements) :]
    split.placements += [in_engine(step, obstacle or _FOLLOWS) for step in rest]
    return split


def _place_steps(
    split: Split, steps: Sequence[Step], database: Database, context: StepContext
) -> None:
    """Steps after the first that stays behind are judged too, as far as their input is known."""
    session, name = context.session, database.flavour.name
    columns = tuple(Column(column.name, column.type) for column in split.columns)
    relation = Relation(f"SELECT * FROM {database.plain(split.query, split.columns)}", columns)
    order: tuple[OrderKey, ...] = ()
    for step in steps:
        is_leading = len(split.done) == len(split.placements)
        if step.step_name not in _CANDIDATES:
            split.placements.append(in_engine(step, _NO_CANDIDATE))
            return
        translator = StepTranslator(session, database.flavour, relation, working_name("input"))
        try:
            output = _compiled(step, translator, order, context)
        except BuildError:  # The engine will meet the same fault, and say where it is.
            split.placements.append(in_engine(step, "it cannot be applied to these columns"))
            return
        try:
            relation = translator.whole(output.rows)
        except UnavailableError as error:
            relation, reason = Relation("", session.columns(output.rows)), str(error)
            if is_leading and _is_plain_filter(step) and (less := translator.narrowed(output.rows)):
                split.pushed = less
                reason += f"; {name} applies the other conditions first"
            placement = in_engine(step, reason)
        else:
            verdict = _verdict(translator)
            if is_leading:
                split.pushed = relation
                warnings = tuple(output.findings.warnings)
                split.done.append(_Done(original=step.step_name, warnings=warnings))
                split.order = output.order
            else:
                verdict = replace(verdict, reason=_FOLLOWS)
            placement = Placement(step.step_name, name if is_leading else ENGINE, verdict)
        split.placements.append(replace(placement, functions=translator.functions))
        order = output.order


def _compiled(
    step: Step, translator: StepTranslator, order: tuple[OrderKey, ...], context: StepContext
) -> Table:
    """The step over an empty table that has its input's columns."""
    listed = ", ".join(f"{quote_identifier(n)} {type}" for n, type in translator.input.columns)
    context.session.execute(f"CREATE TEMP TABLE {translator.input_name} ({listed})")
    table = Table(f"SELECT * FROM {translator.input_name}", context, Findings(), order, stable=True)
    output = step.compile(table)
    output = table.then(output) if isinstance(output, str) else output
    refuse_repeated(output.names)
    return output


def _is_plain_filter(step: Step) -> bool:
    return isinstance(step, Filter) and not (step.qualify or step.lateral_view)


def _verdict(translator: StepTranslator) -> Verdict:
    respelled = [name for name, use in translator.functions.items() if use.status != "available"]
    if respelled:
        return Verdict("alternative syntax", f"written in another way: {', '.join(respelled)}")
    return Verdict.of("", translator.respellings)


def fetch_with_pushdown(source: RemoteSource, steps: Sequence[Step], dialect: Dialect) -> Fetch:
    # Only the names of the other steps matter, and an executor could not import a plugin's class.
    known = [s if s.step_name in _CANDIDATES else _Done(original=s.step_name) for s in steps]
    return lambda access: _read(source, known, access, dialect)


def _read(source: RemoteSource, steps: Sequence[Step], access: Access, dialect: Dialect) -> Reading:
    with source.connect(access.project) as database:
        split = split_steps(source, database, steps, access, dialect)
        metrics = placement_metrics(split.placements)
        if split.pushed is None:
            return Reading(database.fetch(access, split.query, split.columns), metrics=metrics)
        remote_sql, wanted = split.pushed
        described = zip(database.describe(remote_sql), wanted, strict=True)
        columns = [replace(found, type=type, sizing=None) for found, (_, type) in described]
        rows = database.fetch(access, remote_sql, columns)
    names = ", ".join(quote_identifier(name) for name, _ in wanted)
    done = tuple(step.model_copy(update={"order": split.order}) for step in split.done)
    query = f"SELECT * FROM ({rows}) AS fetched({names})"
    return Reading(query, done=done, sql=remote_sql, metrics=metrics)
