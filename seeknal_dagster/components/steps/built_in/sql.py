"""The step that runs the user's own query."""

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.built_in.placeholders import uses_of_first_input, with_inputs
from seeknal_dagster.components.steps.options import Expression
from seeknal_dagster.components.steps.table import working_name
from seeknal_dagster.dialects.translate import translate_query
from seeknal_dagster.sqltext import statements


@register_step("sql")
class CustomSql(Step):
    """Run a query.

    `{input}`, or `{input0}`, is the rows that reach this step. `{input1}` is the node's second
    input, `{input2}` its third, and so on.
    """

    shorthand = "query"
    example = """
    - sql: |
        SELECT o.id, r.name AS region
        FROM {input} AS o JOIN {input1} AS r ON o.region_id = r.region_id
    """

    query: Expression
    """One query, in the node's dialect."""

    def compile(self, table: Table) -> str:
        session, dialect = table.session, table.context.dialect
        found = statements(self.query, dialect)
        if len(found) != 1:
            raise StepError(f"Give one query. This has {len(found)} statements.")
        [query] = found
        views = list(table.context.inputs.values()) or [""]
        if uses := uses_of_first_input(query, dialect):
            views[0] = working_name("input")
            rows = table.pinned() if uses > 1 else table
            session.execute(f"CREATE TEMPORARY VIEW {views[0]} AS {rows.query}")
        query = with_inputs(query, dialect, views)
        query = translate_query(query, dialect=dialect, session=session)
        # Describing a bare statement could run it. As a subquery, only a query is accepted.
        session.columns(f"SELECT * FROM (\n{query}\n)")
        return query
