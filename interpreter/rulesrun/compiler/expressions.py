"""Lowers an expression to a `Value`. Definitions are pasted in, so each use is specialised."""

from __future__ import annotations

from collections.abc import Iterable

from rulesrun.compiler import alternatives, bitsets, ir, places, sets, texts
from rulesrun.compiler.code import WATCH, load
from rulesrun.compiler.deduction import show_announcement
from rulesrun.compiler.fold import binary, choice
from rulesrun.compiler.machine import Signal
from rulesrun.compiler.operations import copies, everything, operate
from rulesrun.compiler.questions import answer
from rulesrun.compiler.scope import Scope, refuse
from rulesrun.compiler.values import Bits, Listed, One, Value, bounded, known, truth
from rulesrun_dsl import model

_LONGEST_CHAIN = 12  # more cases than this become statements, to keep expressions shallow


def evaluate(scope: Scope, node: model.Expr) -> Value:
    match node:
        case model.Local():
            return scope.locals[node.binding]
        case model.Operation():
            return operate(scope, node)
        case model.Constant():
            return _constant(scope, node)
        case model.Member() if node.owner.type.family == "piece":
            return _attribute(scope, node)
        case model.Member():
            return _cell(scope, node)
        case model.Call():
            inner, value = alternatives.entered(scope, node)
            return inner.value(value)
        case model.Cases():
            return _select(scope, node, alternatives.of_cases(scope, node))
        case model.Question():
            return answer(scope, node)
        case model.Read():
            return _read(scope, node)
        case model.ZoneRef(every=True):
            kind = scope.unit.kind(node.type.element.name, node.span)
            return places.contents_of_all(scope, kind, places.zones_named(scope, node), node.span)
        case model.ZoneRef():
            return sets.contents(places.home(scope, node))
        case model.ListOf():
            return Listed(tuple((scope.one(item), 1) for item in node.items))
        case model.Global():
            return _global(scope, node)
        case model.NamedPiece():
            pieces = copies(scope, node)
            words = scope.keep(
                pieces.part(bitsets.common(pieces.words, everything(scope, node.type, node).words))
            ).words
            first = choice(bitsets.occupied(words), bitsets.lowest(words), model.NONE)
            return scope.unit.anything(node.type, first, node.span)
        case model.Announced():
            return _announce(scope, node)
        case model.Chose():
            action = action_names(scope.unit.rulebook).index(node.action)
            return truth(binary("==", scope.unit.chosen[node.ask], action))
    raise AssertionError(f"{node} has no value")


def action_names(rulebook: model.Rulebook) -> list[str]:
    """In the order of their indexes."""
    return sorted(rulebook.actions, key=lambda name: name != "skip")


def _constant(scope: Scope, node: model.Constant) -> Value:
    if node.type.family == "many":
        return Listed(())
    if node.type in (model.PLAYER, model.TEAM) and node.value >= (
        size := scope.unit.size(node.type, node.span)
    ):
        scope.fault(
            1,
            node.span,
            f"No such {node.type}",
            f"This game has no {node.type} {node.value + 1}: there are {size}.",
            "Use a smaller number, or compare it with `count(...)` in an `if` around this.",
        )
        return known(0)
    return known(node.value)


def _global(scope: Scope, node: model.Global) -> One:
    rulebook = scope.unit.rulebook
    if node.what == "dummy":
        return known(scope.unit.seats + list(rulebook.dummies).index(node.name))
    if node.what == "step":
        return known(list(rulebook.steps).index(node.name))
    if node.name not in scope.unit.options:
        default = rulebook.options[node.name].default
        scope.unit.options[node.name] = scope.number(default) if default else model.NONE
    return known(scope.unit.options[node.name])


def _read(scope: Scope, node: model.Read) -> Value:
    address, _ = places.variable_address(scope, node)
    if node.type.family != "many":
        return scope.unit.anything(node.type, load(address), node.span)
    size = scope.unit.size(node.type.element, node.span)
    return Bits(tuple(load(binary("+", address, word)) for word in range(bitsets.width(size))), size)


def _attribute(scope: Scope, node: model.Member) -> Value:
    kind = scope.unit.kind(node.owner.type.name, node.span)
    piece = scope.present(node.owner).code
    printed = [kind.faces[face].attributes[node.name] for face in kind.face_of]
    if node.type.family != "many":
        return scope.unit.look_up((value for value in printed if isinstance(value, int)), piece)
    size, piece = scope.unit.size(node.type.element, node.span), scope.code.keep(piece)
    masks = [bitsets.of(value, size) for value in printed if isinstance(value, tuple)] or [
        bitsets.of((), size)
    ]
    return Bits(tuple(scope.unit.look_up(column, piece).code for column in zip(*masks, strict=True)), size)


def _cell(scope: Scope, node: model.Member) -> Value:
    row = scope.code.keep(scope.present(node.owner).code)
    cells = [each.cells[node.name] for each in scope.unit.rulebook.tables[node.owner.type.name].rows]
    numbers = [cell.value for cell in cells if isinstance(cell, model.Constant)]
    is_plain = len(numbers) == len(cells) and node.type.family not in ("many", "player", "team")
    if is_plain and not scope.unit.trace:
        return scope.unit.look_up(numbers, row)
    return _select(scope, node, alternatives.of_cell(scope, node, row))


def _select(scope: Scope, node: model.Expr, choices: Iterable[alternatives.Alternative]) -> Value:
    """The value of the first alternative whose test holds."""
    code = scope.code
    arms: list[tuple[list[ir.Statement], ir.Expr, list[ir.Statement], Value]] = []
    for test, taken in choices:
        with code.aside() as before:
            holds = test()
        if not arms:
            code.add(*before)
            before = []
        if holds == 0:
            if before:
                arms.append((before, 0, [], Listed(()) if node.type.item else known(0)))
            continue
        if not arms and isinstance(holds, int):
            inner, result = taken()
            return inner.value(result)
        with code.aside() as body:
            inner, result = taken()
            value = inner.value(result)
            if not isinstance(value, One):
                value = sets.as_bits(scope, value, node.type.element, result.span)
        arms.append((before, holds, body, value))
        if isinstance(holds, int):
            break
    values = [value for _, holds, _, value in arms if holds != 0]
    if not values:
        refuse(
            node.span,
            "Nothing to choose from",
            "This reads a table that has no rows.",
            "Give the table a row.",
        )

    singles = [value for value in values if isinstance(value, One)]
    low, high = min((v.low for v in singles), default=0), max((v.high for v in singles), default=0)
    if singles and len(arms) <= _LONGEST_CHAIN and not any(before or body for before, _, body, _ in arms):
        chain = singles[-1].code
        for (_, holds, _, _), single in reversed(list(zip(arms, singles[:-1], strict=False))):
            chain = choice(holds, single.code, chain)
        return bounded(chain, low, high)

    collections = [value for value in values if isinstance(value, Bits)]
    size = max((value.size for value in collections), default=1)
    results = bitsets.variables(code, bitsets.of((), size))
    with code.block() as done:
        for before, holds, body, value in arms:
            code.add(*before)
            if holds != 0:
                with code.when(holds):
                    code.add(*body)
                    assert isinstance(value, One | Bits)
                    bitsets.assign(code, results, value.words if isinstance(value, Bits) else [value.code])
                    code.leave(done)
    if singles:
        return One(results[0], low, high)
    homes = {value.home for value in collections}
    return Bits(results, size, homes.pop() if len(homes) == 1 else None)


def _announce(scope: Scope, node: model.Announced) -> Value:
    value = scope.keep(scope.value(node.value))
    if not scope.in_text:  # there, the text itself tells everyone
        with scope.code.when(WATCH):
            texts.write_value(scope, value, node.type, node.span)
            scope.code.emit(Signal.ANNOUNCED, scope.unit.spans.index(node.value.span))
        show_announcement(scope, node, value)
    return value
