"""Project files as people save them, and what is said about invalid ones."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from seeknal_dagster import ProjectParser

NODE = "kind: transform\nname: t\ntransform: SELECT 1 AS one\n"


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("t.yaml", NODE),
        ("deep/er/T.YML", NODE),
        ("t.yml", "\ufeff" + NODE.replace("\n", "\r\n")),
        ("t.yml", NODE.replace("kind: transform", "kind: Transform")),
        ("t.yml", NODE + "inputs:\ntags:\nparams:\naudits:\ncolumns:\nsteps:\n"),
        ("t.yml", NODE + "tags: daily\ncolumns: [one, {name: two, description: 2}]\n"),
        ("t.yml", f"---\n{NODE}---\n{NODE.replace('name: t', 'name: u')}---\n"),
        (
            "t.yml",
            "x: &base {kind: transform, name: u}\n<<: *base\nname: t\ntransform: FROM range(1, 2)",
        ),
    ],
)
def test_read_as_meant(project, file, content):
    project.write(f"seeknal/{file}", content.encode())
    project.run()
    assert project.rows("transform.t") == [(1,)]


def test_files_that_are_not_nodes_are_passed_over(project):
    project.write("seeknal/t.yml", NODE)
    project.write("seeknal/empty.yml", "# later\n")
    project.write("seeknal/sql_pairs/pair.yml", "question: how many?\n")
    project.write("seeknal/.ipynb_checkpoints/t.yml", NODE)
    project.write("seeknal/._t.yml", b"\x00\x05\x16")
    assert project.run().built == {"transform.t"}


def test_every_fault_is_given_at_once_with_file_and_line(project):
    project.rules(settled="true")
    project.write("seeknal/a.yml", "kind: transform\nname: a\nname: again\n")
    project.write(
        "seeknal/b.yml",
        "kind: transform\nname: b\ntransform: |\n  SELECT 1\n  {{ rules.setled }}\n",
    )
    project.write(
        "seeknal/c.yml",
        "kind: transform\nname: c\ntransform: FROM input_0\ninputs:\n  - ref: transform.bb\n",
    )
    project.write("seeknal/d.yml", "kind: transform\nname: b\ntransform: SELECT 1\n")
    project.write("seeknal/e.yml", "kind: tranform\nname: e\n")
    project.write("seeknal/f.yml", "kind: source\nname: f\n  table: [\n")
    project.write(
        "seeknal/g.yml",
        "kind: transform\nname: g\ninputs: [{ref: transform.b}]\nsteps:\n  - limit: 1\n  - filter: {condtion: x}\n",
    )
    project.write(
        "seeknal/h.yml",
        "kind: transform\nname: h\ntransform: |\n  SELECT 1\n  FROM ref('transform.b')\n",
    )
    project.write(
        "seeknal/i.yml", "kind: transform\nname: i\ntransform: SELECT '{{ env:NOT_SET_HERE }}'\n"
    )
    project.write("seeknal/j.yml", "name: j\n")
    project.write("seeknal/k.yml", "- 1\n")
    project.write("seeknal/l.yml", b"kind: source\nname: caf\xe9\n")
    for command in ("parse", "plan", "run"):
        lines = project.cli(command, code=2).err.splitlines()
        for place, words in [
            ("a.yml:3", "'name' is repeated"),
            ("b.yml:5", "Did you mean: rules.settled"),
            ("c.yml:5", "Did you mean: transform.b"),
            ("d.yml:2", "defined in seeknal/b.yml:2"),
            ("e.yml:1", "'transform'"),
            ("f.yml:3", "Invalid YAML"),
            ("g.yml:6", "condtion"),
            ("h.yml:5", "is not among the inputs"),
            ("i.yml:3", "NOT_SET_HERE is not set"),
            ("j.yml:1", "`kind` is required"),
            ("k.yml:1", "Expected a mapping"),
            ("l.yml:2", "UTF-8"),
        ]:
            assert any(f"seeknal/{place}:" in line and words in line for line in lines), place
    assert not (project.root / "warehouse").exists()
    assert not (project.root / "target" / "manifest.json").exists()


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (NODE + "params:\n\tn: 1\n", "not tabs"),
        (NODE.replace(": ", ":\u00a0", 1), "no-break space"),
    ],
)
def test_a_character_that_cannot_be_seen_is_named(project, content, words):
    project.write("seeknal/t.yml", content.encode())
    assert words in project.cli("parse", code=2).err


def test_cycles_are_given_with_their_paths(project):
    for name, parent in ("ab", "ba", "cc"):
        project.transform(name, "FROM input_0", f"transform.{parent}")
    error = project.cli("parse", code=2).err
    assert "transform.a -> transform.b -> transform.a" in error
    assert "transform.c -> transform.c" in error


def test_an_unknown_top_level_key_is_only_a_warning(project):
    project.write("seeknal/t.yml", NODE + "descripton: hello\n")
    warning = "seeknal/t.yml:4: Unknown key `descripton` is ignored. Did you mean: description?"
    assert warning in project.run().err


def test_an_invalid_common_entry_is_a_fault_at_its_line(project):
    project.write("seeknal/t.yml", NODE)
    project.write("seeknal/common/rules.yml", "rules:\n  - id: a\n    value: x\n  - id: b\n")
    assert "common/rules.yml:4: The key `value` is required" in project.cli("run", code=2).err


def test_an_unset_variable_stops_only_runs_that_need_it(project):
    project.transform("needs", "SELECT '{{ env:NOT_SET_HERE }}'")
    project.transform("free", "SELECT 1")
    assert project.run("--nodes", "free").built == {"transform.free"}
    assert "NOT_SET_HERE" in project.cli("run", "--nodes", "needs", code=2).err


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 40))


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        (BOMB, "aliases expanded"),
        ("loop: &a [*a]\n", "aliases expanded"),
        ("deep: " + "[" * 200 + "]" * 200, "nested more than"),
        ("# " + "x" * 5_000_000, "larger than the limit of 4 MB"),
    ],
    ids=["aliases", "self-alias", "depth", "size"],
)
def test_limits(project, extra, words):
    project.write("seeknal/t.yml", NODE + extra)
    assert words in project.cli("parse", code=2).err


def test_more_than_50000_nodes_are_refused(project):
    nodes = (f"{{kind: source, name: n{n}}}\n" for n in range(50_001))
    project.write("seeknal/many.yml", "---\n".join(nodes))
    assert "more than 50,000 nodes" in project.cli("parse", code=2).err


def test_thousands_of_faults_in_one_file_each_have_their_line(project):
    project.write(
        "seeknal/many.yml",
        "---\n".join(f"kind: source\nname: n{n}\ninputs: [source.x{n}]\n" for n in range(3000)),
    )
    assert "many.yml:11999: source.n2999 reads 'source.x2999'" in project.cli("parse", code=2).err


def test_a_chain_of_5000_nodes_plans(project):
    chain = (
        f"kind: transform\nname: n{n}\ninputs: [transform.n{n - 1}]\ntransform: FROM input_0\n"
        for n in range(1, 5000)
    )
    project.write("seeknal/chain.yml", "---\n".join(chain))
    project.transform("n0", "SELECT 1")
    assert list(project.plan())[-1] == "transform.n4999"


def test_the_manifest_resolves_common_keys_and_keeps_the_rest(project, monkeypatch):
    monkeypatch.setenv("REGION", "north-secret")
    project.rules(outer="{{ rules.inner }} AND r = '{{ env:REGION }}'", inner="d = '{{ today }}'")
    project.transform("t", "SELECT 1 WHERE {{ rules.outer }} AND {{ n }}", owner="Till team")
    project.cli("parse")
    node = json.loads((project.root / "target/manifest.json").read_text())["nodes"]["transform.t"]
    assert node["owner"] == "Till team"
    assert node["config"]["transform"] == (
        "SELECT 1 WHERE d = '{{ today }}' AND r = '{{ env:REGION }}' AND {{ n }}"
    )


@pytest.mark.parametrize(
    ("cron", "words"), [("0 25 * * *", "hour is 0 to 23"), ("0 2", "five fields")]
)
def test_an_impossible_schedule_is_refused(project, cron, words):
    project.write("seeknal/t.yml", NODE)
    project.write(
        "seeknal.yml",
        f"schedules:\n  - {{name: a, cron: '*/90 2 * * 1-5'}}\n  - {{name: b, cron: '{cron}'}}",
    )
    [fault] = project.cli("parse", code=2).err.splitlines()[1:]
    assert "seeknal.yml:3" in fault
    assert words in fault


def test_a_folder_without_nodes_is_refused(project):
    assert "No nodes were found" in project.cli("run", code=2).err


def test_the_parser_reports_faults_instead_of_raising(project):
    project.transform("t", "FROM input_0", "source.nowhere")
    parser = ProjectParser(project_name="named", project_path=str(project.root))
    assert parser.parse().metadata.project == "named"
    [message] = parser.validate()
    assert "source.nowhere" in message


SQL_PIECES = [
    "ref",
    "(",
    ")",
    "'",
    '"',
    "source.a",
    " ",
    ";",
    "--",
    "\n",
    "/*",
    "{{",
    "}}",
    "$",
    "e",
]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.lists(st.sampled_from(SQL_PIECES)).map("".join),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["ref", "type", "name", "sql", "filter"]), inner, max_size=2
        )
    ),
    max_leaves=4,
)
KEYS = "transform inputs params steps audits columns tags dialect source table partitions rule"


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(
    kind=st.sampled_from(["source", "transform", "rule"]),
    keys=st.dictionaries(st.sampled_from(KEYS.split()), VALUES, max_size=3),
)
def test_no_document_gives_a_traceback(project, kind, keys):
    document = {"kind": kind, "name": "t", "transform": "SELECT 1", "source": "csv", **keys}
    project.write("seeknal/t.yml", json.dumps(document).encode())
    assert project.cli("plan", code=None).code in (0, 2)
