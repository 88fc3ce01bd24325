"""What code reads besides its inputs: the clock, variables, run parameters and files."""

import ast
import posixpath
import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from seeknal_dagster.pipeline.aliases import PARAMETER_FUNCTIONS
from seeknal_dagster.pipeline.analysis.syntax import Module, argument, walk

ANY = "*"
"""Stands for a name that is computed."""

_CLOCK_CALL = re.compile(
    r".*\.(now|utcnow|today)|time\.(time|time_ns|localtime|gmtime|strftime|ctime)"
)
_CLOCK_TEXT = re.compile(
    r"^(now|today)$|\b(current_(date|time|timestamp|localtimestamp)|localtimestamp)\b"
    r"|\b(now|today|get_current_timestamp)\s*\(\s*\)",
    re.IGNORECASE,
)
_READER = re.compile(
    r".*\.(read|scan)_\w+|(numpy|joblib|torch)\.(load|loadtxt|genfromtxt)|(|io\.|gzip\.)open"
    r"|pandas\.ExcelFile|pyarrow\.(dataset\.dataset|parquet\.Parquet\w+)|duckdb\.connect"
)
_LISTS_OR_FETCHES = re.compile(
    r".*\.(r?glob|iglob|iterdir|listdir|scandir|read_sql\w*)|os\.walk"
    r"|(requests|httpx)\.(get|post|request|Session|Client)|urllib\.request\..*"
    r"|(boto3|sqlalchemy|sqlite3|psycopg2?|pymysql|subprocess)\..*"
)
_READER_IN_SQL = re.compile(
    r"\b(?:read_\w+|\w+_scan)\s*\(\s*(?:'([^']+)')?|\b(?:from|join)\s+'([^'\s]+\.\w+)'"
    r"|\b(?:from|join)\s+'$|\battach\s+'",
    re.IGNORECASE,
)
_ENVIRONMENT_READS = ("os.getenv", "os.environ.get", "os.environ.setdefault", "os.environ.pop")


@dataclass
class Traits:
    clock: bool = False
    variables: set[str] = field(default_factory=set)
    parameters: set[str] = field(default_factory=set)
    """The names that are given to the module-level `get_param` and `has_param`."""
    files: set[str] = field(default_factory=set)
    """Paths and globs."""

    @property
    def reads_outside(self) -> bool:
        return any(vars(self).values())

    def add(self, module: Module, nodes: Iterable[ast.AST]) -> None:
        understood: set[ast.AST] = set()
        for node in walk(nodes):  # A parent comes before its children.
            if isinstance(node, ast.Call):
                understood.update(self._add_call(module, node))
            elif isinstance(node, ast.Subscript) and module.dotted(node.value) == "os.environ":
                self.variables.add(_name(module, node.slice))
                understood.add(node.value)
            elif (
                isinstance(node, ast.Compare) and module.dotted(node.comparators[0]) == "os.environ"
            ):
                self.variables.add(_name(module, node.left))
                understood.add(node.comparators[0])
            elif isinstance(node, ast.Constant) and isinstance(node.value, str):
                self.clock |= _CLOCK_TEXT.search(node.value) is not None
                self.files.update(m[1] or m[2] or ANY for m in _READER_IN_SQL.finditer(node.value))
            elif isinstance(node, ast.Name | ast.Attribute) and node not in understood:
                self._add_mention(module, node)

    def _add_mention(self, module: Module, node: ast.expr) -> None:
        name = module.dotted(node)
        if name in ("os.environ", "os.getenv", "os.path.expandvars"):
            self.variables.add(ANY)
        elif module.meaning(node) in PARAMETER_FUNCTIONS.values():
            self.parameters.add(ANY)

    def _add_call(self, module: Module, call: ast.Call) -> Iterable[ast.AST]:
        """Returns the nodes that need no second look."""
        name = module.dotted(call.func)
        if name in _ENVIRONMENT_READS:
            self.variables.add(_name(module, argument(call, 0, "key")))
            return ast.walk(call.func)
        if module.meaning(call) in PARAMETER_FUNCTIONS.values():
            self.parameters.add(_name(module, argument(call, 0, "name")))
            return [call.func]
        self.clock |= _CLOCK_CALL.fullmatch(name) is not None
        if _LISTS_OR_FETCHES.fullmatch(name):
            self.files.add(ANY)
        elif path := _path_read(module, call, name):
            self.files.update({_path(module, path)} - {"", ":memory:"})
        return ()


def _name(module: Module, node: ast.expr | None) -> str:
    value = module.value(node)
    return value if isinstance(value, str) else ANY


def _path_read(module: Module, call: ast.Call, name: str) -> ast.expr | None:
    is_reader = _READER.fullmatch(name) is not None
    of_path = name.endswith((".read_text", ".read_bytes")) or not is_reader
    if name.rpartition(".")[2] == "open":
        mode = module.value(argument(call, 0 if of_path else 1, "mode"))
        if isinstance(mode, str) and re.fullmatch(r"[wax][bt+]*", mode):
            return None
    elif not is_reader:
        return None
    if of_path and isinstance(call.func, ast.Attribute):
        return call.func.value
    named = (keyword.value for keyword in call.keywords if keyword.arg != "config")
    return call.args[0] if call.args else next(named, None)


def _path(module: Module, node: ast.expr | None) -> str:
    """Understands text, `Path(...)`, `/` and `ctx.project_path`."""
    node = module.written(node)
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return ANY if "://" in node.value else node.value
    if isinstance(node, ast.Attribute) and node.attr == "project_path":
        return "."
    parts: list[ast.expr] = []
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div):
        parts = [node.left, node.right]
    elif isinstance(node, ast.Call):
        joins = module.dotted(node.func) in ("pathlib.Path", "os.path.join", "str")
        parts = node.args if joins else []
    texts = [_path(module, part) for part in parts]
    return ANY if not texts or ANY in texts else posixpath.join(*texts)
