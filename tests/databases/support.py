"""Projects that read and write databases."""

import yaml

from seeknal_dagster.sqltext import quote_identifier


def write_profile(project, file="profiles.yml", **connections):
    return project.write(file, yaml.safe_dump({"connections": connections}).encode())


def connect_to(project, server, **changes):
    write_profile(project, db=server.profile | changes)
    return server


def read_table(project, type="postgresql", table="t", name="t", params=(), **keys):
    params = {"connection": "db", **dict(params)}
    return project.node(f"source.{name}", source=type, table=table, params=params, **keys)


def types_of(project, table):
    return {row[0]: row[1] for row in project.rows(f"DESCRIBE {table}")}


def texts_of(project, table, order="ALL"):
    """Every value as the engine prints it, which JSON would round."""
    query = f"SELECT CAST(COLUMNS(*) AS VARCHAR) FROM (FROM {table} ORDER BY {order})"
    return project.rows(query)


def check_values(project, table, expected):
    """`expected` has each column's type and its value in the first row. The second is all NULL."""
    types = types_of(project, table)
    first = quote_identifier(next(iter(types)))
    values, nulls = texts_of(project, table, f"{first} NULLS LAST")
    for found, wanted in zip(zip(types.values(), values, strict=True), expected, strict=True):
        assert found == wanted, (found, wanted)
    assert set(nulls) == {None}


def error_of(project, node_id, *arguments):
    return project.run(*arguments, code=1).nodes[node_id]["error"]
