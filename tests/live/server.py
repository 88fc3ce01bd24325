"""A real `dagster dev`, with its daemon, on loopback."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import dagster as dg
import requests

PATIENCE_SECONDS = 120


def wait_for(condition, what):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.5)
    return found


@dataclass
class Server:
    url: str
    home: Path

    def graphql(self, query, **variables):
        body = {"query": query, "variables": variables}
        answer = requests.post(f"{self.url}/graphql", json=body, timeout=60).json()
        assert "errors" not in answer, answer
        return answer["data"]

    def assets(self):
        with suppress(requests.ConnectionError):
            return self.graphql("{ assetNodes { assetKey { path } } }")["assetNodes"]

    def selector(self, **more):
        [found] = self.graphql(
            "{ repositoriesOrError { ... on RepositoryConnection { nodes { name location { name } } } } }"
        )["repositoriesOrError"]["nodes"]
        return {
            "repositoryName": found["name"],
            "repositoryLocationName": found["location"]["name"],
            **more,
        }

    def launch(self, job, **run_config):
        mutation = "mutation($p: ExecutionParams!) { launchRun(executionParams: $p) { ... on LaunchRunSuccess { run { id } } } }"
        parameters = {"selector": self.selector(jobName=job), "runConfigData": run_config}
        return self.graphql(mutation, p=parameters)["launchRun"]["run"]["id"]

    def runs(self, **tags):
        """Oldest first."""
        with self.instance() as instance:
            return instance.get_runs(
                dg.RunsFilter(tags={f"dagster/{k}": v for k, v in tags.items()})
            )[::-1]

    def finished(self, run_id):
        with self.instance() as instance:
            wait_for(lambda: instance.get_run_by_id(run_id).is_finished, "the run to finish")
            return instance.get_run_by_id(run_id)

    def steps(self, run_id):
        with self.instance() as instance:
            return {
                step.step_key: step.status.value for step in instance.get_run_step_stats(run_id)
            }

    def instance(self):
        return dg.DagsterInstance.from_config(str(self.home))


@contextmanager
def dagster_dev(root, command=None):
    """`command` is given the port. By default it is `seeknal-dagster dev`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = command or [sys.executable, "-m", "seeknal_dagster", "dev"]
    variables = {name: value for name, value in os.environ.items() if name != "DAGSTER_HOME"}
    process = subprocess.Popen(
        [*command, "--port", str(port)], cwd=root, env=variables, start_new_session=True
    )
    try:
        server = Server(f"http://127.0.0.1:{port}", root / ".dagster")
        wait_for(lambda: process.poll() is not None or server.assets(), "the assets to load")
        assert process.poll() is None
        yield server
    finally:
        process.send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            process.wait(30)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
