"""`{input}`, `{input1}` and so on in a user's SQL. In a literal or a comment they are only text."""

import re
from collections.abc import Sequence

from seeknal_dagster.components.steps.scope import StepError
from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.sqltext import code_tokens

_PLACEHOLDER = re.compile(r"\{input(\d*)\}")


def _places(sql: str, dialect: Dialect) -> list[tuple[re.Match[str], int]]:
    matches = (_PLACEHOLDER.match(sql, token.start) for token in code_tokens(sql, dialect))
    return [(match, int(match[1] or 0)) for match in matches if match]


def uses_of_first_input(sql: str, dialect: Dialect) -> int:
    return sum(number == 0 for _, number in _places(sql, dialect))


def with_inputs(sql: str, dialect: Dialect, inputs: Sequence[str]) -> str:
    for match, number in reversed(_places(sql, dialect)):
        if number >= len(inputs):
            raise StepError(f"{match[0]} needs {number + 1} inputs, and there are fewer.")
        sql = sql[: match.start()] + inputs[number] + sql[match.end() :]
    return sql
