"""`ctx`: what a decorated function is given."""

import json
from collections.abc import Mapping, Sequence
from copy import deepcopy
from functools import cached_property
from typing import TYPE_CHECKING, Any, NoReturn

from seeknal_dagster.errors import BuildError
from seeknal_dagster.pipeline.runtime.running import Call

if TYPE_CHECKING:
    import pandas as pd
    from duckdb import DuckDBPyConnection

_EVERY_VALUE = str(2**62)


class State:
    """JSON values that a node keeps for its next build. A failed build changes none."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = deepcopy(dict(values))

    def get(self, key: str, default: Any = None) -> Any:
        return deepcopy(self.values.get(key, default))

    def set(self, key: str, value: Any) -> None:
        self.values[key] = json.loads(json.dumps(value, default=_as_json))

    def delete(self, key: str) -> None:
        self.values.pop(key, None)


def _as_json(value: Any) -> Any:
    is_numpy = type(value).__module__ == "numpy"
    return value.tolist() if is_numpy else str(value)


class PipelineContext:
    def __init__(self, call: Call, params: dict[str, Any]) -> None:
        self._call = call
        self.params = params
        self.project_path = call.workspace.root
        self.target_dir = call.workspace.root / "target"
        self.node_id = call.node_id
        self.node_kind = call.node_id.partition(".")[0]
        self.node_meta = call.config
        self.config: dict[str, Any] = {}
        self.state = State(call.state)

    @cached_property
    def duckdb(self) -> DuckDBPyConnection:
        """A real connection, since DuckDB finds `FROM frame` among its caller's variables."""
        from seeknal_dagster.engines.duckdb import connect

        settings = {
            "temp_directory": str(self._call.output.with_name("spill")),
            "autoinstall_known_extensions": "true",
            # With the default sample, a decimal with more digits further down is rounded.
            "pandas_analyze_sample": _EVERY_VALUE,
        }
        return connect(self._call.timezone, **settings | dict(self._call.duckdb_settings))

    @property
    def llm(self) -> NoReturn:
        raise BuildError("`ctx.llm` is not supported. Call your model's own client instead.")

    def get_param(self, name: str, default: Any = None) -> Any:
        return self.params.get(name, default)

    def ref(self, node_id: str) -> pd.DataFrame:
        """An input's rows. A feature group's come as a `FeatureFrame`."""
        from seeknal_dagster.pipeline.api.feature_frame import FeatureFrame, own_session
        from seeknal_dagster.pipeline.runtime.frames import to_pandas

        table = self._call.input(node_id)
        frame = to_pandas(own_session().connection, table.query)
        if "join_keys" not in table.attributes:
            return frame
        keys = "entity", "join_keys", "event_time_col", "ttl_days"
        entity, join_keys, event_time_col, ttl_days = (table.attributes[key] for key in keys)
        name = node_id.partition(".")[2]
        return FeatureFrame(frame, entity, join_keys, event_time_col, ttl_days, name)

    def features(
        self,
        entity_name: str,
        feature_list: Sequence[str] | None = None,
        as_of: Any = None,
        spine: Any = None,
        date_col: str | None = None,
        keep_cols: Sequence[str] | None = None,
    ) -> pd.DataFrame:
        """Features named `<group>.<feature>`: every row, at a moment, or along a spine."""
        from seeknal_dagster.pipeline.api.entities import read_features

        along = {"spine": spine, "date_col": date_col, "keep_cols": keep_cols}
        return read_features(self._call, entity_name, feature_list, as_of=as_of, **along)

    def entity(self, entity_name: str, as_of: Any = None) -> pd.DataFrame:
        """Every feature of an entity."""
        return self.features(entity_name, None, as_of)

    def close(self) -> None:
        if "duckdb" in vars(self):
            self.duckdb.close()
