import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import duckdb
import pytest

from seeknal_dagster.connectors import webhooks

RECORDS = [{"n": 10, "day": "2024-01-05"}, {"n": None, "day": "2024-01-06"}]
CSV = "n,day\n10,2024-01-05\n,2024-01-06\n"
SILENCE = 0


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.posts.append((self.headers, json.loads(body)))
        status = self.server.answers.pop(0) if self.server.answers else 200
        if status == SILENCE:
            self.server.closing.wait()
            return
        self.send_response(status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setattr(webhooks, "PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.posts, server.answers, server.closing = [], [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/hook/s3cret?key=s3cret"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.closing.set()
        server.shutdown()


@pytest.fixture(autouse=True)
def counts(project):
    project.source("counts", CSV)


def expose(project, type, inputs=("source.counts",), **params):
    project.node("exposure.out", inputs, type=type, params=params)


def error_of(project):
    return project.run(code=1).nodes["exposure.out"]["error"]


@pytest.mark.parametrize(
    ("format", "read", "expected"),
    [
        (None, lambda path: path.read_text(), CSV),
        ("JSON", lambda path: json.loads(path.read_text()), RECORDS),
        ("jsonl", lambda path: path.read_text().split()[0], '{"n":10,"day":"2024-01-05"}'),
        ("parquet", lambda path: duckdb.read_parquet(str(path)).types, ["BIGINT", "DATE"]),
    ],
)
def test_files_keep_integers_and_dates_as_they_are(project, format, read, expected):
    expose(project, "File", path="out/deep/counts.txt", format=format)
    project.run()
    assert read(project.root / "out/deep/counts.txt") == expected


def test_json_has_null_for_numbers_that_it_cannot_hold(project):
    project.transform("odd", "SELECT unnest(['nan', '-inf', '1.5']::DOUBLE[]) AS x")
    expose(project, "file", ["transform.odd"], path="out.jsonl", format="jsonl")
    project.run()
    assert (project.root / "out.jsonl").read_text().split() == ['{"x":null}'] * 2 + ['{"x":1.5}']


def test_a_file_is_written_again_when_it_is_deleted_moved_or_reformatted(project):
    expose(project, "file", path="a")
    project.run()
    assert project.run().built == set()
    (project.root / "a").unlink()
    assert project.run().built == {"exposure.out"}
    for path, format in (("b", "csv"), ("a", "json"), ("a", "csv")):
        expose(project, "file", path=path, format=format)
        project.run()
    assert (project.root / "a").read_text() == (project.root / "b").read_text() == CSV


def test_a_file_holds_the_real_rows_of_an_aggregation(project):
    dates = {"feature_date_col": "day", "application_date_col": "day"}
    features = [{"name": "n", "basic": ["count"]}]
    project.node("aggregation.a", ["source.counts"], id_col="n", **dates, features=features)
    first = [{"ref": "aggregation.a"}]
    project.node("exposure.out", ["source.counts"], type="file", url="out.csv", depends_on=first)
    project.run()
    assert (project.root / "out.csv").read_text().split()[:2] == [
        "n,day,n_count",
        "10,2024-01-05,1",
    ]


def test_nothing_is_written_for_a_failed_input_or_one_without_a_table(project):
    project.transform("broken", "SELECT nothing")
    expose(project, "file", ["transform.broken"], path="out.csv")
    assert project.run(code=1).with_status("blocked") == {"exposure.out"}
    project.node("exposure.report", type="report")
    expose(project, "file", ["exposure.report", "source.counts"], path="out.csv")
    assert "exposure.report has no table" in error_of(project)
    assert not (project.root / "out.csv").exists()


def test_a_rule_guards_an_exposure_without_being_its_data(project):
    project.node("rule.r", ["source.counts"], rule={"type": "uniqueness", "columns": ["day"]})
    expose(project, "file", ["rule.r", "source.counts"], path="out.csv")
    project.run()
    assert (project.root / "out.csv").read_text() == CSV


def test_another_environment_delivers_nothing_until_it_is_promoted(project):
    expose(project, "file", path="out.csv")
    project.run("--env", "dev")
    assert not (project.root / "out.csv").exists()
    project.cli("promote", "dev")
    project.run()
    assert (project.root / "out.csv").read_text() == CSV


@pytest.mark.parametrize(
    ("type", "params"),
    [
        ("starrocks_materialized_view", {"mv_name": "counts"}),
        ("notification", {"channel": "email"}),
    ],
)
def test_an_exposure_that_writes_nothing_never_succeeds(project, type, params):
    expose(project, type, **params)
    for _ in range(2):
        assert "not supported" in error_of(project)


@pytest.mark.parametrize(
    ("type", "params", "message"),
    [
        ("file", {}, "`path` is required"),
        ("file", {"path": "a", "format": "xlsx"}, "not 'xlsx'"),
        ("api", {}, "`url` is required"),
        ("api", {"url": "{{ env:HOOK }}", "auth": {"key": 1}}, "`auth` must be"),
    ],
)
def test_an_incomplete_exposure_is_refused(project, type, params, message):
    expose(project, type, **params)
    assert message in project.run(code=2).err


@pytest.mark.parametrize(
    ("auth", "header"),
    [
        (None, None),
        ("tok-123", "Bearer tok-123"),
        ({"type": "bearer", "token": "tok-123"}, "Bearer tok-123"),
        (["user", "pass"], "Basic dXNlcjpwYXNz"),
        ({"username": "user", "password": "pass"}, "Basic dXNlcjpwYXNz"),
    ],
)
def test_an_api_receives_the_rows_once(project, server, auth, header):
    expose(project, "api", url=server.url, auth=auth, headers={"X-Version": 2})
    project.run()
    project.run()
    [(headers, body)] = server.posts
    assert body == {"source": "source.counts", "rows": RECORDS}
    assert (headers["Authorization"], headers["X-Version"]) == (header, "2")


def test_an_api_is_told_of_an_empty_table(project, server):
    project.transform("none", "FROM input_0 LIMIT 0", "source.counts")
    expose(project, "api", ["transform.none"], url=server.url)
    project.run()
    assert server.posts[0][1]["rows"] == []


def test_each_attempt_sends_the_whole_body_under_one_key(project, server):
    server.answers += [503, 429]
    expose(project, "api", url=server.url)
    project.run()
    assert [body["rows"] for _, body in server.posts] == [RECORDS] * 3
    assert len({headers["Idempotency-Key"] for headers, _ in server.posts}) == 1


@pytest.mark.parametrize(
    ("answers", "message"),
    [
        ([503] * 3, "503 Service Unavailable. It was tried 3 times."),
        ([401], "401 Unauthorized"),
        ([302], "the address that it redirects to"),
        ([SILENCE] * 3, "No answer came within `timeout` (0.2 s)"),
    ],
)
def test_a_failed_post_shows_no_token_and_is_sent_by_the_next_run(
    project, server, answers, message
):
    server.answers += answers
    expose(project, "api", url=server.url, timeout=0.2 if SILENCE in answers else 30)
    result = project.run(code=1)
    assert message in result.nodes["exposure.out"]["error"]
    assert "s3cret" not in result.out + result.err
    if SILENCE not in answers:
        assert len(server.posts) == len(answers)
        assert project.run().built == {"exposure.out"}


def test_a_bad_header_is_not_quoted(project, server):
    expose(project, "api", url=server.url, headers={"X-Key": "s3cret\n"})
    assert error_of(project).endswith("InvalidHeader. Check `url`, `headers` and `auth`.")


@pytest.mark.parametrize(
    ("params", "body"),
    [
        ({"channel": "slack", "message": "Done"}, {"text": "Done"}),
        ({"message": "Done"}, {"source": "source.counts", "message": "Done"}),
        ({"payload": {"ok": True, "ids": [1]}}, {"ok": True, "ids": [1]}),
        ({"channel": "slack"}, {"text": "source.counts is up to date (rows: 2)."}),
    ],
)
def test_a_notification_sends_its_payload_or_message(project, server, monkeypatch, params, body):
    monkeypatch.setenv("HOOK", server.url)
    expose(project, "notification", url="{{ env:HOOK }}", **params)
    project.run()
    assert [sent for _, sent in server.posts] == [body]
