"""Spark SQL as a tree in which every function is still the call that was written."""

import re
from typing import ClassVar

from sqlglot import exp
from sqlglot.dialects.spark import Spark
from sqlglot.errors import ParseError, TokenError
from sqlglot.parsers.spark import SparkParser
from sqlglot.tokenizer_core import Token, TokenType

from seeknal_dagster.dialects.to_duckdb.semantics.values import Refusal
from seeknal_dagster.errors import BuildError

_WITH_KEYWORDS = ("CAST", "TRY_CAST", "EXTRACT", "OVERLAY", "POSITION", "SUBSTRING", "TRIM")
_LOOSEST_FIRST = (
    (TokenType.PIPE, exp.BitwiseOr),
    (TokenType.CARET, exp.BitwiseXor),
    (TokenType.AMP, exp.BitwiseAnd),
)
_SHIFTS = {
    (TokenType.GT,) * 3: "shiftrightunsigned",
    (TokenType.GT,) * 2: "shiftright",
    (TokenType.LT,) * 2: "shiftleft",
}
_DIALECT = Spark()


class _LiteralParser(SparkParser):
    """sqlglot's parser rewrites calls into its own vocabulary, and loses details that matter."""

    STRICT_CAST = True
    FUNCTIONS: ClassVar = {}
    ARRAY_CONSTRUCTORS: ClassVar = {}
    EXTRACT_FUNCTIONS: ClassVar = {}
    FUNCTION_PARSERS: ClassVar = {
        name: SparkParser.FUNCTION_PARSERS[name] for name in _WITH_KEYWORDS
    }
    NO_PAREN_FUNCTION_PARSERS: ClassVar = {"CASE": SparkParser.NO_PAREN_FUNCTION_PARSERS["CASE"]}
    # In Spark, `||` binds as `+` does, and each bitwise operator has a level of its own.
    TERM: ClassVar = {**SparkParser.TERM, TokenType.DPIPE: exp.DPipe}

    def _parse_bitwise(self, level: int = 0) -> exp.Expr | None:
        if level == len(_LOOSEST_FIRST):
            return self._parse_shifts()
        token, operator = _LOOSEST_FIRST[level]
        node = self._parse_bitwise(level + 1)
        while self._match(token):
            node = self.expression(operator(this=node, expression=self._parse_bitwise(level + 1)))
        return node

    def _parse_shifts(self) -> exp.Expr | None:
        node = self._parse_term()
        while True:
            ahead = tuple(token.token_type for token in self._tokens[self._index : self._index + 3])
            shift = next((tokens for tokens in _SHIFTS if ahead[: len(tokens)] == tokens), None)
            if shift is None:
                return node
            self._advance(len(shift))
            node = exp.Anonymous(this=_SHIFTS[shift], expressions=[node, self._parse_term()])


def _tokens(sql: str) -> list[Token]:
    """In Spark, a doubled quote stands for one. sqlglot sees two strings that touch."""
    tokens: list[Token] = []
    for token in _DIALECT.tokenize(sql):
        last = tokens[-1] if tokens else token
        if (last.token_type, token.token_type) == (TokenType.WINDOW, TokenType.L_PAREN):
            raise Refusal("The function `window`")  # sqlglot would call it a syntax error.
        are_strings = last.token_type == token.token_type == TokenType.STRING
        if are_strings and last.end + 1 == token.start and sql[last.end] == sql[token.start]:
            last.text, last.end = last.text + sql[token.start] + token.text, token.end
        else:
            tokens.append(token)
    return tokens


def parse(sql: str) -> exp.Expr:
    if variable := re.search(r"\$\{\S+?\}", sql):
        raise Refusal(f"The variable `{variable[0]}`")
    try:
        parsed = _LiteralParser(dialect=_DIALECT).parse(_tokens(sql), sql)
    except TokenError as error:
        raise BuildError(f"This Spark SQL cannot be read: {error}") from error
    except ParseError as error:
        fault = error.errors[0]
        place = f"line {fault['line']}, near '{fault['highlight']}'"
        # sqlglot names its own classes when a part is missing.
        cause = re.sub(r"Required keyword.*", "Something is missing", fault["description"])
        cause = cause.partition(" but got <")[0]
        raise BuildError(f"This Spark SQL cannot be read ({place}). {cause}.") from error
    statements = [node for node in parsed if node and not isinstance(node, exp.Semicolon)]
    if len(statements) != 1:
        raise BuildError(f"Expected one Spark SQL statement, but found {len(statements)}.")
    return statements[0]


def written(node: exp.Expr) -> str:
    return node.sql(_DIALECT, comments=False, normalize_functions="lower")


def refusal(node: exp.Expr) -> Refusal:
    return Refusal(f"`{written(node)[:80].strip()}`")


def expect(node: exp.Expr, *parts: str) -> None:
    """Refuse a node that has any other part, so that nothing is dropped in silence."""
    for name, part in node.args.items():
        if part and name not in parts:
            first = part[0] if isinstance(part, list) else part
            raise refusal(first if isinstance(first, exp.Expr) else node)
