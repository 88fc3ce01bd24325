"""The step that keeps a random share of the rows."""

import math
from dataclasses import replace
from secrets import randbelow
from typing import Self

from pydantic import Field, model_validator

from seeknal_dagster.components.steps import Step, Table, register_step
from seeknal_dagster.components.steps.table import working_name

_SEEDS = 2**31


@register_step("sample")
class Sample(Step):
    """Keep each row by chance. A seed repeats the choice on one engine, but not across the two."""

    shorthand = "fraction"
    example = """
    - sample: {fraction: 0.5, seed: 7}
    """

    fraction: float = Field(ge=0, le=100)
    """Each row's chance, or with replacement how often it is drawn on average."""
    seed: int | None = Field(None, ge=0, lt=_SEEDS)
    """By default, each build draws anew."""
    with_replacement: bool = False
    """Whether a row can be drawn more than once."""

    @model_validator(mode="after")
    def _is_a_chance(self) -> Self:
        if self.fraction > 1 and not self.with_replacement:
            raise ValueError("`fraction` is at most 1 without replacement: 0.1 keeps a tenth")
        return self

    def compile(self, table: Table) -> Table:
        seed = randbelow(_SEEDS) if self.seed is None else self.seed
        if self.with_replacement:
            return replace(self._drawn(table, seed), stable=False)
        percent = f"{self.fraction * 100:.12f} PERCENT"
        if table.on_spark:
            clause = f"TABLESAMPLE ({percent}) REPEATABLE ({seed})"
        else:
            clause = f"USING SAMPLE {percent} (bernoulli{f', {seed}' * (self.seed is not None)})"
        return replace(table, rows=f"SELECT * FROM {table.unordered} {clause}", stable=False)

    def _drawn(self, table: Table, seed: int) -> Table:
        """Repeat each row a Poisson-distributed number of times, as Spark's sampler does."""
        chance, names = working_name("chance"), [*map(table.quote, table.names)]
        uniform = f"hash(hash(row_number() OVER (), {seed})) / {2.0**64}"
        draw = f"rand({seed})" if table.on_spark else uniform
        source = f"(SELECT *, {draw} AS {chance} FROM {table.unordered})"
        steps = _poisson_steps(self.fraction)
        cases = " ".join(f"WHEN {chance} < {step:.15e} THEN {n}" for n, step in enumerate(steps))
        copies = f"CASE {cases} ELSE {len(steps)} END"
        if table.on_spark:
            return table.select(
                names,
                f"{source} LATERAL VIEW explode(array_repeat(0, {copies})) t AS {chance}_copy",
            )
        return table.select(names, f"(SELECT *, unnest(range({copies})) FROM {source})")


def _poisson_steps(mean: float) -> list[float]:
    """The chance of at most 0, 1, 2 ... copies, until next to nothing is left."""
    term = math.exp(-mean)
    steps = [term]
    while steps[-1] < 1 - 1e-12:
        term *= mean / len(steps)
        steps.append(steps[-1] + term)
    return steps
