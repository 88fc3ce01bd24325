"""The settings that Spark is started with, beneath and above the user's own."""

import os
from collections.abc import Mapping

from seeknal_dagster.project.secrets import is_secret_name

Config = Mapping[str, str]

STORAGE: Config = {
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    "spark.sql.parquet.datetimeRebaseModeInWrite": "CORRECTED",
    "spark.sql.parquet.writeLegacyFormat": "false",
    "spark.sql.files.ignoreCorruptFiles": "false",
    "spark.sql.files.ignoreMissingFiles": "false",
}
"""What makes both engines read the same values from a file. No user setting replaces these."""

# Spark's own log quotes the values that a task failed on, which may be secret or masked.
_QUIET = {"spark.log.level": "OFF", "spark.ui.showConsoleProgress": "false"}
_ON_THIS_MACHINE = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.ui.enabled": "false",
}
_OWN_INSTALLATION = ("SPARK_HOME", "SPARK_CONF_DIR", "PYSPARK_SUBMIT_ARGS", "PYSPARK_GATEWAY_PORT")
_TUNING = ("shuffle", "adaptive", "autoBroadcast", "broadcast", "files", "codegen", "execution")


def is_local(config: Config) -> bool:
    """Without a master in `config`, a Spark installation's own files may name a cluster."""
    if "spark.master" in config:
        return config["spark.master"].startswith("local")
    return not any(name in os.environ for name in _OWN_INSTALLATION)


def launch_config(config: Config, name: str) -> dict[str, str]:
    return {
        "spark.app.name": name,
        **_QUIET,
        **(_ON_THIS_MACHINE if is_local(config) else {}),
        **config,
    }


def session_defaults(timezone: str) -> dict[str, str]:
    return {
        "spark.sql.session.timeZone": timezone,
        "spark.sql.ansi.enabled": "true",
        # Or `${...}` in a parameter's value would be replaced, even inside a literal.
        "spark.sql.variable.substitute": "false",
        # Or a cached table of ten rows is stored as 200 files.
        "spark.sql.optimizer.canChangeCachedPlanOutputPartitioning": "true",
    }


def deciding_results(config: Config) -> dict[str, str]:
    """The settings that can change a table, unlike those for speed and resources."""
    tuning = tuple(f"spark.sql.{name}" for name in _TUNING)
    return {
        key: value
        for key, value in sorted(config.items())
        if key.startswith("spark.sql.") and not (key.startswith(tuning) or is_secret_name(key))
    }
