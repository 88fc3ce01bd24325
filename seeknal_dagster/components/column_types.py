"""The families of column types that steps, checks, profiles and models treat differently."""

import re

from seeknal_dagster.engines.datatypes import STRING, DataType, parse_type
from seeknal_dagster.engines.session import Dialect
from seeknal_dagster.errors import BuildError

NUMERAL = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def data_type(spelling: str, dialect: Dialect = "duckdb") -> DataType:
    """An engine's type as Spark's. One that Spark lacks, such as BIT, equals only itself."""
    try:
        return parse_type(spelling, dialect)
    except BuildError:
        return DataType(spelling.upper())


def is_number(spelling: str) -> bool:
    return data_type(spelling).is_numeric


def is_moment(spelling: str) -> bool:
    return data_type(spelling).is_temporal


def is_text(spelling: str) -> bool:
    return data_type(spelling) == STRING


def holds_any_text(spelling: str) -> bool:
    """Which UUID, JSON and ENUM do not."""
    return re.match(r"(string|varchar|char)\b(?!.*\])", spelling, re.IGNORECASE) is not None


def is_numeral(text: str) -> bool:
    """Whether both engines read the text, unquoted, as a number."""
    return re.fullmatch(NUMERAL, text, re.ASCII) is not None
