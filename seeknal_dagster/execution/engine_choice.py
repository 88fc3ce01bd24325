"""Building a node on the engine that was asked for, or on DuckDB when Spark cannot run it."""

from dataclasses import replace

from seeknal_dagster.errors import BuildError, NotOnSpark
from seeknal_dagster.kinds.context import BuildContext
from seeknal_dagster.kinds.spec import NodeSpec, Output


def build_on_engine(spec: NodeSpec, context: BuildContext) -> Output:
    """Only a node that names Spark itself fails for what Spark cannot do."""
    if spec.engine_in(context.project) == "duckdb":
        return spec.build(context)
    reason = spec.why_not_spark
    if reason is None:
        try:
            context.use_engine("spark")
            return _saying(spec.build(context), {"engine": "spark"})
        except NotOnSpark as refusal:
            if spec.engine == "spark":
                message = f"The node has `engine: spark`, and cannot run there. {refusal}"
                raise BuildError(message, sql=refusal.sql) from None
            reason = context.redact(str(refusal)).partition(". ")[0].removesuffix(".") + "."
    context.use_engine("duckdb")
    context.sql = None
    context.log.info(f"{context.node.id} runs on DuckDB. {reason}")
    return _saying(spec.build(context), {"engine": "duckdb", "not on Spark because": reason})


def _saying(output: Output, metrics: dict[str, str]) -> Output:
    return replace(output, metrics={**output.metrics, **metrics})
