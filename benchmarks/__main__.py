"""Run the suites, and print their results as a Markdown table."""

import argparse
import json
from pathlib import Path
from pkgutil import resolve_name

from benchmarks.chart import chart
from benchmarks.peers import WORK
from benchmarks.timing import Cost, Row, Sizes

SUITES = {
    "dagster": "pipelines:dagster",
    "command-line": "pipelines:command_line",
    "shapes": "pipelines:shapes",
    "python": "pipelines:python",
    "loading": "pipelines:loading",
    "growth": "growth:growth",
    "scd": "history:against_peers",
    "tpch": "tpch:tpch",
    "scd-growth": "history:growth",
    "scd-daily": "history:daily_loads",
    "pushdown": "pushdown:pushdown",
    "spark": "spark:spark",
    "steps": "steps:steps",
    "commands": "survey:commands",
    "kinds": "survey:kinds",
    "connectors": "survey:connectors",
}
HEADINGS = {
    Row: "| Work | Beside | Ours | Theirs | Result | Goal |\n|---|---|---|---|---|---|",
    Sizes: "| Work | Small | Large |\n|---|---|---|",
}


def cell(cost):
    memory = f", {cost.peak_megabytes:,.0f} MB" if cost.peak_megabytes else ""
    details = f" ({cost.cpu_seconds:.1f} CPU{memory})" if cost.cpu_seconds else ""
    return f"{cost.seconds:.2f} s{details}"


def line(row):
    if isinstance(row, Sizes):
        return f"| {row.work} | {cell(row.small)} | {cell(row.large)} |"
    if row.goal >= 1:
        result, goal = f"{row.ratio:.1f}x faster", f"{row.goal:g}x"
    else:
        result, goal = f"{1 / row.ratio:.2f}x the time", f"at most {1 / row.goal:.3g}x"
    verdict = "met" if row.ratio >= row.goal else "**missed**"
    cells = row.work, row.beside, cell(row.ours), cell(row.theirs), result, f"{goal}: {verdict}"
    return f"| {' | '.join(cells)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--chart", type=Path, help="an SVG to draw of every suite's latest result")
    options = parser.parse_args()
    heading = None
    for name in options.suites or SUITES:
        rows = []
        for row in resolve_name(f"benchmarks.{SUITES[name]}")(options.repeats):
            if heading != HEADINGS[type(row)]:
                print(f"\n{(heading := HEADINGS[type(row)])}")
            print(line(row), flush=True)
            rows += [row] if isinstance(row, Row) else []
        (WORK / f"{name}.json").write_text(json.dumps(rows))
    if options.chart:
        saved = (path for name in SUITES if (path := WORK / f"{name}.json").exists())
        found = [row for path in saved for row in json.loads(path.read_text())]
        rows = [Row(work, beside, Cost(*a), Cost(*b), goal) for work, beside, a, b, goal in found]
        options.chart.write_text(chart([row for row in rows if row.goal >= 1]))


main()
