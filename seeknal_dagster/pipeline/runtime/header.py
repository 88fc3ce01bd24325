"""A file's PEP 723 header, and whether this environment satisfies it."""

import platform
import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from importlib import metadata
from importlib.util import decode_source

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from seeknal_dagster.pipeline.runtime.failures import CodeError

_BLOCK = re.compile(r"^# /// script[ \t]*\n((?:#.*\n)*?)# ///[ \t]*$", re.MULTILINE)
_PROVIDED = ("seeknal", "seeknal-dagster")


@dataclass(frozen=True)
class Header:
    python: str = ""
    dependencies: tuple[str, ...] = ()

    @property
    def allows_this_python(self) -> bool:
        return SpecifierSet(self.python).contains(platform.python_version(), prereleases=True)

    @property
    def is_satisfied(self) -> bool:
        return self.allows_this_python and _are_installed(self.dependencies, "", set())


def read_header(file: str, source: bytes) -> Header:
    text = decode_source(source)
    block = _BLOCK.search(text)
    if block is None:
        return Header()
    try:
        keys = tomllib.loads(re.sub(r"(?m)^# ?", "", block[1]))
        listed = keys.get("dependencies", [])
        if not isinstance(listed, list):
            raise InvalidRequirement("`dependencies` must be a list")
        needed = [Requirement(str(entry)) for entry in listed]
        python = SpecifierSet(str(keys.get("requires-python", "")))
    except (tomllib.TOMLDecodeError, InvalidRequirement, InvalidSpecifier) as error:
        line = text.count("\n", 0, block.start()) + 1
        raise CodeError(f"The `# /// script` header is invalid: {error}", file, line) from None
    ours = (each for each in needed if canonicalize_name(each.name) not in _PROVIDED)
    return Header(str(python), tuple(sorted(map(str, ours))))


def _are_installed(requirements: Iterable[str], extra: str, seen: set[tuple[str, str]]) -> bool:
    for needed in map(Requirement, requirements):
        if needed.marker and not needed.marker.evaluate({"extra": extra}):
            continue
        try:
            installed = metadata.distribution(needed.name)
        except metadata.PackageNotFoundError:
            return False
        if needed.url or (
            needed.specifier and not needed.specifier.contains(installed.version, prereleases=True)
        ):
            return False
        for name, wanted in {(needed.name, each) for each in needed.extras} - seen:
            seen.add((name, wanted))
            if not _are_installed(installed.requires or (), wanted, seen):
                return False
    return True
