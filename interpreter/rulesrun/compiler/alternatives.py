"""Pasting in definitions, cases and table cells.

Values, texts and steps can all come from these, so each walk ends in a `leaf` that the caller supplies.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from attrs import evolve

from rulesrun.compiler import ir
from rulesrun.compiler.fold import binary
from rulesrun.compiler.scope import Scope
from rulesrun_dsl import model

# A test, and what follows if it is the first to hold. Both are lowered only when they are called.
Alternative = tuple[Callable[[], ir.Expr], Callable[[], tuple[Scope, model.Expr]]]


def entered(scope: Scope, call: model.Call) -> tuple[Scope, model.Expr]:
    define = scope.unit.rulebook.defines[call.define]
    arguments = [scope.keep(scope.value(argument)) for argument in call.arguments]
    scope.reached(define.span)
    return evolve(scope, locals=dict(zip(define.parameters, arguments, strict=True))), define.value


def of_cases(scope: Scope, node: model.Cases) -> Iterator[Alternative]:
    for let in node.lets:
        scope = scope.bind(let.binding, scope.keep(scope.value(let.value)))

    def taken(case: model.Case) -> tuple[Scope, model.Expr]:
        if len(node.cases) > 1:
            scope.reached(case.span)
        return scope, case.value

    return iter([(partial(scope.test, case.condition), partial(taken, case)) for case in node.cases])


def of_cell(scope: Scope, node: model.Member, row: ir.Expr) -> Iterator[Alternative]:
    """The row must be kept."""
    rows = scope.unit.rulebook.tables[node.owner.type.name].rows

    def read(index: int) -> tuple[Scope, model.Expr]:
        scope.reached(rows[index].span)
        scope.reached(rows[index].cells[node.name].span)
        return scope, rows[index].cells[node.name]

    def is_row(index: int) -> ir.Expr:
        return 1 if index == indexes[-1] else binary("==", row, index)

    indexes = [row] if isinstance(row, int) and rows else range(len(rows))
    return ((partial(is_row, index), partial(read, index)) for index in indexes)


def first_of(scope: Scope, choices: Iterable[tuple[Callable[[], ir.Expr], Callable[[], object]]]) -> None:
    """Writes a flat chain of tests, each with the code to run if it is the first that holds."""
    code = scope.code
    with code.block() as done:
        for test, then in choices:
            holds = test()
            if holds != 0:
                with code.when(holds):
                    then()
                    code.leave(done)
                if isinstance(holds, int):
                    break


def follow(scope: Scope, node: model.Expr, leaf: Callable[[Scope, model.Expr], object]) -> None:
    """Lowers `leaf` for each expression that the node may come down to."""

    def go(taken: Callable[[], tuple[Scope, model.Expr]]) -> None:
        follow(*taken(), leaf)

    with scope.unit.inside(node.span):
        match node:
            case model.Call():
                follow(*entered(scope, node), leaf)
                return
            case model.Cases():
                choices = of_cases(scope, node)
            case model.Member() if node.owner.type.family == "row":
                choices = of_cell(scope, node, scope.code.keep(scope.present(node.owner).code))
            case _:
                leaf(scope, node)
                return
        first_of(scope, ((test, partial(go, taken)) for test, taken in choices))
