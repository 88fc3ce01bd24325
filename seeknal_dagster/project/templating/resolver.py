"""Resolving Seeknal's `{{ }}`, which is plain substitution and not Jinja."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any, NamedTuple

from seeknal_dagster.errors import UsageError, did_you_mean
from seeknal_dagster.project.limits import MAX_SNIPPET_DEPTH, MAX_TEXT_BYTES
from seeknal_dagster.project.parameters import RunParameters, parse_date
from seeknal_dagster.project.templating.substitution import Part, SubstitutedText, Value

PLACEHOLDER = re.compile(r"\{\{([^{}]*+)\}\}")

_CALL = re.compile(r"(\w+)\s*+(?:\((.*)\))?", re.DOTALL)
_MOST_KEYS_LISTED = 200
_LEAST_VALUE_BYTES = 64


def _month_start(base: date, months: int) -> date:
    year, month = divmod(base.year * 12 + base.month - 1 + months, 12)
    return date(year, month + 1, 1)


_DATE_FUNCTIONS: dict[str, Callable[[date, int], date]] = {
    "today": lambda base, days: base + timedelta(days),
    "yesterday": lambda base, days: base + timedelta(days - 1),
    "month_start": _month_start,
    "year_start": lambda base, years: date(base.year + years, 1, 1),
}


class TemplateError(Exception):
    """An expression that cannot be resolved."""


class UnsetVariableError(TemplateError):
    """A fault only where the node is to run, since other machines have other variables."""


class Problem(NamedTuple):
    error: TemplateError
    placeholder: str
    snippet: str | None
    """The common key in whose text the placeholder stands."""


@dataclass
class Resolver:
    """Resolves the strings of one node, and remembers what they drew on."""

    common: Mapping[str, str]
    run: RunParameters | None
    """None resolves common keys alone, as the manifest does."""
    variables: Mapping[str, str] = field(default_factory=dict)
    node_params: Mapping[str, Any] = field(default_factory=dict)
    dialect: str = "duckdb"
    ignore_run_identity: bool = False
    """Give the run's id and time of day a fixed text, so that they rebuild nothing."""

    used: dict[str, str] = field(default_factory=dict, init=False)
    """The text of each common key, parameter, variable and date, under a user's name for it."""
    used_parameters: dict[str, Any] = field(default_factory=dict, init=False)
    secrets: dict[str, str] = field(default_factory=dict, init=False)
    reads_run_identity: bool = field(default=False, init=False)
    problems: list[Problem] = field(default_factory=list, init=False)
    _snippets: dict[tuple[str, bool], list[Part]] = field(default_factory=dict, init=False)

    def resolve(self, text: str, *, in_param: bool = False) -> Any:
        """The resolved text, or the list or mapping that a lone placeholder stands for."""
        if "{{" not in text:
            return text
        parts = self._expand(text, (), in_param)
        if all(isinstance(part, str) for part in parts):
            return "".join(map(str, parts))
        lone = parts[0]
        if len(parts) == 1 and isinstance(lone, Value) and isinstance(lone.value, list | dict):
            return lone.value
        return SubstitutedText(parts, self.dialect)

    def run_parameter(self, name: str) -> Value | None:
        if self.run is None or name not in self.run.values:
            return None
        value = self.run.values[name]
        if name != "run_id":
            self.used[f"parameter {name}"], self.used_parameters[name] = str(value), value
        return Value(value, f"{{{{ {name} }}}}")

    def _expand(self, text: str, trail: tuple[str, ...], in_param: bool) -> list[Part]:
        parts: list[Part] = []
        position = size = 0
        for match in PLACEHOLDER.finditer(text):
            try:
                found = self._look_up(match[1].strip(), trail, in_param)
                size += sum(map(_size, found or ()))
                if size + len(text) > MAX_TEXT_BYTES:
                    raise TemplateError(
                        f"The resolved text is larger than the limit of {MAX_TEXT_BYTES >> 20} MB."
                    )
            except TemplateError as error:
                self.problems.append(Problem(error, match[0], trail[-1] if trail else None))
                if size + len(text) > MAX_TEXT_BYTES:
                    return [match[0]]
                found = None
            if found is not None:
                _append(parts, [text[position : match.start()], *found])
                position = match.end()
        _append(parts, [text[position:]])
        return parts

    def _look_up(self, name: str, trail: tuple[str, ...], in_param: bool) -> list[Part] | None:
        call = _CALL.fullmatch(name)
        is_variable = name.startswith("env:") or bool(call and call[1] == "env" and call[2])
        if self.run is not None:
            if name == "run_id":
                self.reads_run_identity = True
                if self.ignore_run_identity:
                    return [name]
            if parameter := self.run_parameter(name):
                return [parameter]
            if name in self.node_params and not in_param:
                return self._node_param(name, trail)
            if name == "run_id":
                return [Value(self.run.run_id, "{{ run_id }}")]
            if name == "run_date":
                return [self._run_date(self.run)]
            if call and call[1] in _DATE_FUNCTIONS:
                return [self._date(self.run, call[1], (call[2] or "").strip(" '\""))]
            if is_variable:
                return self._variable(name)
        if "." in name and self.common and not (is_variable or call or name in self.node_params):
            return self._snippet(name, trail, in_param)
        return None

    def _node_param(self, name: str, trail: tuple[str, ...]) -> list[Part]:
        value = self.node_params[name]
        if isinstance(value, str) and "{{" in value:
            return self._expand(value, trail, in_param=True)
        if isinstance(value, list):
            value = [self.resolve(v, in_param=True) if isinstance(v, str) else v for v in value]
        return [Value(value, f"{{{{ {name} }}}}", trusted=True)]

    def _run_date(self, run: RunParameters) -> str:
        self.reads_run_identity = True
        day = self.used["the date"] = run.now.date().isoformat()
        return day if self.ignore_run_identity else run.now.replace(tzinfo=None).isoformat()

    def _date(self, run: RunParameters, function: str, argument: str) -> str:
        base = run.day
        fixed = self.node_params.get("today")
        try:
            if self.run_parameter("today") is None and fixed is not None:
                without_params = Resolver(self.common, run, self.variables)
                base = parse_date(without_params.resolve(str(fixed)), "The param `today`")
            result = _DATE_FUNCTIONS[function](base, int(argument or 0)).isoformat()
        except UsageError as error:
            raise TemplateError(str(error)) from None
        except ValueError, OverflowError:
            message = f"{function}() takes a whole number, as in {function}(-1), not '{argument}'."
            raise TemplateError(message) from None
        self.used["the date"] = base.isoformat()
        return result

    def _variable(self, expression: str) -> list[Part]:
        if expression.startswith("env:"):
            name, has_fallback, fallback = expression.removeprefix("env:").partition("|")
        else:
            name, has_fallback, fallback = expression.partition("(")[2][:-1].partition(",")
            name, fallback = name.strip().strip("'\""), fallback.strip().strip("'\"")
        name = name.strip()
        label, value = f"{{{{ env:{name} }}}}", self.variables.get(name)
        self.used[f"environment variable {name}"] = fallback if value is None else value
        if value is not None:
            self.secrets[value] = label
            return [Value(value, label)]
        if has_fallback:
            return [Value(fallback, label, trusted=True)]
        raise UnsetVariableError(
            f"The environment variable {name} is not set. Set it, put it in .env, or give a "
            f"fallback as in {{{{ env:{name}|fallback }}}}."
        )

    def _snippet(self, key: str, trail: tuple[str, ...], in_param: bool) -> list[Part]:
        if key not in self.common:
            keys = sorted(self.common)
            listed = keys[:_MOST_KEYS_LISTED] + ["..."] * (len(keys) > _MOST_KEYS_LISTED)
            raise TemplateError(
                f"Unknown common config key '{{{{ {key} }}}}'. "
                f"Available keys: {', '.join(listed)}.{did_you_mean(key, keys, cutoff=0.4)}"
            )
        if key in trail:
            cycle = " -> ".join([*trail[trail.index(key) :], key])
            raise TemplateError(f"These common keys form a cycle: {cycle}. Remove one use.")
        if len(trail) == MAX_SNIPPET_DEPTH:
            raise TemplateError(
                f"Common keys are nested more than {MAX_SNIPPET_DEPTH} deep, from {trail[0]}."
            )
        self.used[key] = self.common[key]
        if (key, in_param) not in self._snippets:
            self._snippets[key, in_param] = self._expand(self.common[key], (*trail, key), in_param)
        return self._snippets[key, in_param]


def _size(part: Part) -> int:
    """Even an empty value takes memory, and snippets can double it as they can double text."""
    return len(part) if isinstance(part, str) else max(len(str(part)), _LEAST_VALUE_BYTES)


def _append(parts: list[Part], new: list[Part]) -> None:
    """Join neighbouring text, so that snippets that double each other stay a short list."""
    for part in new:
        if isinstance(part, str) and parts and isinstance(parts[-1], str):
            parts[-1] += part
        elif part != "":
            parts.append(part)
