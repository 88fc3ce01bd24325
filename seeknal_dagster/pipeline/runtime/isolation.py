"""Running a function of ours in the environment that a file's header asks for, through `uv`."""

import json
import logging
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from seeknal_dagster.pipeline.runtime.capture import Log
from seeknal_dagster.pipeline.runtime.failures import CodeError
from seeknal_dagster.pipeline.runtime.header import Header
from seeknal_dagster.pipeline.runtime.importing import PACKAGE_FOLDER

_RECORD = "\x1e"
_OUR_LIBRARIES = (
    "duckdb",
    "packaging",
    "pandas",
    "pyarrow",
    "pydantic",
    "pytz",
    "pyyaml",
    "sqlglot",
    "xxhash",
)
_OUR_PYTHON = ">=3.14"
_LINES_SHOWN = 15
# Only this package is borrowed: the folder around it may hold libraries for another Python.
_START = f"""
import sys
from importlib.util import module_from_spec, spec_from_file_location
spec = spec_from_file_location("{PACKAGE_FOLDER.name}", sys.argv[1] + "/__init__.py")
sys.modules[spec.name] = module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
from {__name__} import serve
serve(sys.argv[2])
"""


def run_isolated[Request, Answer](
    header: Header, work: Callable[[Request, Log], Answer], request: Request, log: Log
) -> Answer:
    from uv import find_uv_bin

    # On this Python, uv lays the header's packages over the ones that are installed.
    python, packages = sys.executable, header.dependencies
    if not header.allows_this_python:
        python, packages = f"{header.python},{_OUR_PYTHON}", (*packages, *_OUR_LIBRARIES)
    command = [find_uv_bin(), "run", "--quiet", "--no-project", "--python", python]
    command += [f"--with={package}" for package in packages]
    other_output = []
    with tempfile.TemporaryDirectory(prefix="seeknal-") as folder:
        answer_file = Path(folder, "answer")
        command += ["python", "-P", "-u", "-c", _START, str(PACKAGE_FOLDER), str(answer_file)]
        # The request holds environment values, so its file has no name.
        with tempfile.TemporaryFile() as request_file:
            pickle.dump((work, request), request_file)
            request_file.seek(0)
            process = subprocess.Popen(
                command, stdin=request_file, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
            )
        with process:
            try:
                for line in process.stdout or ():
                    text, _, record = line.decode(errors="replace").partition(_RECORD)
                    if text.strip():
                        other_output.append(text.rstrip())
                        log(logging.INFO, text.rstrip())
                    if record:
                        log(*json.loads(record))
            except BaseException:
                process.terminate()
                raise
        if not answer_file.exists():
            raise CodeError(
                f"`uv run` ended with status {process.returncode} before the code gave a result. "
                "Check the file's `# /// script` header.\n"
                + "\n".join(other_output[-_LINES_SHOWN:])
            )
        answer: Answer | CodeError = pickle.loads(answer_file.read_bytes())
    if isinstance(answer, CodeError):
        raise answer
    return answer


def serve(answer_file: str) -> None:
    """The other end of `run_isolated`."""
    pipe = sys.stdout

    def log(level: int, message: str) -> None:
        pipe.write(f"{_RECORD}{json.dumps([level, message])}\n")

    work, request = pickle.load(sys.stdin.buffer)
    try:
        answer = work(request, log)
    except CodeError as error:
        answer = error
    Path(answer_file).write_bytes(pickle.dumps(answer))
