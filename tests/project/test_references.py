"""`ref()` in SQL, against text whose references are known."""

from hypothesis import given, settings
from hypothesis import strategies as st

from seeknal_dagster.kinds.sql.scripts import reference_faults, with_input_names
from seeknal_dagster.project.node import Node

NODE = Node("transform", "t", inputs=("source.a", "source.b c"))

REFERENCES = {
    "ref('source.a')": "input_0",
    'REF ( "source.a" )': "input_0",
    "ref(/* ) */ 'source.b c'\n)": "input_1",
}
OTHER_TEXT = [
    *("'ref(''source.a'')'", "-- ref('source.a')\n", "/* /* ref('source.a') */ ' */"),
    *("$$ref('source.a')$$", "pref('source.a')", "\"ref('source.a')\"", "ref(x)", "é", ";"),
]
PIECES = [
    "ref",
    "ref(",
    "(",
    ")",
    "'",
    '"',
    "'source.a'",
    "'x'",
    " ",
    "--",
    "\n",
    "/*",
    "$$",
    "e",
    "\\",
]


@given(st.lists(st.sampled_from([*REFERENCES, *OTHER_TEXT]), max_size=8))
def test_references_are_replaced_and_nothing_else_is(pieces):
    expected = " ".join(REFERENCES.get(piece, piece) for piece in pieces)
    assert with_input_names(NODE, " ".join(pieces), "duckdb") == expected


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from([*PIECES, "ref('x')"]) | st.text(max_size=2), max_size=12).map(
        "".join
    ),
    st.sampled_from(["duckdb", "spark"]),
)
def test_sql_without_a_fault_can_be_rewritten(sql, dialect):
    if not list(reference_faults(NODE, sql, dialect, ["transform"])):
        with_input_names(NODE, sql, dialect)


def test_long_unclosed_text_is_read_in_one_pass():
    for opening in ("ref(", "ref('", "/* ", "$a$ ref(", "e'\\"):
        sql = opening * 20_000
        assert with_input_names(NODE, sql, "duckdb") == sql
