"""The reference page of the steps, written from their definitions."""

import json
from collections.abc import Iterator
from inspect import cleandoc
from textwrap import dedent
from typing import Any, Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from seeknal_dagster.components.steps.options import Options
from seeknal_dagster.components.steps.registry import BUILT_IN, step_class

_INTRODUCTION = """\
# Steps

<!-- Written by seeknal_dagster.components.steps.reference.render(). Edit the definitions. -->

A node's `steps` is a list of one-key mappings. The node's first input flows through them, and a
step names any other input by its node id, which must be listed under `inputs`.

```yaml
kind: transform
name: paid_orders
inputs: [{ref: source.orders}, {ref: source.regions}]
steps:
  - filter: "status = 'paid'"
  - join: {with: source.regions, how: left, on: [region_id]}
```

- The steps compile to one query, with the meaning that Spark gives them: NULL order, casts, NaN
  and result types. Expressions are SQL in the node's `dialect`, and keep that dialect's meaning.
- Column names match in any letter case. One name may stand for a list of names.
- A step that looks at data (`data_quality`, `profile`, `accumulator`) stores its input in a
  temporary table when that is costly or might differ between two readings.
- In the common catalogue, a `className` picks a step by its last part, so `com.x.DropColumns` is
  `drop_columns`. Its `params` are the step's options.

The examples read `source.orders` (`id`, `region_id`, `status`, `amount`, `email`, `placed_at`, the
array `tags` and the struct `address`) and `source.regions` (`region_id`, `name`, `status`).
"""
OWN_STEP = '''\
from seeknal_dagster.components.steps import Step, Table, register_step


@register_step("trim_text")
class TrimText(Step):
    """Remove the spaces around text."""

    columns: list[str]

    def compile(self, table: Table) -> Table:
        return table.assign({name: f"trim({table.ref(name)})" for name in self.columns})
'''
_OWN_STEPS = f"""\
## Your own steps

Subclass `Step` in a module of the project, and list that module under `plugins` in the project
file. The fields are the step's options. Editing the module rebuilds the nodes that use the step.

```python
{OWN_STEP}```

`compile` returns a `Table`, or a query for the engine as text. Raise `StepError` to fail the node.
Type a field that holds SQL as `Expression`: run parameters are then escaped in it, and a use of the
clock in it puts the node out of date each day.

| On a `Table` | Gives |
|---|---|
| `columns`, `names` | The input's columns |
| `ref(name)` | A quoted column, or an error with close matches |
| `expression(sql)` | An expression in the node's dialect, as the engine's SQL |
| `assign(columns)`, `keep(names)`, `where(condition)` | A new table, in the same order |
| `source` | The input as a subquery, to write after `FROM` |
| `input(node_id)` | Another input. Return its id from `other_inputs()` too |
| `session`, `context` | The engine; the node id, and the run's id, time and user |
"""


def render() -> str:
    index = ["| Group | Steps |", "|---|---|"]
    sections: list[str] = []
    described: set[type[Options]] = set()
    for group, names in BUILT_IN.items():
        index.append(f"| {group} | {', '.join(f'[`{name}`](#{name})' for name in names)} |")
        sections.append(f"## {group}")
        for name in names:
            step = step_class(name)
            sections += [f"### {name}", cleandoc(step.__doc__ or "")]
            sections.append(f"```yaml\n{dedent(step.example).strip()}\n```")
            sections += _options(step, described)
    return "\n\n".join([_INTRODUCTION.rstrip(), "\n".join(index), *sections, _OWN_STEPS])


def _options(model: type[Options], described: set[type[Options]]) -> Iterator[str]:
    """The model's table, and then those of the models in it that no earlier step has shown."""
    model.model_rebuild()
    rows, parts = ["| Option | Default | Meaning |", "|---|---|---|"], []
    descriptions = model.field_descriptions()
    for name, field in model.model_fields.items():
        option, meaning = field.alias or name, " ".join(descriptions[name].split())
        for kind in _within(field.annotation):
            if get_origin(kind) is Literal:
                meaning += f" One of {', '.join(f'`{word}`' for word in get_args(kind))}."
            elif isinstance(kind, type) and issubclass(kind, Options):
                meaning += f" See [{kind.__name__}](#{kind.__name__.lower()})."
                parts.append(kind)
        if name == model.shorthand or option == model.shorthand:
            meaning += " May be given alone, without its key."
        rows.append(f"| `{option}` | {_default(field)} | {meaning.strip()} |")
    yield "\n".join(rows)
    for part in parts:
        if part not in described:
            described.add(part)
            yield from (f"#### {part.__name__}", cleandoc(part.__doc__ or ""))
            yield from _options(part, described)


def _within(annotation: Any) -> Iterator[Any]:
    yield annotation
    for argument in get_args(annotation):
        yield from _within(argument)


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    value = field.get_default(call_default_factory=True)
    if value in (None, (), {}):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"
