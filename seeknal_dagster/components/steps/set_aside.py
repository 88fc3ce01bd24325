"""Rows that leave before a mask, such as a quarantine, must not show what the mask hides."""

from collections.abc import Sequence

from seeknal_dagster.components.steps.step import Step
from seeknal_dagster.components.steps.table import Table


def hide_in_side_table(suffix: str, steps: Sequence[Step], tables: Sequence[Table]) -> str:
    """The side table's query, showing a column only as the node's output shows it.

    `steps` starts with the step that made it; `tables` holds each one's input, then the output.
    """
    origin, output = tables[0], tables[-1]
    side = origin.then(origin.findings.side_tables[suffix])
    masks = [step for step in steps if step.hides_input]
    if not masks:
        return side.query
    masked = {name.lower() for mask in masks for name in mask.hidden_columns()}
    intact = _intact(steps, tables)
    # A masked column that a step wrote may be a copy of any column that has changed since.
    shown = {name.lower() for name in output.names} if masked <= intact else intact
    blanked = [
        column
        for column in side.columns
        if origin.find(column.name) and column.name.lower() not in masked | shown
    ]
    for mask in masks:
        side = mask.hide(side)
    if blanked:
        names = ", ".join(column.name for column in blanked)
        origin.findings.warnings.append(
            f"{origin.context.node_id}: In its {suffix} table these columns are NULL, because "
            f"they may hold what a later step masks: {names}."
        )
    return side.assign({c.name: f"CAST(NULL AS {c.type})" for c in blanked}).query


def _intact(steps: Sequence[Step], tables: Sequence[Table]) -> set[str]:
    """The columns that reach the output under their own names, changed by nothing but a mask."""
    intact = set.intersection(*({name.lower() for name in table.names} for table in tables))
    written = tables[0].findings.written[-len(steps) :]
    return intact.difference(
        *(w for step, w in zip(steps, written, strict=True) if not step.hides_input)
    )
