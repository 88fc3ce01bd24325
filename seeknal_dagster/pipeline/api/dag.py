"""`seeknal.dag`: functions that name a node, or apply an entry of the catalogue."""

import getpass
import logging
from collections.abc import Mapping, Sequence
from datetime import UTC
from typing import Any

from seeknal_dagster.errors import BuildError
from seeknal_dagster.pipeline.api.lazy_frame import Frame, Rule, aggregate_sql, grouped
from seeknal_dagster.pipeline.runtime.running import current
from seeknal_dagster.sqltext import quote_identifier as quote


class Handle(Frame):
    """A node's table. It is looked up when first used, so a file may name it at its top."""

    def __init__(self, name: str, kind: str | None = None) -> None:
        super().__init__(self._look_up)
        self.name, self._kind = name, kind

    def _look_up(self) -> str:
        call = current().call
        if self._kind:
            return call.input(f"{self._kind}.{self.name}").query
        named = (id for id in call.inputs if id.partition(".")[2] == self.name)
        return call.input(next(named, self.name)).query


def source(name: str, table: str | None = None, **params: Any) -> Handle:
    """A source by its id, or inline by its type, table and options."""
    return Handle(table or name.removeprefix("source."), "source")


def ref(name: str, **params: Any) -> Handle:
    """A node by its bare name or its id."""
    return Handle(name)


def use_rule(rule_id: str) -> Rule:
    return Rule(rule_id.removeprefix("rule."))


def use_transform(transform_id: str, df: Any, **params: Any) -> Frame:
    """`params` replace the entry's own."""
    from seeknal_dagster.components.steps import StepContext, apply_steps, step_class_named

    running = current()
    node_id = f"transform.{transform_id.removeprefix('transform.')}"
    call, entry = running.call, running.call.definition(node_id)
    kind = step_class_named(entry["className"])
    step = kind.model_validate(entry["params"] | kind.long_form(params))
    views = {id: f"(\n{table.query}\n)" for id, table in call.inputs.items()}
    run = call.run_id, call.now.astimezone(UTC), getpass.getuser()
    context = StepContext(running.session, entry["dialect"], views, node_id, *run)
    result = apply_steps([step], Frame.of(df).query, context)
    for check in result.checks:
        if check.verdict == "fail":
            raise BuildError(f"{node_id}: {check.message}")
    warnings = [check.message for check in result.checks if check.verdict == "warn"]
    for warning in (*result.warnings, *warnings):
        running.log(logging.WARNING, warning)
    return Frame.over(result.query)


def use_aggregation(aggregation_id: str, df: Any) -> Frame:
    """One row for each group, or with a `window`, every row with more columns."""
    call, frame = current().call, Frame.of(df)
    entry = call.definition(f"aggregation.{aggregation_id.removeprefix('aggregation.')}")
    aggregates = {
        each["alias"] or f"{each['column']}_{each['function']}".removeprefix("*_"): aggregate_sql(
            each["function"], "*" if each["column"] == "*" else frame.quoted(each["column"])
        )
        for each in entry["agg_functions"]
    }
    if entry["window"] is None:
        keys = _keys(entry["group_by"], frame, call.group)
        return grouped(frame, _aliased(keys), _aliased(aggregates))
    over = _window(entry["window"], frame, call.group)
    added = {name: f"{sql} OVER ({over})" for name, sql in aggregates.items()}
    replaced = [name.lower() for name in added]
    kept = [quote(name) for name in frame.columns if name.lower() not in replaced]
    return Frame.over(f"SELECT {', '.join([*kept, *_aliased(added)])} FROM {frame.subquery}")


def _aliased(values: Mapping[str, str]) -> list[str]:
    return [f"{sql} AS {quote(name)}" for name, sql in values.items()]


def _keys(names: Sequence[str], frame: Frame, group: Mapping[str, Any]) -> dict[str, str]:
    """Where the input lacks them, `entity_id` and `event_date` come from the feature group."""
    keys: dict[str, str] = {}
    for name in names:
        stand_in = None if frame.find(name) or not group else name.lower()
        if stand_in == "entity_id":
            keys |= {key: frame.quoted(key) for key in group["join_keys"]}
        elif stand_in == "event_date":
            keys[name] = f"CAST({frame.quoted(group['event_time_col'] or 'event_time')} AS DATE)"
        else:
            keys[name] = frame.quoted(name)
    return keys


def _window(window: Mapping[str, Any], frame: Frame, group: Mapping[str, Any]) -> str:
    partition = ", ".join(_keys(window["partition_by"], frame, group).values())
    order = []
    for term in window["order_by"]:
        name, _, direction = term.rpartition(" ")
        if direction.upper() not in ("ASC", "DESC"):
            name, direction = term, "ASC"
        nulls = "FIRST" if direction.upper() == "ASC" else "LAST"  # As in Spark.
        order += [
            f"{sql} {direction} NULLS {nulls}" for sql in _keys([name], frame, group).values()
        ]
    clauses = partition and f"PARTITION BY {partition}", order and f"ORDER BY {', '.join(order)}"
    return " ".join(str(clause) for clause in (*clauses, window["frame"]) if clause) + "\n"
