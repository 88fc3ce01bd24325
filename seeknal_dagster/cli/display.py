"""Printing results and progress."""

import json
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime
from textwrap import indent
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from seeknal_dagster.execution.outcome import Outcome

_UNWRAPPED_WIDTH = 10_000


def print_json(value: Any) -> None:
    # JSON has no NaN or Infinity.
    strict = json.loads(json.dumps(value, default=_as_text), parse_constant=lambda _: None)
    print(json.dumps(strict, indent=2, ensure_ascii=False))


def print_records(name: str, records: Sequence[Mapping[str, object]], format: str) -> None:
    if format == "json":
        print_json({name: records})
    elif records:
        rows = (["" if v is None else _as_text(v) for v in each.values()] for each in records)
        print_table([key.replace("_", " ") for key in records[0]], rows)
    else:
        print(f"No {name} yet.")


def _as_text(value: object) -> str:
    return value.isoformat(timespec="seconds") if isinstance(value, datetime) else str(value)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in columns:
        table.add_column(Text(name), overflow="fold")
    for row in rows:
        table.add_row(*(Text("NULL", "dim") if c is None else Text(str(c)) for c in row))
    Console(width=None if sys.stdout.isatty() else _UNWRAPPED_WIDTH).print(table)


def assignments(values: Mapping[str, object]) -> str:
    return ", ".join(f"{k}={'NULL' if v is None else v}" for k, v in values.items())


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


@contextmanager
def results_only() -> Iterator[None]:
    """While nodes run, what a program or a C library writes to standard output goes to error."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)


@contextmanager
def progress(total: int) -> Iterator[Callable[[Outcome], None]]:
    """A line for each node that is executed, and in a terminal a bar beneath them."""
    stream = sys.stderr  # A Python node redirects it while it runs.
    if not stream.isatty():
        yield lambda outcome: print(_describe(outcome), end="", file=stream)
        return

    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(file=stream), transient=True) as bar:
        task = bar.add_task("", total=total)

        def report(outcome: Outcome) -> None:
            style = None if outcome.succeeded else "red"
            bar.console.out(_describe(outcome), end="", style=style, highlight=False)
            bar.advance(task)

        yield report


def _describe(outcome: Outcome) -> str:
    if outcome.status == "unchanged" and not outcome.delivered:
        return ""
    facts = [] if outcome.rows is None else [counted(outcome.rows, "row")]
    facts += [] if outcome.status == "blocked" else [f"{outcome.seconds:.2f} s"]
    facts += ["; ".join(outcome.reasons)] if outcome.reasons else []
    details = [f"warning: {check.message}" for check in outcome.checks if check.verdict == "warn"]
    details += [f"wrote {target}" for target in outcome.delivered]
    details += [outcome.error] if outcome.error else []
    details += [
        "  " + assignments(dict(zip(check.sample.columns, row, strict=True)))
        for check in outcome.checks
        if check.verdict == "fail" and check.sample
        for row in check.sample.rows
    ]
    details += [f"SQL:\n{indent(outcome.sql.strip(), '  ')}"] if outcome.sql else []
    heading = f"{outcome.status:<9} {outcome.node_id}" + (f" ({', '.join(facts)})" if facts else "")
    return "\n".join([heading, *(indent(detail, " " * 10) for detail in details)]) + "\n"


def print_run(run_id: str, outcomes: Mapping[str, Outcome], format: str, **extra: str) -> None:
    if format == "json":
        nodes = {id: _as_json(outcome) for id, outcome in outcomes.items()}
        print_json({"run_id": run_id, **extra, "nodes": nodes})
        return
    counts = Counter[str](outcome.status for outcome in outcomes.values())
    statuses = ("built", "unchanged", "failed", "blocked")
    summary = ", ".join(f"{counts[s]} {s}" for s in statuses if counts[s] or s == "built")
    print(f"Run {run_id}: {summary}.")


def _as_json(outcome: Outcome) -> dict[str, Any]:
    checks = {
        check.name: {key: getattr(check, key) for key in ("verdict", "message", "failing_rows")}
        for check in outcome.checks
    }
    fields = {
        "status": outcome.status,
        "rows": outcome.rows,
        "seconds": round(outcome.seconds, 4),
        "verdict": outcome.verdict,
        "error": outcome.error,
        "reasons": outcome.reasons or None,
        "checks": checks or None,
        "metrics": (outcome.build and outcome.build.metrics) or None,
        "partitions": {at: each.status for at, each in outcome.partitions.items()} or None,
        "delivered": outcome.delivered or None,
    }
    return {key: value for key, value in fields.items() if value is not None}
