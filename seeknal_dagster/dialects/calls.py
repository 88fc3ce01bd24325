"""One entry of a `sequence` step: a function of the library, applied to a column."""

from collections.abc import Sequence
from typing import Any, Literal

from pydantic import ConfigDict, model_validator

from seeknal_dagster.dialects.translate import translate_expression
from seeknal_dagster.dialects.types import spark_literal
from seeknal_dagster.engines.session import Dialect, Session
from seeknal_dagster.models import StrictModel
from seeknal_dagster.results import Column


class FunctionCall(StrictModel):
    model_config = ConfigDict(extra="allow")

    function: str
    on_error: Literal["fail", "return_null", "use_default"] = "fail"
    default: Any = None

    @model_validator(mode="before")
    @classmethod
    def _from_bare_name(cls, entry: object) -> object:
        return {"function": entry} if isinstance(entry, str) else entry


def apply_call(
    call: FunctionCall,
    operand: str,
    *,
    dialect: Dialect,
    session: Session,
    columns: Sequence[Column],
) -> str:
    """The engine's SQL for the call on `operand`, the quoted name of one of `columns`."""
    name = next(c.name for c in columns if session.identifier(c.name) == operand)
    arguments = [f"`{name}`", *map(spark_literal, (call.model_extra or {}).values())]
    sql = f"{call.function}({', '.join(arguments)})"
    return translate_expression(sql, dialect="spark", session=session, columns=columns)
