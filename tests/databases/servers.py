"""Throw-away PostgreSQL, MariaDB and MySQL servers on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from getpass import getuser
from pathlib import Path

import pymysql
from adbc_driver_postgresql import dbapi

from tests.projects import CHECKOUT

PASSWORD = "s3cret w'rd@/%"


@dataclass(frozen=True)
class Server:
    type: str
    port: int
    user: str
    database: str
    certificate: Path | None = None

    @property
    def profile(self):
        keys = {key: getattr(self, key) for key in ("type", "port", "user", "database")}
        return {**keys, "host": "127.0.0.1", "password": PASSWORD}

    def connect(self):
        if self.type == "mysql":
            options = {key: value for key, value in self.profile.items() if key != "type"}
            several = pymysql.constants.CLIENT.MULTI_STATEMENTS
            return pymysql.connect(**options, autocommit=True, client_flag=several)
        password = PASSWORD.replace("'", r"\'")
        place = f"host=127.0.0.1 port={self.port} dbname={self.database}"
        return dbapi.connect(f"{place} user={self.user} password='{password}'", autocommit=True)

    def execute(self, *statements):
        with closing(self.connect()) as connection, closing(connection.cursor()) as cursor:
            for statement in statements:
                (cursor.execute if self.type == "mysql" else cursor.executescript)(statement)

    def rows(self, query):
        with closing(self.connect()) as connection, closing(connection.cursor()) as cursor:
            cursor.execute(query)
            return list(cursor.fetchall())

    def new_database(self, options=""):
        name = f"db_{os.urandom(4).hex()}"
        self.execute(f"CREATE DATABASE {name} {options}")
        return replace(self, database=name)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def postgresql(*, tls=False):
    """Its default collation is a linguistic one, as on most real servers."""
    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=Path())
    server = Server("postgresql", free_port(), "keeper", "postgres")
    with _home() as (folder, account):
        (folder / "password").write_text(PASSWORD)
        create = [programs / "initdb", "-D", "data", "-U", server.user, "--pwfile=password", "-N"]
        create += ["-A", "scram-sha-256", "-E", "UTF8", "--locale=C.UTF-8"]
        create += ["--locale-provider=icu", "--icu-locale=en-US"]
        subprocess.run(create, check=True, capture_output=True, **account)
        start = [programs / "postgres", "-D", "data", "-F", "-h", "127.0.0.1", "-k", ""]
        start += ["-p", str(server.port), "-c", "timezone=Asia/Jakarta", "-c", "datestyle=German"]
        if tls:
            server = replace(server, certificate=write_certificate(folder / "data", **account))
            start += ["-c", "ssl=on"]
        with _running(start, account, server, signal.SIGINT):
            yield server


@contextmanager
def mariadb(*, tls=False):
    server = Server("mysql", free_port(), "keeper", "mysql")
    with _home() as (folder, account):
        common = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        create = ["mariadb-install-db", *common, "--skip-test-db", "--skip-name-resolve"]
        subprocess.run(create, check=True, capture_output=True, **account)
        start = [shutil.which("mariadbd") or "/usr/sbin/mariadbd", *common]
        if tls:
            server = replace(server, certificate=write_certificate(folder, **account))
            start += [f"--ssl-cert={folder}/server.crt", f"--ssl-key={folder}/server.key"]
        with _running([*start, *_serving(server, folder)], account, server, signal.SIGTERM):
            yield server


@contextmanager
def mysql():
    server = Server("mysql", free_port(), "keeper", "mysql")
    with tempfile.TemporaryDirectory(prefix="seeknal-server-") as folder:
        # As the caller, since another user may not reach the checkout.
        start = [CHECKOUT / ".venv/mysql/bin/mysqld", "--no-defaults", f"--user={getuser()}"]
        start += [f"--datadir={folder}/data", "--innodb-redo-log-capacity=8M", "--skip-log-bin"]
        subprocess.run([*start, "--initialize-insecure"], check=True, capture_output=True)
        start += ["--mysqlx=OFF", "--performance-schema=OFF", *_serving(server, Path(folder))]
        with _running(start, {"cwd": folder}, server, signal.SIGTERM):
            yield server


def _serving(server, folder):
    """The options that MariaDB and MySQL share."""
    user, password = f"{server.user}@'127.0.0.1'", PASSWORD.replace("'", "''")
    (folder / "users.sql").write_text(
        f"CREATE USER {user} IDENTIFIED BY '{password}';\nGRANT ALL ON *.* TO {user};\n"
    )
    return [
        *("--bind-address=127.0.0.1", f"--port={server.port}", f"--socket={folder}/socket"),
        *("--skip-name-resolve", f"--init-file={folder}/users.sql"),
        *("--default-time-zone=+07:00", "--character-set-server=utf8mb4"),
    ]


def write_certificate(folder, **account):
    """Signed by itself, for the address 127.0.0.1 alone."""
    command = ["openssl", "req", "-x509", "-noenc", "-newkey", "rsa:2048", "-subj", "/CN=tests"]
    command += ["-addext", "subjectAltName=IP:127.0.0.1"]
    command += ["-keyout", folder / "server.key", "-out", folder / "server.crt"]
    subprocess.run(command, check=True, capture_output=True, **account)
    return folder / "server.crt"


@contextmanager
def _home():
    """Debian's servers refuse root, and another user cannot reach pytest's folders."""
    with tempfile.TemporaryDirectory(prefix="seeknal-server-") as folder:
        account = {"cwd": folder}
        if os.geteuid() == 0:
            shutil.chown(folder, "nobody")
            account["user"] = "nobody"
        yield Path(folder), account


@contextmanager
def _running(command, account, server, stop):
    log = Path(account["cwd"], "log")
    with log.open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, **account)
    try:
        deadline = time.monotonic() + 60
        while not _answers(server):
            assert process.poll() is None and time.monotonic() < deadline, log.read_text()
            time.sleep(0.05)
        yield
    finally:
        process.send_signal(stop)
        process.wait()


def _answers(server):
    try:
        server.connect().close()
    except dbapi.Error, pymysql.Error:
        return False
    return True
