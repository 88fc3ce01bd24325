"""Building a node on the engine that was asked for, or on DuckDB when Spark cannot run it."""

import re
from dataclasses import replace

from seeknal_dagster.errors import BuildError, NotOnSpark
from seeknal_dagster.kinds.context import BuildContext
from seeknal_dagster.kinds.spec import NodeSpec, Output

# It matches too much rather than too little: a false match costs only time.
_BY_POSITION = re.compile(
    r"\b(limit|offset|fetch|first|last|any_value|arbitrary|collect_list|list|\w*agg|group_concat)\b"
    r"|\bover\s*(?!\s|\([^()]*\border\b)|\bdistinct\s+on\b|monotonic",
    re.IGNORECASE,
)


def build_on_engine(spec: NodeSpec, context: BuildContext) -> Output:
    """Only a node that names Spark itself fails for what Spark cannot do."""
    if spec.engine_in(context.project) == "duckdb":
        return spec.build(context)
    reason = spec.why_not_spark
    if reason is None:
        try:
            context.use_engine("spark")
            context.reads_in_order = _reads_in_order(spec)
            return _saying(spec.build(context), {"engine": "spark"})
        except NotOnSpark as refusal:
            if spec.engine == "spark":
                message = f"The node has `engine: spark`, and cannot run there. {refusal}"
                raise BuildError(message, sql=refusal.sql) from None
            context.has_fallen_back = True
            reason = context.redact(str(refusal)).partition(". ")[0].removesuffix(".") + "."
    context.use_engine("duckdb")
    context.sql = None
    context.log.info(f"{context.node.id} runs on DuckDB. {reason}")
    return _saying(spec.build(context), {"engine": "duckdb", "not on Spark because": reason})


def _reads_in_order(spec: NodeSpec) -> bool:
    query = spec.plain_query
    return spec.has_row_order or query is None or _BY_POSITION.search(query) is not None


def _saying(output: Output, metrics: dict[str, str]) -> Output:
    return replace(output, metrics={**output.metrics, **metrics})
