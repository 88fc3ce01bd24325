"""Field types for saying when something happens."""

from typing import Annotated
from zoneinfo import ZoneInfo

from pydantic import AfterValidator


def _known_zone(name: str) -> str:
    try:
        ZoneInfo(name)
    except (LookupError, ValueError, OSError):
        raise ValueError(f"Unknown time zone '{name}'. Use a name like Europe/Oslo.") from None
    return name


def _five_fields(cron: str) -> str:
    if not cron.startswith("@") and len(cron.split()) != 5:
        raise ValueError("A cron expression has five fields, as in '0 2 * * *'.")
    return cron


TimeZone = Annotated[str, AfterValidator(_known_zone)]
Cron = Annotated[str, AfterValidator(_five_fields)]
