"""A server that must prove its name."""

import shutil

import pytest

from tests.databases import servers
from tests.databases.support import connect_to, error_of, read_table


@pytest.fixture(scope="module", params=[servers.postgresql, servers.mariadb])
def server(request):
    with request.param(tls=True) as started:
        started = started.new_database()
        started.execute("CREATE TABLE t (n int)", "INSERT INTO t VALUES (7)")
        yield started


def trust(project, server, file, **keys):
    if server.type == "mysql":
        connect_to(project, server, ssl_ca=file, **keys)
    else:
        connect_to(project, server, sslmode="verify-full", sslrootcert=file, **keys)
    read_table(project, server.type, steps=[{"filter": "n > 0"}])


@pytest.mark.parametrize("file", ["own.crt", "~/own.crt"])
def test_every_command_finds_the_certificate(project, server, monkeypatch, tmp_path, file):
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copy(server.certificate, (tmp_path if "~" in file else project.root) / "own.crt")
    trust(project, server, file)
    assert project.run().nodes["source.t"]["rows"] == 1
    assert "The database runs:" in project.cli("explain", "t").out
    assert project.cli("catalog", "db", "--format", "json").json["schemas"]


def test_another_certificate_or_name_is_refused(project, server):
    trust(project, server, str(servers.write_certificate(project.root)))
    assert "certificate verify failed" in error_of(project, "source.t")
    trust(project, server, str(server.certificate), host="localhost")
    assert "localhost" in error_of(project, "source.t")


@pytest.mark.parametrize("fixture", ["pg", "maria"])
def test_a_server_without_tls_is_refused(project, request, fixture):
    trust(project, request.getfixturevalue(fixture), str(servers.write_certificate(project.root)))
    assert "support" in error_of(project, "source.t")


@pytest.mark.parametrize("file", ["notes.txt", "absent.pem"])
def test_a_file_that_is_no_certificate_is_named(project, server, file):
    project.write("notes.txt", "Ask for the certificate.")
    trust(project, server, file)
    assert file in error_of(project, "source.t")
