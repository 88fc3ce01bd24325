"""The step that runs the user's own query."""

import re

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.options import Expression
from seeknal_dagster.components.steps.table import working_name
from seeknal_dagster.dialects.translate import translate_query
from seeknal_dagster.sqltext import code_tokens, statements

_PLACEHOLDER = re.compile(r"\{input(\d*)\}")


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
        places = [
            (match, int(match[1] or 0))
            for token in code_tokens(query, dialect)
            if (match := _PLACEHOLDER.match(query, token.start))
        ]
        views = list(table.context.inputs.values()) or [""]
        for match, number in places:
            if number >= len(views):
                raise StepError(f"{match[0]} needs {number + 1} inputs, and there are fewer.")
        if uses := sum(number == 0 for _, number in places):
            views[0] = working_name("input")
            rows = table.pinned() if uses > 1 else table
            session.execute(f"CREATE TEMPORARY VIEW {views[0]} AS {rows.query}")
        for match, number in reversed(places):
            query = query[: match.start()] + views[number] + query[match.end() :]
        query = translate_query(query, dialect=dialect, session=session)
        # Describing a bare statement could run it. As a subquery, only a query is accepted.
        session.columns(f"SELECT * FROM (\n{query}\n)")
        return query
