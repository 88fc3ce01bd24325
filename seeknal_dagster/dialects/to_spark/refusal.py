"""What is raised in place of a translation that might differ."""

from seeknal_dagster.errors import NotOnSpark


class Untranslatable(NotOnSpark):
    """DuckDB SQL that has no translation known to give the same result on Spark."""

    def __init__(self, construct: str, *, detail: str = "") -> None:
        super().__init__(
            f"{construct} has no exact translation from DuckDB SQL to Spark. "
            f"Rewrite it, or run the node with `engine: duckdb`.\n{detail}".rstrip()
        )
        self.construct = construct
