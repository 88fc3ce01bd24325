"""The distributed engine: one Spark application for a run, started when a node first needs it."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from seeknal_dagster.engines.spark import config as spark_config
from seeknal_dagster.engines.spark.session import SparkSqlSession, spark_errors, unless_stopped
from seeknal_dagster.errors import BuildError
from seeknal_dagster.extras import import_extra
from seeknal_dagster.project.settings import Settings

if TYPE_CHECKING:
    from pyspark import SparkContext
    from pyspark.sql import SparkSession

Launcher = Callable[[dict[str, str]], "SparkSession"]

LOG = logging.getLogger("seeknal_dagster")

_LOGS_OF_FAILED_QUERIES = ("SQLQueryContextLogger", "DataFrameQueryContextLogger")


def get_or_create(config: dict[str, str]) -> SparkSession:
    from pyspark.sql import SparkSession

    return SparkSession.builder.config(map=dict(config)).getOrCreate()


class SparkEngine:
    def __init__(self, name: str, settings: Settings) -> None:
        self._name, self._timezone, self._config = name, settings.timezone, settings.spark
        self.launch: Launcher = get_or_create
        """Given Spark's config, which is empty if Spark is already running."""
        self._root: SparkSession | None = None
        self._is_ours = False
        self._failure: BuildError | None = None
        self._settings: dict[str, str] = {}
        self._lock = threading.Lock()
        self._active: set[str] = set()

    @contextmanager
    def session(self, description: str) -> Iterator[SparkSqlSession]:
        """Its views and settings are its own. Use it on the thread that opens it."""
        root, tag = self._started(), f"seeknal-{os.urandom(6).hex()}"
        application = root.sparkContext
        with spark_errors(None):
            session = SparkSqlSession(root.newSession())
            for key, value in self._settings.items():
                session.spark.conf.set(key, value)
            application.addJobTag(tag)
            application.setJobDescription(description)
        self._active.add(tag)
        try:
            with spark_errors(None):
                yield session
        finally:
            self._active.remove(tag)
            with unless_stopped(), spark_errors(None):
                application.cancelJobsWithTag(tag)
                application.removeJobTag(tag)
                session.uncache()

    def interrupt(self) -> None:
        """Cancel the jobs that are running, from any thread. Other users of Spark keep theirs."""
        if self._root:
            with unless_stopped():
                for tag in list(self._active):
                    self._root.sparkContext.cancelJobsWithTag(tag)

    def close(self) -> None:
        if self._root and self._is_ours:
            from py4j.protocol import Py4JError

            with suppress(Py4JError, ConnectionError):  # Its JVM is gone already.
                self._root.stop()

    def _started(self) -> SparkSession:
        with self._lock:
            if self._failure:  # Each node would wait for the same failure again.
                raise BuildError(str(self._failure))
            if self._root is None:
                try:
                    import_extra("pyspark", "spark")
                    with spark_errors(None):
                        self._root = self._start()
                except BuildError as error:
                    self._failure = error
                    raise
            return self._root

    def _start(self) -> SparkSession:
        from pyspark.logger import PySparkLogger
        from pyspark.sql import SparkSession

        for name in _LOGS_OF_FAILED_QUERIES:  # They repeat the error before it is redacted.
            PySparkLogger.getLogger(name).disabled = True
        if spark_config.is_local(self._config):
            os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
            os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
        self._is_ours = not _is_running(SparkSession)
        config = spark_config.launch_config(self._config, self._name) if self._is_ours else {}
        try:
            with spark_errors(None), _output_to_standard_error():
                root = self.launch(config)
        except BuildError as error:
            raise BuildError(
                "Spark did not start. It needs Java 25, or 21 for Spark 4.1; check `spark` in the "
                f"project file too. {error}"
            ) from error
        given = dict(root.sparkContext.getConf().getAll())
        _choose_python(root.sparkContext, given)
        defaults = spark_config.session_defaults(self._timezone)
        self._settings = {key: given.get(key, value) for key, value in defaults.items()}
        self._settings |= {**self._settable(root, given), **spark_config.STORAGE}
        return root

    def _settable(self, root: SparkSession, given: dict[str, str]) -> dict[str, str]:
        """A new session inherits only what the application was started with."""
        from pyspark.errors import AnalysisException

        trial, settable = root.newSession(), {}
        for key, value in self._config.items():
            if given.get(key) != value:
                try:
                    with spark_errors(None):
                        trial.conf.set(key, value)
                    settable[key] = value
                except BuildError as error:
                    if not isinstance(error.__cause__, AnalysisException):
                        raise
                    if not self._is_ours:
                        LOG.warning(f"Spark was already running, so {key} has no effect.")
        return settable


def _choose_python(application: SparkContext, given: dict[str, str]) -> None:
    """PySpark reads only PYSPARK_PYTHON, as it starts, and its default may lack this package."""
    if named := given.get("spark.pyspark.python"):
        application.pythonExec = named
    elif spark_config.is_local(given) and application.pythonExec == "python3":
        application.pythonExec = sys.executable


def _is_running(sessions: type[SparkSession]) -> bool:
    from pyspark.errors import PySparkRuntimeError

    try:
        sessions.active()
    except PySparkRuntimeError:
        return False
    return True


@contextmanager
def _output_to_standard_error() -> Iterator[None]:
    """The JVM keeps the standard output that it starts with, and that is for results alone."""
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        os.dup2(original, 1)
        os.close(original)
