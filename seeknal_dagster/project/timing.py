"""Field types for saying when something happens."""

import re
from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator

_CRON_FIELDS = {
    "minute": range(60),
    "hour": range(24),
    "day": range(1, 32),
    "month": range(1, 13),
    "weekday": range(8),
}


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise ValueError(f"Unknown time zone '{name}'. Use a name like Europe/Oslo.") from None
    return name


def _five_fields(cron: str) -> str:
    if cron.startswith("@"):
        return cron
    if len(cron.split()) != len(_CRON_FIELDS):
        raise ValueError("A cron expression has five fields, as in '0 2 * * *'.")
    for text, (name, values) in zip(cron.split(), _CRON_FIELDS.items(), strict=True):
        if any(int(number) not in values for number in re.findall(r"(?<![/#\d])\d+", text)):
            raise ValueError(f"In a cron expression, the {name} is {values[0]} to {values[-1]}.")
    return cron


TimeZone = Annotated[str, AfterValidator(_known_zone)]
Cron = Annotated[str, AfterValidator(_five_fields)]
