"""Says what is wrong with a line that does not parse."""

from __future__ import annotations

from rulesrun_dsl.diagnostics import Diagnostic, Source, Span
from rulesrun_dsl.parser.lexer import Token


def explain(source: Source, tokens: list[Token], index: int, expected: set[str]) -> Diagnostic:
    token = tokens[index]
    span = Span(source, token.start, token.end)
    return Diagnostic("Syntax error", f"Expected one of: {' '.join(sorted(expected))}", span)
