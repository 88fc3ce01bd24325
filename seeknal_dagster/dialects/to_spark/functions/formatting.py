"""printf and format, for the directives that Java writes alike."""

import re

from seeknal_dagster.dialects.to_spark.casts import cast
from seeknal_dagster.dialects.to_spark.functions.forms import Call, Form
from seeknal_dagster.dialects.to_spark.values import Value, fill, string

_DIRECTIVES = {"printf": r"(%%|%[^a-zA-Z%]*.?)", "format": r"(\{\{|\}\}|\{[^}]*\}?|\})"}


def _format(call: Call) -> str:
    values, parts = list(call.arguments[1:]), []
    for at, piece in enumerate(re.split(_DIRECTIVES[call.name], call.constant(0))):
        if at % 2 == 0 or piece in ("%%", "{{", "}}"):
            parts += [string(piece[at % 2 :])] if piece else []
        elif values and (written := _directive(piece, values.pop(0))):
            parts.append(written)
        else:
            raise call.refusal(f"with `{piece}`")
    if values:
        raise call.refusal("with an argument that it does not use")
    return f"concat({', '.join(parts)})"


def _directive(piece: str, value: Value) -> str | None:
    if (piece, value.kind) in {("%s", "text"), ("%d", "int"), ("{}", "text"), ("{}", "int")}:
        return cast(value, "VARCHAR").sql
    padded = re.fullmatch(r"%(0?[1-9][0-9]*)d|\{:(0?[1-9][0-9]*)d?\}", piece)
    if padded and value.kind == "int":
        return fill(f"IF(#0 IS NULL, NULL, format_string('%{padded[1] or padded[2]}d', #0))", value)
    return None


FORMS: dict[str, Form] = {"printf format(text, any*)": _format}
