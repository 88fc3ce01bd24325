"""Throw-away object storage (SeaweedFS) and Iceberg's own REST catalog, on loopback."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

import requests
from pyarrow.fs import S3FileSystem

from tests.projects import CHECKOUT

BUCKET, KEY, SECRET, REGION = "lake", "keeper", "s3cret-of-the-bucket", "eu-north-1"
CLIENT = "seeknal"
TOKEN = f"client-credentials-token:sub={CLIENT}"
"""What the catalog gives that client."""
QUICK_JVM = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def jars(pom, folder, *options):
    listing = folder / "classpath"
    goal = ["dependency:build-classpath", f"-Dmdep.outputFile={listing}", *options]
    subprocess.run(["mvn", "-q", "-B", "-f", Path(__file__).parent / pom, *goal], check=True)
    return listing.read_text().split(":")


def s3_properties(endpoint):
    return {
        "s3.endpoint": endpoint,
        "s3.region": REGION,
        "s3.access-key-id": KEY,
        "s3.secret-access-key": SECRET,
    }


@contextmanager
def object_storage(folder):
    """Gives its endpoint."""
    weed = shutil.which("weed", path=f"{os.environ['PATH']}:{CHECKOUT}/.venv/seaweedfs/bin")
    assert weed, "SeaweedFS is missing. Run .ci/system-packages."
    login = {"accessKey": KEY, "secretKey": SECRET}
    identity = {"name": KEY, "credentials": [login], "actions": ["Admin"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("s3", "master", "volume", "filer")
    ports = _free_ports([f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")])
    command = [weed, "server", "-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-master.telemetry=false"]
    command += ["-dir=.", "-master.peers=none", "-master.volumeSizeLimitMB=64", "-volume.max=30"]
    command += ["-volume.minFreeSpace=0", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]
    command += ["-s3.localSocket=s3.sock", "-filer.localSocket=filer.sock"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    with _running(command, folder, endpoint):
        place = {"endpoint_override": endpoint, "region": REGION, "allow_bucket_creation": True}
        S3FileSystem(access_key=KEY, secret_key=SECRET, **place).create_dir(BUCKET)
        yield endpoint


@contextmanager
def rest_catalog(folder, endpoint):
    """Gives its address, without the `/catalog` that Seeknal appends."""
    [port] = _free_ports(["catalog"]).values()
    properties = s3_properties(endpoint) | {
        "uri": "jdbc:sqlite:catalog.db",
        "clients": 1,
        "warehouse": f"s3://{BUCKET}/tables",
        "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
        "client.region": REGION,
        "s3.path-style-access": "true",
    }
    command = ["java", *QUICK_JVM, "-cp", ":".join(jars("rest_catalog/pom.xml", folder))]
    command += [Path(__file__).parent / "rest_catalog/Serve.java", str(port), TOKEN]
    command += [f"{key}={value}" for key, value in properties.items()]
    with _running(command, folder, uri := f"http://127.0.0.1:{port}"):
        yield uri


def _free_ports(names):
    with ExitStack() as held:
        listeners = {n: held.enter_context(socket.create_server(("127.0.0.1", 0))) for n in names}
        return {name: listener.getsockname()[1] for name, listener in listeners.items()}


@contextmanager
def _running(command, folder, url):
    log = folder / "log"
    with log.open("w") as output:
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 90
        while not _answers(url):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.1)
        yield
    finally:
        process.kill()
        process.wait()


def _answers(url):
    try:
        requests.get(url, timeout=30)
    except requests.ConnectionError:
        return False
    return True
