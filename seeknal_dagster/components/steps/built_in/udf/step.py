"""The step that calls the user's own function."""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from seeknal_dagster.components.steps import Step, StepError, Table, register_step
from seeknal_dagster.components.steps.built_in.udf.call import Call
from seeknal_dagster.components.steps.options import (
    Choice,
    Expression,
    InOrder,
    Name,
    Pairs,
    Several,
    TypeName,
)
from seeknal_dagster.components.steps.table import working_name
from seeknal_dagster.dialects.casting import cast
from seeknal_dagster.engines.datatypes import parse_type
from seeknal_dagster.errors import did_you_mean

Form = Literal[
    "python",
    "sql",
    "series_to_series",
    "iterator_series",
    "series_to_scalar",
    "map_in_pandas",
    "apply_in_pandas",
    "jvm",
    "scala",
]
_SCALAR = {"function", "inputs", "output", "returns"}
# The options that each form needs, and then those that it may have.
_OPTIONS = {
    "python": (_SCALAR, {"variables"}),
    "series_to_series": (_SCALAR, {"variables"}),
    "iterator_series": (_SCALAR, {"variables"}),
    "series_to_scalar": (_SCALAR | {"group_by"}, {"variables"}),
    "map_in_pandas": ({"function", "columns"}, {"variables"}),
    "apply_in_pandas": ({"function", "columns", "group_by"}, {"variables"}),
    "sql": ({"body", "inputs", "output"}, {"returns"}),
    "jvm": (_SCALAR, set()),
    "scala": (_SCALAR, set()),
}


@register_step("udf")
class Udf(Step):
    """Call a function of your own.

    | `type` | The function | Gives |
    |---|---|---|
    | `python` | `f(*values) -> value`, called for NULL too | A column |
    | `sql` | `body`, over the names of `inputs` | A column |
    | `series_to_series` | `f(*series) -> series` | A column |
    | `iterator_series` | `f(batches)` yields a series for each batch | A column |
    | `series_to_scalar` | `f(*series) -> value` | A row for each group |
    | `map_in_pandas` | `f(frames)` yields frames | Any rows |
    | `apply_in_pandas` | `f(frame) -> frame`, or `f(key, frame)` | Any rows for each group |
    | `jvm`, `scala` | A class that implements Spark's `UDF1`, `UDF2` ... Spark only | A column |
    """

    example = """
    - udf: {function: "string:capwords", inputs: [status], as: label, returns: string}
    - udf: {type: sql, body: x * x, inputs: {x: id}, as: square}
    """

    type: Choice[Form] = "python"
    """The form of the function."""
    function: str | None = Field(None, pattern=r"^[\w.$]+[.:][\w.$]+$")
    """`module:function` in the project, or the JVM class."""
    body: Expression | None = None
    """The expression of a `sql` function."""
    inputs: Pairs = Field(default_factory=dict)
    """The columns to pass, in order. `{parameter: column}` names them for `body`."""
    output: Name | None = Field(None, alias="as")
    """The column for the result."""
    returns: TypeName | None = None
    """The result's type."""
    group_by: Several[Name] = ()
    """The keys of the groups."""
    columns: InOrder[TypeName] = Field(default_factory=dict)
    """Each column of the returned frames, with its type."""
    variables: Several[Name] = ()
    """Earlier broadcast variables, which the function receives as keyword arguments."""

    @model_validator(mode="after")
    def _suits_its_form(self) -> Self:
        needed, allowed = _OPTIONS[self.type]
        for name, field in Udf.model_fields.items():
            given = name != "type" and bool(getattr(self, name))
            if given != (name in needed) and name not in allowed:
                verb = "takes no" if given else "needs"
                raise ValueError(f"A `{self.type}` function {verb} `{field.alias or name}`")
        return self

    def python_modules(self) -> tuple[str, ...]:
        return () if self.type in ("sql", "jvm", "scala") else (self._place()[0],)

    def _place(self) -> tuple[str, str]:
        text = self.function or ""
        module, _, name = text.rpartition(":" if ":" in text else ".")
        return module, name

    def compile(self, table: Table) -> Table:
        inputs = [table.column(name).name for name in self.inputs.values()]
        if self.body:
            return self._inlined(self.body, table)
        outputs = self.columns or {self.output or "": self.returns or ""}
        is_jvm = self.type in ("jvm", "scala")
        if is_jvm and not table.on_spark:
            raise StepError(
                f"The JVM class {self.function} runs only on Spark. Set `engine: spark`."
            )
        call = Call(
            self.type,
            self.function or "",
            None if is_jvm else self._load(table),
            inputs,
            [table.column(name).name for name in self.group_by],
            {name: parse_type(text) for name, text in outputs.items()},
        )
        engine = import_module(f".on_{table.session.dialect}", __package__)
        result: Table = engine.run(call, table)
        return result

    def _inlined(self, body: str, table: Table) -> Table:
        """Evaluate the body where the parameters are the only columns that have their names."""
        parked = {name: working_name("parked") for name in table.names}
        pairs = [(parameter, table.ref(column)) for parameter, column in self.inputs.items()]
        scope = table.project([*pairs, *((new, table.quote(old)) for old, new in parked.items())])
        sql = scope.expression(body)
        if self.returns:
            sql = cast(sql, scope.type_of(sql), self.returns, table.session)
        result = working_name("result")
        restored = scope.project([*parked.items(), (result, sql)])
        return restored.moved(result, self.output or "")

    def _load(self, table: Table) -> Callable[..., Any]:
        module_name, name = self._place()
        try:
            module = import_module(module_name)
        except Exception as error:
            raise StepError(f"Importing {module_name} failed: {error!r}") from error
        function: Any = module
        for part in name.split("."):
            function = getattr(function, part, None)
        if not callable(function):
            raise StepError(
                f"{module_name} has no function '{name}'.{did_you_mean(name, dir(module))}"
            )
        known = table.findings.variables
        for missing in sorted(set(self.variables) - known.keys()):
            raise StepError(
                f"No earlier step broadcasts '{missing}'.{did_you_mean(missing, known)}"
            )
        return partial(function, **{variable: known[variable] for variable in self.variables})
