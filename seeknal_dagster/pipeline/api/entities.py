"""Reading features from several groups of one entity, as `<group>__<feature>`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from seeknal_dagster.components import features
from seeknal_dagster.components.features import EVENT_TIME, Group
from seeknal_dagster.errors import BuildError, did_you_mean
from seeknal_dagster.pipeline.api.feature_frame import (
    FeatureFrame,
    moment_sql,
    own_session,
    spine_query,
)
from seeknal_dagster.pipeline.runtime.frames import to_pandas
from seeknal_dagster.pipeline.runtime.running import Call
from seeknal_dagster.sqltext import quote_identifier as quote

_GROUP_TIME = "__group_time"


def read_features(
    call: Call,
    entity: str,
    names: Sequence[str] | None,
    *,
    as_of: Any = None,
    spine: Any = None,
    date_col: str | None = None,
    keep_cols: Sequence[str] | None = None,
) -> pd.DataFrame:
    """Each group answers for a moment with its own latest row, whatever the others' times are."""
    groups = _groups_of(call, entity)
    wanted = _wanted(groups, entity, names)
    groups = [group for group in groups if any(group.name == name for name, _ in wanted)] or groups
    session = own_session()
    if spine is not None:
        if date_col is None or as_of is not None:
            raise BuildError("With a `spine`, give its `date_col`, and no `as_of`.")
        query = _along_spine(groups, wanted, *spine_query(spine, session), date_col, keep_cols)
        return to_pandas(session.connection, query)

    keys = list(dict.fromkeys(key for group in groups for key in group.join_keys))
    listed = ", ".join(map(quote, keys))
    if as_of is None:
        rows = features.entity_table(groups)
    else:
        latest = [replace(each, query=features.as_of(each, moment_sql(as_of))) for each in groups]
        merged = (f"any_value({quote(each.name)}) AS {quote(each.name)}" for each in groups)
        rows = (
            f"SELECT {listed}, max({EVENT_TIME}) AS {EVENT_TIME}, {', '.join(merged)} "
            f"FROM ({features.entity_table(latest)}) GROUP BY {listed} ORDER BY {listed}"
        )
    fields = (f"merged.{quote(g)}.{quote(name)} AS {quote(f'{g}__{name}')}" for g, name in wanted)
    query = f"SELECT {', '.join([listed, EVENT_TIME, *fields])} FROM ({rows}) AS merged"
    return FeatureFrame(to_pandas(session.connection, query), entity, keys)


def _groups_of(call: Call, entity: str) -> list[Group]:
    groups = [
        Group.stored(id.partition(".")[2], table.query, list(table.types), table.attributes)
        for id, table in sorted(call.inputs.items())
        if table.attributes.get("entity") == entity
    ]
    if not groups:
        raise BuildError(
            f"No input of {call.node_id} is a feature group of the entity '{entity}'. "
            "Write the entity's name out in the call, or list its groups under `inputs=`."
        )
    return groups


def _wanted(groups: list[Group], entity: str, names: Sequence[str] | None) -> list[tuple[str, str]]:
    known = {f"{g.name}.{name}": (g.name, name) for g in groups for name in g.features}
    for name in names or ():
        if name not in known:
            hint = did_you_mean(name, known) or f" Its features: {', '.join(known)}."
            raise BuildError(f"The entity '{entity}' has no feature '{name}'.{hint}")
    return [known[name] for name in dict.fromkeys(names or known)]


def _along_spine(
    groups: list[Group],
    wanted: list[tuple[str, str]],
    query: str,
    columns: list[str],
    date_col: str,
    keep_cols: Sequence[str] | None,
) -> str:
    if keep_cols is not None:
        kept = [date_col, *keep_cols, *(key for group in groups for key in group.join_keys)]
        columns = [name for name in columns if name in kept]
        query = f"SELECT {', '.join(map(quote, dict.fromkeys(kept)))} FROM ({query})"
    own = list(columns)
    for group in groups:
        renamed = {f"{g}__{name}": name for g, name in wanted if g == group.name}
        time = group.event_time or group.event_time_col or EVENT_TIME
        names = {**{key: key for key in group.join_keys}, _GROUP_TIME: time, **renamed}
        selected = ", ".join(f"{quote(old)} AS {quote(new)}" for new, old in names.items())
        rows = f"SELECT {selected} FROM ({group.query})"
        narrow = replace(group, query=rows, columns=list(names), event_time_col=_GROUP_TIME)
        joined = features.point_in_time_join(narrow, query, columns, date_col)
        query, columns = f"SELECT * EXCLUDE ({_GROUP_TIME}) FROM ({joined})", [*columns, *renamed]
    ordered = [*own, *(f"{group}__{name}" for group, name in wanted)]
    return f"SELECT {', '.join(map(quote, ordered))} FROM ({query})"
