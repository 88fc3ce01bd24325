"""A model: an estimator that is fitted to its first input, and stored as a pickle."""

import json
import pickle
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import BeforeValidator, Field

from seeknal_dagster.components.column_types import is_number, is_text
from seeknal_dagster.components.training import Algorithm, new_estimator, train
from seeknal_dagster.engines.parquet import cast_column
from seeknal_dagster.errors import BuildError
from seeknal_dagster.kinds.checks.row_checks import no_nulls
from seeknal_dagster.kinds.spec import NodeSpec, Output
from seeknal_dagster.kinds.sql.relation import Relation
from seeknal_dagster.models import Lowered, Section, Substituted
from seeknal_dagster.sqltext import quote_identifier
from seeknal_dagster.warehouse.tables import scan

if TYPE_CHECKING:
    from pandas import DataFrame

    from seeknal_dagster.kinds.context import BuildContext


def _typed(value: Any) -> Any:
    """`{{ }}` gives text, where an estimator wants a number or a boolean."""
    if isinstance(value, Substituted):
        with suppress(ValueError):
            return json.loads(value.lower())
    return str(value) if isinstance(value, str) else value


class Training(Section):
    algorithm: Annotated[Algorithm, Lowered]
    label_column: str
    """What to predict. Every other column of numbers, booleans or text is a feature."""
    label_source: str | None = None
    """Documentation: the label is read from the first input."""
    params: dict[str, Annotated[Any, BeforeValidator(_typed)]] = Field(default_factory=dict)
    """Passed to the estimator."""


class Model(NodeSpec):
    cosmetic = NodeSpec.cosmetic | {"output_columns"}

    output_columns: Any = None
    """Documentation: a model gives no table."""
    training: Training

    def build(self, context: BuildContext) -> Output:
        estimator = new_estimator(self.training.algorithm, self.training.params)
        rows = Relation.of_input(context)
        label = rows.column(self.training.label_column).name
        others = [column for column in rows.columns if column.name != label]
        numbers = [name for name, type in others if is_number(type) or type == "BOOLEAN"]
        texts = [name for name, type in others if is_text(type)]
        if left_out := [name for name, _ in others if name not in (*numbers, *texts)]:
            context.log.warning(
                f"{context.node.id} learns only from numbers, booleans and text, so it leaves out "
                f"{', '.join(left_out)}."
            )
        if not (numbers or texts):
            raise BuildError(f"{rows.label} has no numbers, booleans or text besides {label}.")

        frame = _training_rows(rows, label, numbers, texts)
        model, scores = train(estimator, frame, label, numbers, texts)
        file = context.new_file(".pkl")
        with context.warehouse.path(file).open("wb") as stored:
            pickle.dump(model, stored)
        metrics: dict[str, int | float | str] = {
            **scores,
            "training_rows": len(frame),
            "features": ", ".join([*numbers, *texts]),
        }
        return Output(artifacts={"model": file}, metrics=metrics)

    def labels(self) -> tuple[str, ...]:
        return ("xgboost" if self.training.algorithm.startswith("xgboost") else "scikitlearn",)


def _training_rows(rows: Relation, label: str, numbers: list[str], texts: list[str]) -> DataFrame:
    from seeknal_dagster.engines.duckdb import engine_errors

    if (unlabelled := no_nulls(rows, [label])).verdict == "fail":
        raise BuildError(f"{unlabelled.message} Filter them out: a model cannot learn from them.")
    types = dict.fromkeys(numbers, "DOUBLE") | dict.fromkeys(texts, "STRING")
    selected = [*(cast_column(*feature) for feature in types.items()), quote_identifier(label)]
    stored = scan(rows.context.warehouse, rows.context.input_table(rows.label))
    query = f"SELECT {', '.join(selected)} FROM ({stored})"
    with rows.context.engine.session() as session, engine_errors(query):
        frame = session.connection.execute(query).df()
    if frame.empty:
        raise BuildError(f"{rows.label} has no rows to learn from.")
    return frame
