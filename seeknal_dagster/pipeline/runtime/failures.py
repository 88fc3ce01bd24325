"""Turning an exception in users' code into a message that points to their line."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import decode_source

from seeknal_dagster.errors import BuildError, SeeknalError
from seeknal_dagster.pipeline.runtime.importing import Workspace

_MOST_FRAMES = 20


class CodeError(BuildError):
    """Users' code failed. `file` and `line` are the innermost place in the project."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        super().__init__(message)
        self.file, self.line = file, line


@contextmanager
def reported(workspace: Workspace, *, only_from_project: bool = False) -> Iterator[None]:
    try:
        yield
    except (Exception, SystemExit) as error:
        places = _places(error, workspace)
        if only_from_project and not places:
            raise
        lines = [_headline(error)]
        for file, line, function in places[-_MOST_FRAMES:]:
            text = decode_source(workspace.source(file)).split("\n")[line - 1 : line]
            lines.append(f'  File "{file}", line {line}, in {function}')
            lines += [f"    {each.strip()}" for each in text]
        if error.__cause__ and not isinstance(error, SeeknalError):
            lines.append(f"Caused by {_headline(error.__cause__)}")
        raise CodeError("\n".join(lines), *(places[-1][:2] if places else ())) from None


def _places(error: BaseException, workspace: Workspace) -> list[tuple[str, int, str]]:
    places = [
        (file, line, frame.f_code.co_name)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if (file := workspace.name_of(frame.f_code.co_filename))
        and (workspace.code_root / file).is_file()
    ]
    if isinstance(error, SyntaxError) and (file := workspace.name_of(error.filename)):
        places.append((file, error.lineno or 1, "<module>"))
    return places


def _headline(error: BaseException) -> str:
    if isinstance(error, SystemExit):
        return f"The code called sys.exit({error.code!r}). Return a table, or raise an error."
    if isinstance(error, SeeknalError):
        return str(error)
    text = error.msg if isinstance(error, SyntaxError) else str(error)
    headline = f"{type(error).__name__}: {text}".removesuffix(": ")
    if isinstance(error, ModuleNotFoundError):
        if (error.name or "").startswith("seeknal."):
            return f"{headline}. That part of Seeknal's library is not provided."
        return f"{headline}. Install it, or list it in the file's `# /// script` header."
    return headline
