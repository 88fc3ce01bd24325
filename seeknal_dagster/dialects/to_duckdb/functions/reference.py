"""The reference page of the functions, `docs/functions.md`, made from the table."""

import json
from itertools import groupby

from seeknal_dagster.dialects.to_duckdb.functions import CATEGORIES
from seeknal_dagster.dialects.to_duckdb.functions.definition import VARIES, Function, Parameter

KINDS = {
    "any": "Any value",
    "same": "Values that Spark widens to one type",
    "number": "Any number. Text is read as a double",
    "integer": "A whole number of any width",
    "int32": "An `int`. In SQL, a wider number must be cast",
    "type": "A type's name, such as `decimal(10,2)`",
    "name": "A field's name",
    "unit": "`YEAR`, `QUARTER`, `MONTH`, `WEEK`, `DAY`, `HOUR` and so on down to `MICROSECOND`",
    "lambda": "A lambda in Spark SQL, such as `x -> x + 1`",
    "sql": "An expression in the node's dialect, in which `{input}` is the value so far",
}

_INTRODUCTION = """\
# Functions

A `sequence` step passes one column through a list of functions. Each means what it means in
Spark 4.3, in ANSI mode and UTC, on either engine. [Spark SQL](spark-sql.md) can call them too.

```yaml
- sequence:
    column: joined
    functions:
      - trim
      - {function: to_date, format: dd/MM/yyyy, on_error: return_null}
      - {function: datediff, start: {column: born}}
```

The value so far is the parameter `input`, or else the first of `values`. Give the others by name,
each as a literal or as `{column: name}`. A bare `column: name` fills the first of them.

| `on_error` | A value that the function cannot handle gives |
|---|---|
| `fail` (default) | An error, or NULL where the function says so |
| `return_null` | NULL |
| `use_default` | `default`, in the type of the result |

A NULL in a column is no error, so it never becomes the default. Text that cannot be read as the
parameter's type is one. A fault in the step itself, such as a bad pattern or time zone,
always fails. So do the errors that Spark has no way to avoid: one inside a lambda, a repeated key
in `map_from_entries`, text compared with a number in `nullif`, and an overflow in rounding, `conv`
or date arithmetic. On Spark, `expr` and `case_when` take no `on_error`.

A parameter in square brackets is optional, and one with `...` takes a list. In an example, the
input is written in Spark SQL and the result is cast to text. Examples marked *SQL only* are for
functions that `sequence` does not offer; the column `n` holds 1, 2 and 6 in one group, `g`.

A parameter has a Spark type, or one of these kinds:

| Kind | Takes |
|---|---|
"""


def render() -> str:
    lines = [_INTRODUCTION + "\n".join(f"| `{kind}` | {text} |" for kind, text in KINDS.items())]
    for title, categories in groupby(CATEGORIES, lambda category: category.title):
        functions = [function for category in categories for function in category.functions]
        lines += [
            "",
            f"## {title}",
            "",
            "| Function | Meaning | Example | Result |",
            "|---|---|---|---|",
        ]
        lines += map(_row, sorted(functions, key=lambda function: function.name))
    return "\n".join(lines) + "\n"


def example_arguments(function: Function) -> dict[str, object]:
    """The parameters of the example, as a `sequence` entry would give them."""
    names = (parameter.name for parameter in function.options)
    return dict(zip(names, function.example[1:-1], strict=False))


def _row(function: Function) -> str:
    signature = f"`{function.name}({', '.join(map(_parameter, function.parameters))})`"
    meaning = function.meaning
    if function.aliases:
        meaning += f" Also {', '.join(f'`{alias}`' for alias in function.names[1:])}."
    source, result = function.example[0], function.example[-1]
    example = f"`{source}`" if function.parameters or function.sql_only else ""
    if function.sql_only:
        example += " *SQL only*"
    elif arguments := example_arguments(function):
        pairs = (f"{name}: {json.dumps(value)}" for name, value in arguments.items())
        example += f" with `{', '.join(pairs)}`"
    shown = {None: "NULL", VARIES: "*varies*"}.get(result, f"`{result}`")
    return (
        "| "
        + " | ".join(cell.replace("|", "\\|") for cell in (signature, meaning, example, shown))
        + " |"
    )


def _parameter(parameter: Parameter) -> str:
    written = f"{parameter.name}: {parameter.kind}{'...' if parameter.repeats else ''}"
    if parameter.default is not None:
        written += f" = {json.dumps(parameter.default)}"
    return written if parameter.is_required else f"[{written}]"
