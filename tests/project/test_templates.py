"""`{{ }}`: what it resolves to, and what it refuses."""

from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from seeknal_dagster.engines.duckdb import connect
from seeknal_dagster.project.parameters import RunParameters
from seeknal_dagster.project.templating.resolver import Resolver


def value_of(project, expression, *arguments, **keys):
    project.transform("t", f"SELECT {expression} AS value", **keys)
    project.run(*arguments)
    [(value,)] = project.rows("transform.t")
    return value


def error_of(project, expression, *arguments):
    project.transform("t", f"SELECT {expression} AS value")
    return project.cli("run", *arguments, code=2).err


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("today", "2024-03-31"),
        ("today(-31)", "2024-02-29"),
        ("yesterday()", "2024-03-30"),
        ("month_start(-3)", "2023-12-01"),
        ("month_start( 10 )", "2025-01-01"),
        ("year_start(1)", "2025-01-01"),
        ("run_date", "2024-03-31"),
        ("date", "2024-03-31"),
        ("shout(3)", "{{ shout(3) }}"),
        ("nobody", "{{ nobody }}"),
        ("some.key", "{{ some.key }}"),
    ],
)
def test_dates_and_pass_through(project, expression, expected):
    assert value_of(project, f"'{{{{ {expression} }}}}'", "--date", "2024-03-31") == expected


def test_today_is_the_local_date_by_default(project):
    before = date.today()
    assert value_of(project, "'{{ today }}'") in {str(before), str(date.today())}


def test_run_parameter_beats_node_param_beats_function_and_common_key(project):
    project.rules(a="common")
    params = {"yesterday": "own", "x": "own", "rules.a": "own"}
    sql = "'{{ x }} {{ yesterday }} {{ rules.a }}'"
    assert value_of(project, sql, "--param", "x=run", params=params) == "run own own"


def test_snippets_nest_and_see_the_runs_parameters(project):
    project.rules(a="{{ rules.b }}", b="{{ rules.c }}", c="'{{ today(1) }} {{ who }}'")
    found = value_of(project, "{{ rules.a }}", "--date", "2025-01-31", "--param", "who=O'Hara")
    assert found == "2025-02-01 O'Hara"


def test_dot_env_is_read_but_the_process_wins(project, monkeypatch):
    project.write(".env", "FROM_FILE=file\nBOTH=file\n")
    monkeypatch.setenv("BOTH", "process")
    assert value_of(project, "'{{ env:FROM_FILE }} {{ env(BOTH) }}'") == "file process"


@pytest.mark.parametrize("text", ["00420", "NO", "1", "0", "1e3", "off"])
def test_a_quoted_param_keeps_its_text(project, text):
    assert value_of(project, "'{{ p }}'", params={"p": text}) == text


@pytest.mark.parametrize(("text", "expected"), [("on", True), ("no", False), ("false", False)])
def test_boolean_words_are_booleans_outside_quotes(project, text, expected):
    assert value_of(project, "{{ p }}", params={"p": text}) is expected


def test_unquoted_dates_and_zeros_in_params_keep_their_text(project):
    project.write(
        "seeknal/t.yml",
        """
        kind: transform
        name: t
        params: {day: 2025-01-31, code: 00420, at: 12:30}
        transform: SELECT '{{ day }} {{ code }} {{ at }}'
        """,
    )
    project.cli("parse")
    project.run()
    assert project.rows("transform.t") == [("2025-01-31 00420 12:30",)]


@pytest.mark.parametrize(
    ("sql", "value", "expected"),
    [
        ("'{{ p }}'", "'; DROP TABLE x; --", "'; DROP TABLE x; --"),
        ("e'{{ p }}'", "a\\'b", "a\\'b"),
        ("1 -- {{ p }}\n", "x\n+ 1", 1),
        ("1 /* {{ p }} */", "*/ + 1 /*", 1),
        ("5 -{{ p }}\n", "-3", 8),
        ("2 IN ({{ p }})", "1, 2", True),
        ("'b' IN {{ p }}", "('a', 'b')", True),
        ("(SELECT {{ p }} FROM (SELECT 7 AS seven))", "seven", 7),
        ('(SELECT "{{ p }}" FROM (SELECT 7 AS "a""b"))', 'a"b', 7),
        ("(SELECT y_{{ p }} FROM (SELECT 7 AS y_2024_q1))", "2024_q1", 7),
    ],
)
def test_a_run_parameter_is_data(project, sql, value, expected):
    assert value_of(project, sql, "--param", f"p={value}") == expected


def test_a_json_list_is_a_list_of_literals(project):
    sql = "'O''Hara' IN ({{ p }}) AND len({{ p }}) = 2"
    assert value_of(project, sql, "--params", """{"p": ["O'Hara", "x"]}""") is True


@pytest.mark.parametrize(
    "value", ["1 OR 1=1", "1; SELECT 2", "(SELECT 1)", "a b", "'a' || 'b'", ""]
)
def test_code_in_a_run_parameter_is_refused(project, value):
    assert "must be a literal" in error_of(project, "{{ p }}", "--param", f"p={value}")


def test_an_environment_value_stays_data_through_a_node_param(project, monkeypatch):
    monkeypatch.setenv("WHO", "O'Hara")
    assert value_of(project, "'{{ who }}'", params={"who": "{{ env:WHO }}"}) == "O'Hara"


def test_a_parameter_is_escaped_inside_a_step(project):
    project.source("people", "name\nO'Hara\nx\n")
    project.node("transform.t", ["source.people"], steps=[{"filter": "name = '{{ who }}'"}])
    project.run("--param", "who=O'Hara")
    assert project.rows("transform.t") == [("O'Hara",)]


def test_unknown_key_lists_keys_and_suggests(project):
    project.rules(settled="1", other="2")
    assert (
        "Unknown common config key '{{ rules.setled }}'. "
        "Available keys: rules.other, rules.settled. Did you mean: rules.settled"
    ) in error_of(project, "{{ rules.setled }}")


def test_snippets_in_a_cycle_are_refused_with_the_path(project):
    project.rules(a="{{ rules.b }}", b="{{ rules.a }}")
    assert "rules.a -> rules.b -> rules.a" in error_of(project, "{{ rules.a }}")


@pytest.mark.parametrize(("depth", "works"), [(32, True), (33, False)])
def test_snippet_depth_limit(project, depth, works):
    chain = {f"r{n}": f"{{{{ rules.r{n + 1} }}}}" for n in range(1, depth)}
    project.rules(**chain, **{f"r{depth}": "7"})
    if works:
        assert value_of(project, "{{ rules.r1 }}") == 7
    else:
        assert "nested more than 32 deep" in error_of(project, "{{ rules.r1 }}")


@pytest.mark.parametrize("leaf", ["1", "{{ today }}", "{{ env:PATH }}", "{{ env:UNSET_HERE| }}"])
def test_snippets_that_double_are_refused_quickly(project, leaf):
    doubling = {f"r{n}": f"{{{{ rules.r{n + 1} }}}}" * 2 for n in range(30)}
    project.rules(**doubling, r30=leaf)
    assert "larger than the limit" in error_of(project, "'{{ rules.r0 }}'")


PIECES = [
    *("{{", "}}", "{", "}", " ", "\n", "'", '"', "(", ")", "|", ",", "--", "/*", "*/", "$$", "\\"),
    *("today", "month_start", "env:", "env", "rules.a", "rules.b", "p", "9" * 30, "-1", "ref", ";"),
]
SOUP = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join)


@given(SOUP, SOUP, SOUP)
def test_no_text_breaks_the_resolver(text, snippet, value):
    resolver = Resolver({"rules.a": snippet}, RunParameters({"p": value}))
    resolved = resolver.resolve(text + "{{ p }}{{ rules.a }}")
    try:
        assert isinstance(resolved.as_sql(), str)
    except ValueError as refusal:
        assert "{{ p }}" in str(refusal)


@pytest.fixture(scope="module")
def connection():
    return connect()


@given(value=SOUP.filter(lambda text: "\0" not in text))
def test_any_text_survives_in_a_literal(connection, value):
    sql = Resolver({}, RunParameters({"p": value})).resolve("SELECT '<{{ p }}>'").as_sql()
    assert connection.execute(sql).fetchall() == [(f"<{value}>",)]


@given(
    st.lists(
        st.sampled_from(["{{p}}", "{{ p }}", "{{\n rules.a }}", "{{ nobody }}", "{ p }", "}}", "é"])
    )
)
def test_placeholders_are_replaced_and_nothing_else_is(pieces):
    values = {"{{p}}": "{{ today }}", "{{ p }}": "{{ today }}", "{{\n rules.a }}": "<{{ today }}>"}
    resolver = Resolver({"rules.a": "<{{ p }}>"}, RunParameters({"p": "{{ today }}"}))
    assert resolver.resolve(" ".join(pieces)) == " ".join(values.get(each, each) for each in pieces)


@pytest.mark.parametrize("piece", ["{{", "{{ ", "{{ a(", "{{ a }", "{{ nobody( }}"])
def test_long_unclosed_text_is_read_in_one_pass(piece):
    assert Resolver({}, RunParameters()).resolve(piece * 100_000) == piece * 100_000
