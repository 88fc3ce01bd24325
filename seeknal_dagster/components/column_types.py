"""The families of column types that checks, profiles and models treat differently."""

import re

_NUMBER = re.compile(r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(\d+, ?\d+\)")
_MOMENT = re.compile(r"DATE|TIMESTAMP[A-Z_ ]*")


def is_number(type: str) -> bool:
    return _NUMBER.fullmatch(type.upper()) is not None


def is_moment(type: str) -> bool:
    return _MOMENT.fullmatch(type.upper()) is not None


def is_text(type: str) -> bool:
    return type.upper() in ("VARCHAR", "STRING", "UUID") or bool(re.fullmatch(r"ENUM\(.*\)", type))
