"""Field types for saying when something happens."""

import re
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator

_CRON_NAMES = ("@hourly", "@daily", "@midnight", "@weekly", "@monthly", "@yearly", "@annually")
_CRON_FIELDS = {
    "minute": (range(60), ""),
    "hour": (range(24), ""),
    "day": (range(1, 32), ""),
    "month": (range(1, 13), "jan feb mar apr may jun jul aug sep oct nov dec"),
    "weekday": (range(8), "sun mon tue wed thu fri sat"),
}


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except LookupError, ValueError, OSError:
        raise ValueError(f"Unknown time zone '{name}'. Use a name like Europe/Oslo.") from None
    return name


def _five_fields(cron: str) -> str:
    """Dagster has the last word, but importing it would slow every command."""
    if cron in _CRON_NAMES:
        return cron
    if len(cron.split()) != len(_CRON_FIELDS):
        raise ValueError(
            "A cron expression has five fields, as in '0 2 * * *', or is one of "
            f"{', '.join(_CRON_NAMES)}."
        )
    for text, (name, (values, words)) in zip(cron.split(), _CRON_FIELDS.items(), strict=True):
        one = "0*(" + "|".join([*map(str, values), *words.split()]) + ")"
        item = rf"(\*|{one}(-{one})?)(/0*[1-9]\d*)?"
        item += {"day": r"|l|\?", "weekday": rf"|{one}#[1-5]|l[0-7]|\?"}.get(name, "")
        if not all(re.fullmatch(item, each) for each in text.lower().split(",")):
            raise ValueError(f"In a cron expression, the {name} is {values[0]} to {values[-1]}.")
    if re.fullmatch(r"3[01] (0?2|feb)", " ".join(cron.lower().split()[2:4])):
        raise ValueError("February has no such day.")
    return cron


TimeZone = Annotated[str, AfterValidator(_known_zone)]
Cron = Annotated[str, AfterValidator(_five_fields)]
