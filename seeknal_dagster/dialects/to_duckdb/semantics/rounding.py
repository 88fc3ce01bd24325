"""Rounding a double as Spark does: by its shortest decimal spelling, so 1.005 rounds to 1.01."""

from seeknal_dagster.dialects.to_duckdb.semantics.values import Refusal, Value, let

# Below this, a whole number and a half has at most 15 digits, which a double tells apart.
EXACT_BELOW = "1e14"
MAX_EXACT_POWER = 22


def round_double(value: Value, scale: int, *, half_even: bool = False) -> str:
    if abs(scale) > MAX_EXACT_POWER:
        raise Refusal(f"Rounding a double to {scale} places")
    power = f"1e{abs(scale)}"
    up, down = ("*", "/") if scale >= 0 else ("/", "*")
    size = f"abs({value})"

    def from_floor(whole: str) -> str:
        tie = f"({whole} + 0.5e0) {down} {power}"
        goes_up = f"{size} >= {tie}"
        if half_even:
            goes_up = f"{size} > {tie} OR {size} = {tie} AND {whole} % 2 = 1"
        return (
            f"CASE WHEN {whole} < {EXACT_BELOW} "
            f"THEN sign({value}) * ({whole} + CAST({goes_up} AS DOUBLE)) {down} {power} + 0e0 "
            f"WHEN {whole} < 1e18 THEN {by_digits} ELSE {value} END"
        )

    digits = f"CAST(CAST({value} AS VARCHAR) AS DECIMAL(38, {max(scale + 4, 0)}))"
    by_digits = f"CAST(CAST({round_exact(digits, scale, half_even)} AS VARCHAR) AS DOUBLE)"
    return let(f"floor({size} {up} {power})", from_floor)


def round_exact(sql: object, scale: int, half_even: bool) -> str:
    """For a DECIMAL, whose own `round` takes a half away from zero."""
    if not half_even:
        return f"round({sql}, {scale})"
    unit = f"0.{'1':0>{scale}}" if scale > 0 else str(10**-scale)
    is_even_tie = f"abs({sql}) % (2 * {unit}) * 2 = {unit}"
    return f"CASE WHEN {is_even_tie} THEN trunc({sql}, {scale}) ELSE round({sql}, {scale}) END"
