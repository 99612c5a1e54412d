"""From a source to its syntax tree, with all syntax errors at once.

The lexer makes lines of tokens, the layout groups them into top-level items, the automaton runs the
grammar's tables over each item, and the builders turn its trees into the nodes of `syntax`.
"""

from __future__ import annotations

from rulesrun_dsl import limits, syntax
from rulesrun_dsl.diagnostics import Diagnostic, RulesError, Source, Span
from rulesrun_dsl.parser import layout
from rulesrun_dsl.parser.automaton import Automaton, Stuck
from rulesrun_dsl.parser.declarations import ItemBuilder
from rulesrun_dsl.parser.lexer import Token
from rulesrun_dsl.parser.mistakes import explain


def parse(source: Source) -> syntax.File:
    problems: list[Diagnostic] = []
    builder = ItemBuilder(source, problems)
    automaton = Automaton("item")
    nodes = []
    for item in layout.items(source.text):
        stack, depth = automaton.empty, 0
        try:
            for line, level, fault in item:
                at, end = line.tokens[0].start, line.tokens[-1].end
                if fault:
                    problems.append(
                        Diagnostic(
                            "Uneven indentation", "This line lines up with no block.", Span(source, at, end)
                        )
                    )
                    break
                tokens = [Token("_INDENT" if level > depth else "_DEDENT", "", at, at)] * abs(level - depth)
                tokens += [*line.tokens, Token("_NL", "", end, end)]
                stack, depth = automaton.read(stack, tokens), level
            else:
                tokens = [Token("_DEDENT", "", end, end)] * depth
                tree = automaton.finish(automaton.read(stack, tokens))
                if tree is None:
                    problems.append(Diagnostic("Empty block", "Nothing follows.", Span(source, at, end)))
                else:
                    nodes += builder.items(tree)
        except Stuck as stuck:
            problems.append(explain(source, tokens, stuck.index, automaton.expected(stuck.stack)))
    if problems:
        raise RulesError(problems[: limits.ERRORS])
    heading = nodes.pop(0) if nodes and isinstance(nodes[0], syntax.Heading) else None
    return syntax.File(source, heading, tuple(nodes))
