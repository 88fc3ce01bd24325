"""Running a function in one task on an executor, so that its data stays off the driver."""

import pickle
import socket
import tempfile
import traceback
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from seeknal_dagster.engines.spark.session import SparkSqlSession, spark_errors
from seeknal_dagster.errors import BuildError, SeeknalError

_DISTRIBUTION = "seeknal-dagster"
_LOST = "seeknal: the task was started before"


class ExecutorTraceback(Exception):
    """The cause of an error that was raised in another process."""


@dataclass(frozen=True)
class _Failure:
    error: Exception
    cause: ExecutorTraceback | None = None


def run_in_task[T](
    session: SparkSqlSession, work: Callable[[], T], scratch: Path, visible: Sequence[Path] = ()
) -> T:
    """Call `work` at most once, whatever Spark retries, and return or raise what it does.

    `work` and its result are pickled, so they hold no session and no rows. The executor must see
    the folder `scratch` and the paths in `visible`. Cancelling the session's jobs ends the task.
    """
    from pyspark import cloudpickle

    ticket = Path(tempfile.mkdtemp(dir=scratch))
    # Opaque to Spark, so that a worker which cannot unpickle it can still say why.
    call = cloudpickle.dumps(lambda: _once(work, ticket, visible))  # type: ignore[no-untyped-call]
    try:
        with spark_errors(None):
            tasks = session.spark.sparkContext.parallelize([0], numSlices=1)
            [answer] = tasks.map(_entry_point(call)).collect()
    except BuildError as error:
        if _LOST not in f"{error.__cause__}":
            raise
        raise BuildError(
            "Spark lost the task before it had finished, as when a worker stops or runs out of "
            "memory. Run again, or give the node `retries`."
        ) from None
    if isinstance(answer, str):
        raise BuildError(answer)
    result: T = pickle.loads(answer)
    if isinstance(result, _Failure):
        raise result.error from result.cause
    return result


def _entry_point(call: bytes) -> Callable[[int], bytes | str]:
    """Pickled by value, so it must refer to nothing of this package."""
    name, wanted = _DISTRIBUTION, version(_DISTRIBUTION)

    def enter(_: int) -> bytes | str:
        import sys

        try:
            installed = version(name)
        except ModuleNotFoundError:
            installed = "none"
        if installed == wanted:
            return bytes(pickle.loads(call)())
        return (
            f"Spark's workers need {name} {wanted}, and {sys.executable} on "
            f"{socket.gethostname()} has {installed}. Install it there, or name another Python "
            "in `spark.pyspark.python`."
        )

    return enter


def _once(work: Callable[[], Any], ticket: Path, visible: Sequence[Path]) -> bytes:
    from filelock import FileLock

    for path in (ticket, *visible):
        if not path.exists():
            message = (
                f"Spark's worker on {socket.gethostname()} does not see the driver's files in "
                f"{path.parent}. Mount them at that path, or give the node `engine: duckdb`."
            )
            return pickle.dumps(_Failure(BuildError(message)))
    # A speculative copy waits here until the first has answered, and Spark then discards it.
    with FileLock(ticket / "running"):
        try:
            (ticket / "started").mkdir()
        except FileExistsError:
            raise RuntimeError(_LOST) from None
        return pickle.dumps(_outcome(work))


def _outcome(work: Callable[[], Any]) -> Any:
    """An error is returned, since Spark would log it, secrets and all, and try the task again."""
    try:
        return work()
    except (SeeknalError, OSError) as error:
        if isinstance(error.__cause__, ModuleNotFoundError):
            return _Failure(BuildError(f"On Spark's worker {socket.gethostname()}: {error}"))
        cause = ExecutorTraceback(traceback.format_exc()) if error.__cause__ else None
        return _Failure(error, cause)
    except Exception:  # noqa: BLE001 - The driver raises it.
        bug = RuntimeError("A task on Spark met an error that it does not expect.")
        return _Failure(bug, ExecutorTraceback(traceback.format_exc()))
