"""Rounding, powers, trigonometry, random numbers and bits."""

from seeknal_dagster.dialects.to_duckdb.functions.definition import VARIES, Category
from seeknal_dagster.dialects.to_duckdb.semantics.arithmetic import negate
from seeknal_dagster.dialects.to_duckdb.semantics.casts import cast
from seeknal_dagster.dialects.to_duckdb.semantics.coercion import as_exact, unify
from seeknal_dagster.dialects.to_duckdb.semantics.rounding import round_double, round_exact
from seeknal_dagster.dialects.to_duckdb.semantics.values import Refusal, Value, fail, once, typed
from seeknal_dagster.engines.datatypes import (
    BIGINT,
    DOUBLE,
    INT,
    INTEGER_BITS,
    TINYINT,
    as_decimal,
    decimal,
)

category = Category("Numeric")

_HAS_OPPOSITE = "try_multiply({input}, -1Y) IS NOT NULL"

category.add(
    "abs(input: number) -> input",
    "The absolute value.",
    ("-3", "3"),
    "abs({input})",
    safe_when=_HAS_OPPOSITE,
)
category.add(
    "negative(input: number)", "The opposite.", ("3", "-3"), negate, safe_when=_HAS_OPPOSITE
)
category.add("positive(input: number) -> input", "The number itself.", ("3", "3"), "{input}")
category.add(
    "sign(input: double) -> double",
    "-1, 0 or 1.",
    ("-3", "-1.0"),
    "if(isnan({input}) OR {input} = 0, {input}, sign({input}))",
    aliases="signum",
)


def _add_round(name: str, meaning: str, result: str) -> None:
    half_even = name == "bround"

    def rounded(value: Value, places: Value) -> Value:
        scale, type_ = places.require_constant("A number of places"), value.type
        if type_.is_floating:
            wide = cast(value, DOUBLE)
            return once(lambda x: typed(round_double(x, scale, half_even=half_even), type_), wide)
        if type_.is_decimal:
            whole = type_.precision - type_.scale + 1
            kept = max(min(type_.scale, scale), 0)
            type_ = decimal(max(whole, 1 - scale) + kept, kept)
        if scale >= value.type.scale:
            return typed(value.sql, type_)
        roomy = decimal(as_decimal(value.type).precision + 1, value.type.scale)
        return typed(round_exact(typed(value.sql, roomy), scale, half_even), type_)

    exact = f"{name}(CAST(try_cast({{input}} AS bigint) AS decimal(20,0)), {{scale}})"
    fits = (f"WHEN '{type}' THEN try_cast({exact} AS {type}) IS NOT NULL" for type in INTEGER_BITS)
    category.add(
        f"{name}(input: number, scale: int = 0)",
        meaning,
        ("2.345", 2, result),
        rounded,
        safe_when=f"CASE typeof({{input}}) {' '.join(fits)} END",
    )


_add_round("round", "Rounds to `scale` places, a half away from zero.", "2.35")
_add_round("bround", "Rounds to `scale` places, a half to the even digit.", "2.34")


# A real number becomes a bigint, or with `scale` a decimal(14,7) or a decimal(30,15).
_FITS_WHEN_ROUNDED = (
    "typeof({input}) NOT IN ('float', 'double') OR isnan({input}) OR IF({scale} IS NULL, "
    f"double({{input}}) >= -{2**63}D AND double({{input}}) < {2**63}D, "
    "abs(double({input})) < IF(typeof({input}) = 'float', 1E7, 1E15))"
)


def _add_bound(name: str, direction: str, result: str, aliases: str = "") -> None:
    def bound(value: Value, places: Value | None) -> Value:
        type_ = value.type
        if places is not None:
            return to_places(value, places.require_constant("A number of places"))
        if type_.is_decimal:
            return typed(
                f"{name}({value})", decimal(type_.precision - type_.scale + bool(type_.scale), 0)
            )
        if type_.is_integer:
            return cast(value, BIGINT)
        return typed(f"CAST(if(isnan({value}), 0, {name}({value})) AS BIGINT)", BIGINT)

    def to_places(value: Value, scale: int) -> Value:
        value = as_exact(value)
        source = as_decimal(value.type)
        kept = max(min(source.scale, scale), 0)
        type_ = decimal(max(source.precision - source.scale + 1, 1 - scale) + kept, kept)
        if scale >= source.scale:
            return typed(value.sql, type_)
        unit = f"0.{'1':0>{scale}}" if scale > 0 else 10**-scale
        beyond, step = (">", "+") if name == "ceil" else ("<", "-")
        return once(
            lambda x: typed(
                f"CAST(trunc({x}, {scale}) AS {type_.duckdb}) "
                f"{step} if({x} {beyond} trunc({x}, {scale}), {unit}, 0)",
                type_,
            ),
            value,
        )

    category.add(
        f"{name}(input: number, scale: int?)",
        f"Rounds {direction}, to a whole number or to `scale` places.",
        ("-2.5", result),
        bound,
        aliases=aliases,
        safe_when=_FITS_WHEN_ROUNDED,
    )


_add_bound("ceil", "up", "-2", aliases="ceiling")
_add_bound("floor", "down", "-3")


def _add_real(
    name: str, meaning: str, example: tuple[str, str], form: str = "", aliases: str = ""
) -> None:
    form = form or f"{name}({{input}})"
    category.add(f"{name}(input: double) -> double", meaning, example, form, aliases=aliases)


def _logarithm(sql: str, above: int = 0) -> str:
    return f"CASE WHEN {{input}} > {above} THEN {sql} END"


_add_real(
    "rint",
    "The nearest whole number, a half to the even one.",
    ("2.5", "2.0"),
    "round_even({input}, 0)",
)
_add_real("sqrt", "The square root.", ("9", "3.0"))
_add_real("cbrt", "The cube root.", ("8", "2.0"))
_add_real("exp", "e to this power.", ("0", "1.0"))
_add_real(
    "expm1",
    "`exp` minus 1, exact near 0.",
    ("0", "0.0"),
    "CASE WHEN abs({input}) < 1e-17 THEN {input} "
    "WHEN abs({input}) < 1 THEN 2 * exp({input} / 2) * sinh({input} / 2) ELSE exp({input}) - 1 END",
)
_add_real(
    "ln", "The natural logarithm. NULL at or below 0.", ("1", "0.0"), _logarithm("ln({input})")
)
_add_real("log10", "The logarithm to base 10.", ("1000", "3.0"), _logarithm("log10({input})"))
_add_real("log2", "The logarithm to base 2.", ("8", "3.0"), _logarithm("ln({input}) / ln(2)"))
_add_real(
    "log1p",
    "`ln` of 1 more, exact near 0.",
    ("0", "0.0"),
    _logarithm(
        "CASE WHEN abs({input}) < 1e-17 THEN {input} WHEN abs({input}) < 0.5 "
        "THEN 2 * atanh({input} / (2 + {input})) ELSE ln(1 + {input}) END",
        -1,
    ),
)
_add_real("sin", "The sine.", ("0", "0.0"))
_add_real("cos", "The cosine.", ("0", "1.0"))
_add_real("tan", "The tangent.", ("0", "0.0"))
_add_real("cot", "The cotangent.", ("0", "Infinity"), "1 / tan({input})")
_add_real("sec", "The secant.", ("0", "1.0"), "1 / cos({input})")
_add_real("csc", "The cosecant.", ("0", "Infinity"), "1 / sin({input})")
_add_real("asin", "The inverse sine.", ("0", "0.0"))
_add_real("acos", "The inverse cosine.", ("1", "0.0"))
_add_real("atan", "The inverse tangent.", ("0", "0.0"))
_add_real("sinh", "The hyperbolic sine.", ("0", "0.0"))
_add_real("cosh", "The hyperbolic cosine.", ("0", "1.0"))
_add_real("tanh", "The hyperbolic tangent.", ("0", "0.0"))
_add_real("asinh", "The inverse hyperbolic sine.", ("0", "0.0"))
_add_real(
    "acosh",
    "The inverse hyperbolic cosine.",
    ("1", "0.0"),
    "if({input} < 1, 'nan'::DOUBLE, acosh({input}))",
)
_add_real("atanh", "The inverse hyperbolic tangent.", ("0", "0.0"))
_add_real("degrees", "Radians as degrees.", ("pi()", "180.0"))
_add_real("radians", "Degrees as radians.", ("180", "3.141592653589793"))


@category.define(
    "log(base: double?, input: double?)",
    "The logarithm to a base, by default e. NULL at or below 0.",
    ("8", 2, "3.0"),
)
def _log(first: Value | None, second: Value | None) -> Value:
    if first is None:
        raise Refusal("log with no arguments")
    if second is None:
        return typed(f"CASE WHEN {first} > 0 THEN ln({first}) END", DOUBLE)
    return typed(
        f"CASE WHEN {first} > 0 AND {second} > 0 THEN ln({second}) / ln({first}) END", DOUBLE
    )


category.add(
    "power(input: double, exponent: double) -> double",
    "Raises to a power.",
    ("2", 10, "1024.0"),
    "if(abs({input}) = 1 AND NOT isfinite({exponent}), 'nan'::DOUBLE, pow({input}, {exponent}))",
    aliases="pow",
)
category.add(
    "atan2(input: double, x: double) -> double",
    "The angle of the point (`x`, input).",
    ("0", 1, "0.0"),
    "atan2({input} + 0e0, {x} + 0e0)",
)
category.add(
    "hypot(input: double, value: double) -> double",
    "The length of the hypotenuse.",
    ("3", 4, "5.0"),
    "CASE WHEN {input} + {value} IS NULL THEN NULL "
    "WHEN isinf({input}) OR isinf({value}) THEN 'inf'::DOUBLE "
    "WHEN abs({input}) + abs({value}) > 1e150 "
    "THEN sqrt(pow({input} / pow(2, 600), 2) + pow({value} / pow(2, 600), 2)) * pow(2, 600) "
    "WHEN abs({input}) + abs({value}) < 1e-150 "
    "THEN sqrt(pow({input} * pow(2, 600), 2) + pow({value} * pow(2, 600), 2)) / pow(2, 600) "
    "ELSE sqrt({input} * {input} + {value} * {value}) END",
)
category.add(
    "factorial(input: int) -> bigint",
    "The factorial of 0 to 20, and otherwise NULL.",
    ("5", "120"),
    "CASE WHEN {input} BETWEEN 0 AND 20 THEN factorial({input}) END",
)
category.add(
    "width_bucket(input: double, min: double, max: double, buckets: bigint) -> bigint",
    "Which of equal buckets holds it: 0 before the first, and one more after the last.",
    ("35", 0, 100, 10, "4"),
    "CASE WHEN {buckets} > 0 AND {min} <> {max} AND isfinite({min} - {max}) AND NOT isnan({input}) "
    "THEN CASE WHEN if({min} < {max}, {input} < {min}, {input} > {min}) THEN 0 "
    "WHEN if({min} < {max}, {input} >= {max}, {input} <= {max}) THEN {buckets} + 1 "
    "ELSE trunc({buckets} * ({input} - {min}) / ({max} - {min})) + 1 END END",
)
category.add("pi() -> double", "The number pi.", ("1", "3.141592653589793"), "pi()")
category.add("e() -> double", "The number e.", ("1", "2.718281828459045"), "2.718281828459045e0")
category.add(
    "rand() -> double",
    "A random number from 0 up to 1.",
    ("1", VARIES),
    "random()",
    aliases="random",
)
category.add(
    "randn() -> double",
    "A random number from the standard normal distribution.",
    ("1", VARIES),
    "sqrt(-2 * ln(1 - random())) * cos(2 * pi() * random())",
)


def bitwise(template: str, left: Value, right: Value) -> Value:
    left, right = unify(left, right)
    if not left.type.is_integer:
        raise Refusal(f"A bitwise operator on {left.type}")
    return typed(template.format(left, right), left.type)


def _add_bitwise(name: str, operator: str, result: str) -> None:
    category.add(
        f"bitwise_{name}(input: integer, value: integer)",
        f"Bitwise {name.upper()}.",
        ("12", 10, result),
        spark=f"({{input}} {operator} {{value}})",
    )


_add_bitwise("and", "&", "8")
_add_bitwise("or", "|", "14")
_add_bitwise("xor", "^", "6")
category.add(
    "bitwise_not(input: integer) -> input",
    "Flips every bit.",
    ("0", "-1"),
    "~ {input}",
    spark="(~ {input})",
)


def _add_shift(name: str, meaning: str, result: str) -> None:
    def shift(value: Value, count: Value) -> Value:
        type_ = BIGINT if value.type == BIGINT else INT
        bits = INTEGER_BITS[type_.name]
        places = f"({count} & {bits - 1})"
        if name == "shiftright":
            return typed(f"{cast(value, type_)} >> {places}", type_)
        unsigned = f"(CAST({value} AS HUGEINT) & {2**bits - 1})"
        moved = f"({unsigned} {'<<' if name == 'shiftleft' else '>>'} {places}) & {2**bits - 1}"
        return typed(f"xor({moved}, {2 ** (bits - 1)}) - {2 ** (bits - 1)}", type_)

    category.add(f"{name}(input: integer, bits: int)", meaning, ("-8", 1, result), shift)


_add_shift("shiftleft", "Shifts the bits left.", "-16")
_add_shift("shiftright", "Shifts the bits right, and keeps the sign.", "-4")
_add_shift("shiftrightunsigned", "Shifts the bits right, and fills with zeros.", "2147483644")
category.add(
    "bit_count(input: integer) -> int",
    "The number of bits that are set.",
    ("7", "3"),
    "bit_count(CAST({input} AS BIGINT))",
)


@category.define(
    "bit_get(input: integer, position: int)",
    "The bit at a position, counted from 0 at the right.",
    ("4", 2, "1"),
    aliases="getbit",
    safe_when="{position} >= 0 AND {position} < "
    "decode(typeof({input}), 'tinyint', 8, 'smallint', 16, 'int', 32, 64)",
)
def _bit_get(value: Value, position: Value) -> Value:
    inside = f"{position} BETWEEN 0 AND {INTEGER_BITS[value.type.name] - 1} OR {value} IS NULL"
    return typed(
        f"if({inside}, ({value} >> {position}) & 1, {fail('No such bit', position)})", TINYINT
    )
