"""Decimal division takes several paths by type and by value. Python's `decimal` is the oracle."""

import random
from decimal import ROUND_HALF_UP, Context, Decimal

import pytest

from seeknal_dagster.dialects.translate import translate_query
from seeknal_dagster.engines.datatypes import parse_type
from tests.dialects.compare import load

EXACT = Context(prec=200, rounding=ROUND_HALF_UP)
SIZES = [(3, 0), (10, 2), (18, 4), (20, 0), (28, 8), (38, 2), (38, 10), (38, 18), (38, 37)]


def number(chance, precision, scale):
    """Of any length, and often a power of two, by which a quotient can end in a half."""
    digits = chance.choice(
        [chance.randrange(10 ** chance.randint(1, 38)), 2 ** chance.randrange(40)]
    )
    return Decimal(chance.choice([1, -1]) * (digits % 10**precision or 1)).scaleb(-scale, EXACT)


@pytest.mark.parametrize("dividend", SIZES, ids=str)
def test_a_quotient_is_rounded_half_up_or_overflows(dividend, duck):
    chance = random.Random(1)
    for divisor in SIZES:
        rows = [[f"{number(chance, *size):f}" for size in (dividend, divisor)] for _ in range(60)]
        load(duck, "pairs", {"a": f"decimal{dividend}", "b": f"decimal{divisor}"}, rows)
        sql = "SELECT a, b, try_divide(a, b) FROM pairs"
        query = translate_query(sql, dialect="spark", session=duck)
        result = parse_type(duck.columns(query)[2].type)
        for a, b, quotient in duck.rows(query):
            exact = EXACT.quantize(EXACT.divide(a, b), Decimal(1).scaleb(-result.scale))
            fits = exact.copy_abs() < 10 ** (result.precision - result.scale)
            assert quotient == (exact if fits else None), (a, b, divisor)
