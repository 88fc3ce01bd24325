"""The text of a node's standalone script."""

import re
from contextlib import ExitStack, chdir
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from seeknal_dagster.compiling.tracing import Trace, TracingContext
from seeknal_dagster.components.steps.built_in.udf.step import Udf
from seeknal_dagster.connectors.files import FILE_SOURCES
from seeknal_dagster.dialects.to_duckdb.semantics.python_functions import PREFIX
from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.engines.spark import config as spark_config
from seeknal_dagster.errors import BuildError, UsageError
from seeknal_dagster.execution.runner import Runner
from seeknal_dagster.execution.runs import open_trial
from seeknal_dagster.execution.scheduler import run_graph
from seeknal_dagster.kinds.table import TableSpec
from seeknal_dagster.planning.selection import Scope
from seeknal_dagster.planning.tasks import BoundProject, Task, bind
from seeknal_dagster.project.secrets import is_secret_name, secrets_in, without_secrets
from seeknal_dagster.sqltext import scan

_KINDS = ("transform", "feature_group", "aggregation", "second_order_aggregation", "source")
_OUTSIDE_QUOTES = "It needs {} outside a quoted SQL literal, and a script holds no such value."
_VARIABLE = re.compile(r"__env_(\w+?)_vne__")


class Script(NamedTuple):
    text: str
    warnings: list[str]


def compile_node(bound: BoundProject, node_id: str, engine: Dialect, environment: str) -> Script:
    task = _without_variables(bound, node_id)
    spec = _compilable(task, engine)
    with open_trial(bound, environment) as runner, ExitStack() as resources:
        _try_unbuilt_inputs(runner, task)
        context = TracingContext.of(runner.context_for(task, resources))
        context.use_engine(engine)
        try:
            with chdir(bound.project.root):
                output = spec.model_copy(update={"audits": ()}).build(context)
        except BuildError as error:
            if mark := _VARIABLE.search(str(error)):
                raise UsageError(_cannot(task, _OUTSIDE_QUOTES.format(mark[0]))) from None
            raise BuildError(_cannot(task, bound.redactor.error(str(error)))) from None
        if not output.tables:
            raise BuildError(_cannot(task, "Its rows fail a check."))
        trace, drafts = context.trace, runner.warehouse.drafts

    queries = [*(statement.sql for statement in trace.statements), *trace.outputs]
    _check_standalone(task, queries, engine, str(drafts))
    unbuilt = [id for id, each in trace.inputs.items() if each.files[0].parent == drafts]
    trace.inputs |= {id: trace.inputs[id]._replace(files=[]) for id in unbuilt}
    warnings = [f"{id} has not been built, so the script needs --input for it." for id in unbuilt]
    if trace.looked_at_data and task.node.kind != "source":
        warnings.append("What the steps looked up in today's data is written into the SQL.")
    variables = sorted({name for sql in queries for name in _VARIABLE.findall(sql)})
    text = _render(bound, task, engine, trace, list(output.tables), variables, warnings)
    return Script(text, warnings)


def _without_variables(bound: BoundProject, node_id: str) -> Task:
    """The node with a mark in place of each environment value, which so never reaches its SQL."""
    marks = {name: f"__env_{name}_vne__" for name in bound.project.variables}
    parts = bind(replace(bound.project, variables=marks), bound.run).parts(node_id)
    if len(parts) != 1:
        raise UsageError(f"Choose one partition of {node_id} with --start-date and --end-date.")
    return parts[0]


def _compilable(task: Task, engine: Dialect) -> TableSpec:
    spec, node = task.spec, task.node
    if task.faults:
        reason = _OUTSIDE_QUOTES.format("an environment value")
    elif not isinstance(spec, TableSpec) or node.form != "yaml" or node.kind not in _KINDS:
        reason = "Only a YAML node that is made of SQL and steps has a script."
    elif spec.keeps_history:
        reason = "It keeps history, which needs the warehouse's state."
    elif any(
        step.python_modules() or (isinstance(step, Udf) and step.function) for step in spec.steps
    ):
        reason = "A step runs the project's own code."
    elif any(secrets_in(node.config)) or any(map(is_secret_name, task.resolver.used_parameters)):
        reason = "It holds a password or key."
    elif node.kind == "source" and (
        engine == "spark" or getattr(spec, "source", "") not in FILE_SOURCES
    ):
        reason = "Of the sources, only a file has a script, and only for DuckDB."
    else:
        return spec
    raise UsageError(_cannot(task, reason))


def _cannot(task: Task, reason: str) -> str:
    return f"{task.node.id} cannot be compiled. " + _VARIABLE.sub(r"{{ env:\1 }}", reason)


def _try_unbuilt_inputs(runner: Runner, task: Task) -> None:
    """Only their columns are needed, and the trial's files are thrown away."""
    unbuilt = [id for id in task.node.upstream if not runner.state.visible_parts(id)]
    scope = Scope(frozenset(runner.bound.project.graph.with_ancestors(unbuilt)), frozenset())
    if unbuilt:
        runner.bound.check(scope.nodes)
        run_graph(runner, scope)


def _check_standalone(task: Task, queries: list[str], engine: Dialect, scratch: str) -> None:
    for sql in queries:
        if PREFIX in sql or scratch in sql:
            raise UsageError(_cannot(task, "It needs a function or a reader of seeknal-dagster."))
        for token in scan(sql, engine):
            is_plain_text = token.text[0] == "'" or token.kind == "comment"
            if not is_plain_text and (mark := _VARIABLE.search(token.text)):
                raise UsageError(_cannot(task, _OUTSIDE_QUOTES.format(mark[0])))
    for given in filter(_VARIABLE.fullmatch, task.resolver.secrets):
        if not any(given in sql for sql in queries):
            raise UsageError(_cannot(task, f"Its SQL depends on the value of {given}."))


def _render(
    bound: BoundProject,
    task: Task,
    engine: Dialect,
    trace: Trace,
    table_ids: list[str],
    variables: list[str],
    notes: list[str],
) -> str:
    settings = bound.project.settings
    own = spark_config.deciding_results(settings.spark)
    public = {key: value for key, value in own.items() if without_secrets(value) == value}
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"python": lambda value: _python(str(value)), "sql": _sql}
    return templates.get_template(f"{engine}.py.jinja").render(
        node_id=re.sub(r'["\\]', "_", task.node.id),
        notes=[re.sub(r'["\\]', "_", note) for note in notes],
        inputs=trace.inputs.values(),
        statements=trace.statements,
        outputs=dict(zip(table_ids, trace.outputs, strict=True)),
        variables=variables,
        timezone=settings.timezone,
        config={
            **spark_config.session_defaults(settings.timezone),
            **public,
            **spark_config.STORAGE,
        },
    )


def _python(text: str) -> str:
    literal = repr(text)
    return literal if '"' in text or "'" in text else f'"{literal[1:-1]}"'


def _sql(sql: str) -> str:
    """A Python expression for some SQL, with its lines left as they are."""
    if "\n" in sql and '"""' not in sql and sql.replace("\n", "").isprintable():
        literal = ("r" if "\\" in sql else "") + f'"""\n{sql}\n"""'
    else:
        literal = _python(sql)
    if _VARIABLE.search(sql):
        return "with_variables(" + _VARIABLE.sub(r"{{ env:\1 }}", literal) + ")"
    return literal
