"""Importing a package that only one of our extras installs."""

from importlib import import_module
from types import ModuleType

from seeknal_dagster.errors import BuildError


def import_extra(module: str, extra: str) -> ModuleType:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise BuildError(
            f"The package {error.name} is not installed. "
            f"Install it with: pip install 'seeknal-dagster[{extra}]'"
        ) from error
