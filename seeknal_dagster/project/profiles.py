"""The profiles and `.env`: what differs from one machine to the next."""

import os
import re
from collections import ChainMap
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from seeknal_dagster.errors import BuildError, Fault, ProjectError, did_you_mean
from seeknal_dagster.models import OpenModel
from seeknal_dagster.project.secrets import MASK, is_secret_name, secrets_in
from seeknal_dagster.project.validation import validate, without_empty_keys
from seeknal_dagster.project.yaml_files import read_existing

_SOURCE_TYPE_ALIASES = {"postgres": "postgresql", "jsonl": "json"}
_PROFILE_VARIABLE = re.compile(r"\$\{(\w+)(?::([^}]*))?\}|\$([A-Za-z_]\w*)")


class Profiles(OpenModel):
    connections: dict[str, dict[str, Any] | None] = Field(default_factory=dict, repr=False)
    source_defaults: dict[str, dict[str, Any] | None] = Field(default_factory=dict)
    materialization: dict[str, Any] | None = Field(None, repr=False)
    """Defaults for Iceberg."""

    def defaults_for(self, source_type: str) -> dict[str, Any]:
        """Default `params`, with `${NAME}` rewritten so that the node's resolver expands it."""
        shared_entry = _SOURCE_TYPE_ALIASES.get(source_type, source_type)
        defaults = self.source_defaults.get(source_type) or self.source_defaults.get(shared_entry)
        return {key: _expanded(key, value, _as_template) for key, value in (defaults or {}).items()}

    def connection(self, name: str, variables: Mapping[str, str]) -> dict[str, Any]:
        """A connection's keys, with `${NAME}` expanded."""
        if name not in self.connections:
            hint = did_you_mean(name, self.connections)
            raise BuildError(
                f"There is no connection '{name}'. Add it under `connections` in profiles.yml."
                + hint
            )
        return _with_variables(f"The connection '{name}'", self.connections[name], variables)

    def iceberg_catalogs(self, variables: Mapping[str, str]) -> list[dict[str, Any]]:
        """The places that name an Iceberg catalog, best first, with `${NAME}` expanded."""
        places = [(self.materialization or {}).get("catalog"), self.source_defaults.get("iceberg")]
        return [_with_variables("The Iceberg catalog", keys, variables) for keys in places]

    def secrets(self, variables: Mapping[str, str]) -> dict[str, str]:
        """The passwords and environment values of the profile, with what stands for each."""
        parts = [self.connections, self.source_defaults, self.materialization]
        stand_ins = dict.fromkeys(secrets_in(parts), MASK)
        for variable in _PROFILE_VARIABLE.finditer(str(self.connections)):
            if (name := variable[1] or variable[3]) in variables:
                stand_ins[variables[name]] = f"${{{name}}}"
        for text in list(stand_ins):
            fallback = _expanded("password", text, lambda variable: variable[2] or "")
            stand_ins.setdefault(fallback, stand_ins[text])
        return stand_ins


def _with_variables(
    owner: str, keys: dict[str, Any] | None, variables: Mapping[str, str]
) -> dict[str, Any]:
    def expand(variable: re.Match[str]) -> str:
        value = variables.get(variable[1] or variable[3], variable[2])
        if value is None:
            raise BuildError(
                f"{owner} needs the environment variable "
                f"{variable[1] or variable[3]}, which is not set. Set it, or put it in .env."
            )
        return value

    return {
        key: _expanded(key, value, expand) for key, value in without_empty_keys(keys or {}).items()
    }


def _expanded(key: str, value: Any, expand: Callable[[re.Match[str]], str]) -> Any:
    if not isinstance(value, str):
        return value
    # In `pa$word` no variable is meant, and an error about one would show half the password.
    is_literal = (
        is_secret_name(key) and "${" not in value and not _PROFILE_VARIABLE.fullmatch(value)
    )
    return value if is_literal else _PROFILE_VARIABLE.sub(expand, value)


def _as_template(variable: re.Match[str]) -> str:
    fallback = "" if variable[2] is None else f"|{variable[2]}"
    return f"{{{{ env:{variable[1] or variable[3]}{fallback} }}}}"


def read_profiles(root: Path, chosen: Path | None, environment: str) -> Profiles:
    if chosen is not None and not chosen.is_file():
        raise ProjectError([Fault("The profile file does not exist.", str(chosen))])
    home = Path(os.environ.get("SEEKNAL_BASE_CONFIG_PATH") or "~/.seeknal").expanduser()
    names = [f"profiles-{environment}.yml", "profiles.yml"]
    candidates = (
        [chosen] if chosen else [folder / name for name in names for folder in (root, home)]
    )
    found = [validate(Profiles, *document) for document in read_existing(root, candidates)]
    # Each connection, and each type's defaults, come whole from the first file that has them.
    return Profiles(
        connections=dict(ChainMap(*(each.connections for each in found))),
        source_defaults=dict(ChainMap(*(each.source_defaults for each in found))),
        materialization=next(
            (each.materialization for each in found if each.materialization), None
        ),
    )


def read_variables(root: Path) -> Mapping[str, str]:
    """The process's environment over the nearest `.env`, which is not loaded into the process."""
    for folder in (root, *root.parents[:3]):
        if (folder / ".env").is_file():
            from dotenv import dotenv_values

            values = dotenv_values(folder / ".env", encoding="utf-8-sig")
            return {**{k: v for k, v in values.items() if v is not None}, **os.environ}
    return dict(os.environ)
