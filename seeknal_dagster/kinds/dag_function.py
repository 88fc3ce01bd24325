"""A feature group that an undecorated function builds with `FeatureGroupDuckDB`."""

from seeknal_dagster.kinds.python import PythonFeatureGroup


class DagFeatureGroup(PythonFeatureGroup):
    @property
    def has_row_order(self) -> bool:
        return False  # Its joins and windows give rows in any order.
