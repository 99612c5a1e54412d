"""A declaration as it stands after all variants, written as nested lines of rules text.

An outline says all that the declaration does: parsing it gives the declaration back. It keeps the author's
own words, but for the lines that variants piece together, which are written afresh.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property

import attrs
from attrs import evolve, frozen

from rulesrun_dsl import model, syntax
from rulesrun_dsl.parser.lexer import tokens_between
from rulesrun_dsl.syntax import Declaration, Node
from rulesrun_dsl.text.diagnostics import Span

_LINES = (
    syntax.Statement,
    syntax.Case,
    syntax.Demand,
    syntax.Variable,
    syntax.Ability,
    syntax.ProseLine,
    syntax.Preference,
)
_TOLD_APART = {"original", "hooks", "otherwise", "before", "after"}  # by lines of their own, or by order
ONLY_WORDS = "only words"  # the `play_key` of what a piece only has printed on it
_WORDS = {"sentence", "description"}
_SIGHTS = {"owner": "seen by owner", "others": "seen by others"}


@frozen(eq=False)
class Line:
    """Two lines mean the same if their keys are equal, and play the same if their `play_key`s are.

    A table's row has `cells`, by column. `region` is what a traced game reports when it runs the line.
    """

    text: str
    node: Node
    key: Hashable
    play_key: Hashable
    region: Span
    body: tuple[Line, ...] = ()
    cells: Mapping[str, Line] | None = None

    @cached_property
    def whole_key(self) -> Hashable:
        return self.key, tuple(line.whole_key for line in self.body)

    @property
    def title(self) -> str | None:
        return self.node.title if isinstance(self.node, syntax.Row) else None

    @property
    def head(self) -> str:
        """All of it but its block. A row's `text` is only its first cell."""
        if self.cells is None:
            return self.text + ":" * bool(self.body)
        first = self.node.cells[0][0].text if isinstance(self.node, syntax.Row) else None
        listed = "; ".join(f"{name} = {cell.text}" for name, cell in self.cells.items() if name != first)
        title = "" if self.title is None else f" {quoted(self.title)}"
        return f"row {self.text}{title}" + f": {listed}" * bool(listed)

    def lines(self) -> Iterator[str]:
        yield self.head
        yield from (f"  {text}" for line in self.body for text in line.lines())


def parts_of(node: Node) -> dict[str, object]:
    return {part.name: getattr(node, part.name) for part in attrs.fields(type(node)) if part.eq}


def nodes_in(value: object) -> Iterator[Node]:
    if isinstance(value, Node):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from nodes_in(item)


def names_in(root: Node) -> Iterator[syntax.Name]:
    pending = [root]
    while pending:
        if isinstance(node := pending.pop(), syntax.Name):
            yield node
        pending += node.children()


def layers(declaration: Declaration) -> list[Declaration]:
    """The declaration, after those that it replaced and still uses as `original`."""
    own = evolve(declaration, original=None)
    if isinstance(own, syntax.Routine):
        own = evolve(own, hooks=())
    if declaration.original and any(name.text == "original" for name in names_in(own)):
        return [*layers(declaration.original), own]
    return [own]


def quoted(text: str) -> str:
    return '"' + text.replace("{", "{{").replace("}", "}}") + '"'


def _as_one_text(paragraph: str) -> str:
    """From the texts of its lines."""
    tokens = tokens_between(paragraph, 0, len(paragraph))
    words = " ".join(token.text[1:-1] for token in tokens if token.kind == "TEXT")
    return f'{"- " * (tokens[0].kind == "-")}"{words}"'


class Outliner:
    """`renamed` has the words to write in place of some that stand in the files."""

    def __init__(self, rulebook: model.Rulebook, renamed: Mapping[Span, str] | None = None) -> None:
        self.rulebook = rulebook
        self.renamed = sorted((renamed or {}).items(), key=lambda each: -each[0].start)

    def outline(self, declaration: Declaration) -> tuple[Line, ...]:
        """Its top-level lines: the declaration, then each `replace` or `extend` of it, then its hooks."""
        if isinstance(declaration, syntax.Piece):
            return tuple(self._piece_groups(declaration))
        if isinstance(declaration, syntax.ZoneHook):
            return (self.line(declaration.trigger),)
        if isinstance(declaration, syntax.Table):
            return (self._table(declaration),)
        first, *later = map(self._declaration, layers(declaration))
        hooks = declaration.hooks if isinstance(declaration, syntax.Routine) else ()
        return (
            first,
            *(_prefixed("replace", line) for line in later),
            *(
                evolve(self.line(hook), key=key, play_key=key)
                for hook in sorted(hooks, key=lambda hook: hook.after)
                for key in [("hook", hook.after, hook.parameters, hook.condition)]
            ),
        )

    def line(self, node: Node, *, is_text: bool = False, region: Span | None = None) -> Line:
        """Any node that is a line of its own, with its block. A formula's lines share a `region`."""
        parts = {
            name: part for name, part in parts_of(node).items() if name not in _TOLD_APART and part != ()
        }
        if isinstance(node, syntax.Explain):
            parts["beside"] = node.before, node.after
        blocks = {name: list(nodes_in(part)) for name, part in parts.items() if _is_block(part)}
        inner = [each for block in blocks.values() for each in block]
        head = {name: part for name, part in parts.items() if name not in blocks}
        is_text = is_text or isinstance(node, syntax.Say | syntax.Finish | syntax.End)
        played = {
            name: _holes(part)
            if (is_text and name not in ("condition", "pieces", "points")) or name == "reason"
            else part
            for name, part in head.items()
            if name not in _WORDS
        }
        end = min((each.span.start for each in inner), default=node.span.end)
        text = self.text(evolve(node.span, end=end))
        if isinstance(node, syntax.Paragraph):
            text = _as_one_text(text)
        elif isinstance(node, syntax.Secretly):  # `secretly ask` reads as a block of one line
            text = text or "secretly:"
        elif isinstance(node, syntax.Ask):
            text = text.removeprefix("secretly ")
        return Line(
            text[:-1].rstrip() if inner else text,  # without the `:` or `=`
            node,
            (type(node), *head.items()),
            (type(node), *played.items()),
            region or node.span,
            self._block(inner, node),
        )

    def text(self, span: Span) -> str:
        """On one line, without comments."""
        text = span.text
        if span.source.named_in:
            return text
        for name, word in self.renamed:
            if name.source is span.source and span.start <= name.start and name.end <= span.end:
                text = text[: name.start - span.start] + word + text[name.end - span.start :]
        words = []
        for line in text.split("\n"):
            end = -1
            for token in tokens_between(line, 0, len(line)):
                words.append(" " * (token.start > end) + token.text)
                end = token.end
        return "".join(words).strip()

    def _block(self, nodes: Sequence[Node], owner: Node) -> tuple[Line, ...]:
        define = self.rulebook.defines.get(owner.name.text) if isinstance(owner, syntax.Define) else None
        is_text = define is not None and define.value.type == model.TEXT
        lines: list[Line] = []
        for node in nodes:
            is_untraced = isinstance(owner, syntax.Define | syntax.Modifier | syntax.Rule) and not isinstance(
                node, syntax.Demand
            )
            lines.append(self.line(node, is_text=is_text, region=owner.span if is_untraced else None))
            if isinstance(node, syntax.If | syntax.ProseIf | syntax.Choose):
                lines += self._otherwise(node)
        return tuple(lines)

    def _otherwise(self, branch: syntax.If | syntax.ProseIf | syntax.Choose) -> Iterator[Line]:
        match branch.otherwise:
            case (syntax.If() | syntax.ProseIf() as following,) if not isinstance(branch, syntax.Choose):
                yield _prefixed("else", self.line(following))
                yield from self._otherwise(following)
            case (first, *_):
                region = evolve(first.span, end=branch.otherwise[-1].span.end)
                yield Line(
                    "else", Node(span=region), "else", "else", region, self._block(branch.otherwise, branch)
                )

    # ---- Lines that variants piece together

    def _declaration(self, declaration: Declaration) -> Line:
        if isinstance(declaration, syntax.Look):
            properties = sorted(declaration.properties, key=lambda each: each[0].text)
            declaration = evolve(declaration, properties=tuple(properties))
        line = self.line(declaration)
        if (
            isinstance(declaration, syntax.Values)
            and (last := declaration.labels[-1].span).source is not line.region.source
        ):
            line = evolve(line, node=evolve(declaration, span=last))  # where it was extended
        return evolve(line, text=self._written_afresh(declaration) or line.text)

    def _written_afresh(self, declaration: Declaration) -> str | None:
        name = declaration.name.text
        match declaration:
            case syntax.Values():
                return f"values {name}: {self._listed(declaration.labels)}"
            case syntax.Look():
                said = (
                    f"{key.text} {quoted(value) if isinstance(value, str) else self.text(value.span)}"
                    if value is not None
                    else key.text
                    for key, value in declaration.properties
                )
                is_bare = name.isdecimal() or (name.isidentifier() and name == name.lower())
                return f"look {name if is_bare else quoted(name)}: {', '.join(said)}"
            case syntax.Rule():
                return f"rule {name} on {self._listed(declaration.subjects)} {quoted(declaration.sentence)}"
            case syntax.Phase(condition=condition):
                return f"phase {name}" + (f" if {self.text(condition.span)}" if condition else "")
            case syntax.CardBlock(homes=homes):
                cards = f"{declaration.kind.text} {self._listed(declaration.cards)}"
                return cards + (f" while in {self._listed(homes)}" if homes else "")
            case syntax.Zone():
                return self._zone(declaration)
        return None

    def _zone(self, zone: syntax.Zone) -> str:
        def operand(size: syntax.Expr) -> str:
            text = self.text(size.span)
            return text if isinstance(size, syntax.Name | syntax.Number | syntax.Call) else f"({text})"

        shape = "grid " + " by ".join(map(operand, zone.grid)) if zone.grid else zone.shape
        per = "".join(f" per {self.text(each.span)}" for each in (zone.per, zone.second_per) if each)
        traits = [_SIGHTS.get(zone.sight, zone.sight), *["memory"] * zone.memory]
        traits += [f"at most {self.text(zone.at_most.span)}"] if zone.at_most else []
        pieces = "every " * zone.starts_full + zone.kind.text
        return f"zone {zone.name.text}: {shape} of {pieces}{per}, {', '.join(traits)}"

    def _listed(self, nodes: Sequence[Node]) -> str:
        return ", ".join(self.text(node.span) for node in nodes)

    # ---- Tables

    def _piece_groups(self, piece: syntax.Piece) -> Iterator[Line]:
        for index, (selector, rows) in enumerate(piece.groups):
            text = f"piece {piece.name.text}" + (f" for each {self.text(selector.span)}" if selector else "")
            columns = tuple(name.text for name, _ in rows[0].cells)
            declared = () if index else map(self._column, piece.columns)
            body = (
                *declared,
                _header(rows[0], columns, columns),
                *(self._piece_row(piece, row) for row in rows),
            )
            key = "piece", selector
            node = evolve(piece, span=rows[0].cells[0][0].span) if index else piece
            line = Line(text, node, key, key, node.span, body)
            yield _prefixed("extend", line) if index else line
        yield from map(self.line, piece.changes)

    def _piece_row(self, piece: syntax.Piece, row: syntax.Row) -> Line:
        line, texts = self._row(row, {}), self.rulebook.kinds[piece.name.text].texts
        cells = (line.cells or {}).items()
        return evolve(
            line, cells={n: evolve(cell, play_key=ONLY_WORDS) if n in texts else cell for n, cell in cells}
        )

    def _column(self, column: syntax.Column, *, is_text: bool = False) -> Line:
        """A sheet's column has a type, whether or not a line gives it."""
        line = self.line(column, is_text=is_text)
        if column.type is None or not column.type.span.source.named_in:
            return line
        default = f" = {self.text(column.default.span)}" if column.default else ""
        type = "list of " * column.type.many + column.type.name.text
        return evolve(line, text=f"column {column.name.text}: {type}{default}")

    def _table(self, table: syntax.Table) -> Line:
        """The order of its columns does not count, but for the first."""
        types = self.rulebook.tables[table.name.text].columns
        declared = {column.name.text: column for column in table.columns}
        body = [
            self._column(declared[name], is_text=types.get(name) == model.TEXT) for name in sorted(declared)
        ]
        if table.rows:
            first, *others = dict.fromkeys(name.text for row in table.rows for name, _ in row.cells)
            others = [name for name in others if name not in declared]
            body.append(_header(table.rows[0], (first, *others), (first, frozenset(others))))
        body += [self._row(row, types) for row in table.rows]
        return Line(f"table {table.name.text}", table, "table", "table", table.span, tuple(body))

    def _row(self, row: syntax.Row, types: Mapping[str, model.Type]) -> Line:
        cells = {}
        for name, cell in row.cells:
            if cell.items:
                played = tuple(map(_holes, cell.items)) if types.get(name.text) == model.TEXT else cell
                cells[name.text] = Line(self.text(cell.span), cell, cell, played, cell.span)
        key = frozenset((name, cell.key) for name, cell in cells.items()), row.title
        first = cells.get(row.cells[0][0].text)
        return Line(first.text.strip('"') if first else "blank", row, key, key, row.span, cells=cells)


def _is_block(part: object) -> bool:
    return isinstance(part, tuple) and all(isinstance(node, _LINES) for node in part)


def _holes(part: object) -> object:
    """All of a text that can bear on play."""
    if isinstance(part, syntax.Reason):
        return _holes(part.text), part.pieces
    return tuple(nodes_in(part.parts)) if isinstance(part, syntax.Quoted) else part


def _prefixed(word: str, line: Line) -> Line:
    return evolve(line, text=f"{word} {line.text}", key=(word, line.key), play_key=(word, line.play_key))


def _header(row: syntax.Row, columns: Sequence[str], key: Hashable) -> Line:
    name = row.cells[0][0]
    return Line(f"| {' | '.join(columns)} |", name, ("header", key), ("header", key), name.span)
