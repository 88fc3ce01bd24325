"""Comparisons, arithmetic and mathematics."""

from seeknal_dagster.dialects.to_spark.functions.forms import Call, Form
from seeknal_dagster.dialects.to_spark.values import Value, fill
from seeknal_dagster.engines.datatypes import MAX_PRECISION, as_decimal

_SCALE_THAT_SPARK_KEEPS = 6
_MOST_DIGITS = 10


def _decimal_arithmetic(call: Call) -> str:
    left, right = (argument.narrow or argument for argument in call.arguments)
    first, second = as_decimal(left.type), as_decimal(right.type)
    scale = max(first.scale, second.scale)
    precision = max(first.precision - first.scale, second.precision - second.scale) + scale + 1
    if call.name == "*":
        precision, scale = first.precision + second.precision + 1, first.scale + second.scale
    if precision > MAX_PRECISION and scale > _SCALE_THAT_SPARK_KEEPS:
        raise call.refusal("on decimals so wide that Spark rounds the result")
    operand = "#0" if left.type.is_decimal or right.type.is_decimal else f"CAST(#0 AS {first})"
    return fill(f"CAST({operand} {call.name} #1 AS {call.type})", left, right)


def _divide(call: Call) -> str:
    # Spark raises on a zero divisor. Its reciprocal is the infinity of the right sign.
    sql = "(#0 / #1)" if call.arguments[1].constant else "IF(#1 = 0, #0 * pow(#1, -1), #0 / #1)"
    return call.fill(sql if call.type.name == "double" else f"CAST({sql} AS #T)")


def _round_real(call: Call) -> str:
    """DuckDB rounds the binary value and keeps the sign of a zero. Spark rounds its text."""
    digits = call.constant(1, 0)
    if abs(digits) > _MOST_DIGITS:
        raise call.refusal(f"to {digits} digits")
    unit = f"1E{abs(digits)}"
    sql = "(signum(#0) * round(abs(#0)))"
    if digits < 0:
        sql = f"(signum(#0) * round(abs(#0) / {unit}) * {unit})"
    elif digits > 0:
        # Scaling can round a number up to a half. Done in two exact parts, it shows that error.
        error = f"(float(#0) * {unit} - #0 * {unit}) + (#0 - float(#0)) * {unit}"
        excess = f"IF(abs(#0) * {unit} % 1 = 0.5D AND #0 * ({error}) < 0, 0.5D, 0)"
        rounded = f"signum(#0) * round(abs(#0) * {unit} - {excess}) / {unit}"
        sql = f"IF(abs(#0) < 1E{308 - digits}, {rounded}, #0)"
    return call.fill(sql if call.type.name == "double" else f"CAST({sql} AS #T)")


def _round_exact(call: Call) -> str:
    return call.fill(f"CAST(round(#0, {call.constant(1, 0)}) AS #T)")


def _extreme(call: Call) -> str | Value:
    return call.fill(f"{call.name}(#*)") if call.arguments[1:] else call.arguments[0]


def _logarithm(function: str, operand: str = "#0") -> str:
    return (
        f"CASE WHEN {operand} = 0 THEN double('-inf') WHEN {operand} < 0 THEN double('nan') "
        f"ELSE {function}({operand}) END"
    )


_SAME = "sqrt cbrt exp sin cos tan asin acos atan sinh cosh tanh degrees radians"

FORMS: dict[str, Form] = {
    **{
        f"{sign}(ordered, ordered)": f"(#0 {sign} #1)" for sign in ("=", "!=", "<", "<=", ">", ">=")
    },
    "is_not_distinct_from(ordered, ordered)": "(#0 <=> #1)",
    "is_distinct_from(ordered, ordered)": "(NOT #0 <=> #1)",
    "__between(ordered, ordered, ordered)": "(#0 BETWEEN #1 AND #2)",
    "greatest least(ordered*)": _extreme,
    "error(text)": "raise_error(#0)",
    **{f"{sign}(int|real, int|real)": f"(#0 {sign} #1)" for sign in "+-*"},
    "+ - *(exact, exact)": _decimal_arithmetic,
    "+(number)": "#0",
    "-(number)": "(- #0)",
    "/(real, real)": _divide,
    "//(int, int)": "CAST(#0 DIV #1 AS #T)",
    "//(huge, huge)": "CAST((#0 - #0 % #1) / #1 AS #T)",
    "//(real, real)": "CAST(#0 / #1 AS #T)",
    "% mod(int, int)": "(#0 % #1)",
    "% mod(exact, exact)": "CAST(#0 % #1 AS #T)",
    "% mod(real, real)": "IF(#1 = 0, #0 * CAST('nan' AS #T), #0 % #1)",
    "&(int, int)": "(#0 & #1)",
    "|(int, int)": "(#0 | #1)",
    "xor(int, int)": "(#0 ^ #1)",
    "~(int)": "(~ #0)",
    "abs @(number)": "abs(#0)",
    "sign(number)": "CAST(nanvl(signum(#0), 0) AS #T)",
    "round(real, int?)": _round_real,
    "round(exact, int?)": _round_exact,
    "floor(decimal)": "CAST(floor(#0) AS #T)",
    "ceil ceiling(decimal)": "CAST(ceil(#0) AS #T)",
    "trunc(decimal)": "CAST(IF(#0 < 0, ceil(#0), floor(#0)) AS #T)",
    "trunc(int|huge)": "#0",
    # Spark's floor of a real number is a BIGINT, and every larger one is whole already.
    "floor(real)": "IF(abs(#0) < 1E18, CAST(floor(#0) AS #T), #0)",
    "ceil ceiling(real)": "IF(abs(#0) < 1E18, CAST(signum(#0) * abs(ceil(#0)) AS #T), #0)",
    "trunc(real)": "IF(abs(#0) < 1E18, CAST(signum(#0) * floor(abs(#0)) AS #T), #0)",
    **{f"{name}(double)": f"{name}(#0)" for name in _SAME.split()},
    "atan2(double, double)": "atan2(#0, #1)",
    "pow power ** ^(double, double)": (
        "IF(#0 = 1 AND #1 IS NOT NULL OR #0 = -1 AND abs(#1) = double('inf'), 1D, pow(#0, #1))"
    ),
    "ln(double)": _logarithm("ln"),
    "log log10(double)": _logarithm("log10"),
    "log(double, double)": (
        f"IF(#0 = 1, ({_logarithm('ln', '#1')}) * double('inf'), "
        f"({_logarithm('log10', '#1')}) / ({_logarithm('log10')}))"
    ),
    "log2(double)": _logarithm("log2"),
    "pi()": "pi()",
    "isnan(real)": "(#0 = double('nan'))",
    "isinf(real)": "(abs(#0) = double('inf'))",
    "isfinite(real)": "(abs(#0) < double('inf'))",
}
