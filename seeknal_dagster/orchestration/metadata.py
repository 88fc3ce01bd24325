"""What Dagster shows about a build and its checks."""

from collections.abc import Mapping
from typing import Any

import dagster as dg

from seeknal_dagster.orchestration import markdown
from seeknal_dagster.orchestration.names import identifier
from seeknal_dagster.planning.column_sources import Sources
from seeknal_dagster.project.node import Node
from seeknal_dagster.results import CheckResult
from seeknal_dagster.warehouse.records import Build

BUILD_ID = "seeknal/build_id"


def build_metadata(node: Node, build: Build, reason: str) -> dict[str, Any]:
    metadata: dict[str, Any] = {"reason": reason, "seconds": round(build.seconds, 4)}
    input_rows = [state.rows for state in build.inputs.values() if state.rows is not None]
    if input_rows or build.table:
        metadata["rows_in"] = sum(input_rows) if node.kind != "source" else _rows(build)
    if build.table:
        columns = [dg.TableColumn(n, type, node.columns.get(n)) for n, type in build.table.columns]
        metadata["dagster/column_schema"] = dg.TableSchema(columns)
        metadata["dagster/table_name"] = node.id
    metadata |= {f"rows in {id}": t.rows for id, t in build.tables.items() if id != node.id}
    if build.sql:
        metadata["sql"] = markdown.sql(build.sql)
    return {**build.metrics, **metadata, BUILD_ID: build.id}


def row_counts(build: Build, whole: Build | None) -> dict[str, int]:
    """`whole` is all of the node's partitions, when `build` is one of them."""
    counts = {"dagster/row_count": _rows(whole or build)} if build.table else {}
    return counts | ({"dagster/partition_row_count": _rows(build)} if build.partition else {})


def _rows(build: Build) -> int:
    return build.table.rows if build.table else 0


def column_lineage(sources: Sources, keys: Mapping[str, dg.AssetKey]) -> dg.TableColumnLineage:
    return dg.TableColumnLineage(
        {
            column: [dg.TableColumnDep(keys[id], name) for id, name in pairs if id in keys]
            for column, pairs in sources.items()
        }
    )


def check_fields(check: CheckResult, key: dg.AssetKey) -> dict[str, Any]:
    """The arguments that a check's result in a run and its report outside one have in common."""
    metadata: dict[str, Any] = {"verdict": check.verdict, "failing_rows": check.failing_rows}
    if check.sample and check.sample.rows:
        metadata["sample"] = markdown.table(check.sample)
    is_warning = check.verdict == "warn"
    return {
        "asset_key": key,
        "check_name": identifier(check.name),
        "passed": check.verdict == "pass",
        "severity": dg.AssetCheckSeverity.WARN if is_warning else dg.AssetCheckSeverity.ERROR,
        "description": check.message,
        "metadata": metadata,
    }
