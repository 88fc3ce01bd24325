"""The names of views and columns on Spark."""

from seeknal_dagster.dialects.to_spark.refusal import Untranslatable
from seeknal_dagster.engines.datatypes import backticked


def quoted(name: str) -> str:
    if "${" in name:
        # Spark reads this as one of its variables, even between quotes.
        raise Untranslatable(f"The name {name}")
    return backticked(name)


class Names:
    """Hands out names that differ from each other in more than their case."""

    def __init__(self, *taken: str) -> None:
        self._taken = {name.lower() for name in taken}

    def new(self, wanted: str) -> str:
        name, number = wanted, 1
        while name.lower() in self._taken:
            number += 1
            name = f"{wanted}_{number}"
        self._taken.add(name.lower())
        return name
