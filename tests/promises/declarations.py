"""Writes, for each shipped game and library, a variant that names all that it declares. See README.md.

python -m tests.promises.declarations tests/promises/release-X.Y.Z
"""

import sys
from pathlib import Path

from rulesrun_dsl import load_rulebook, syntax
from rulesrun_dsl.loading import shipped
from tests.promises.record import unsealed, write_lines

ON_ALL_LIBRARIES = "../rules/libraries/all-four.rules"
_REMOVED = (syntax.Require, syntax.Strategy, syntax.Measure, syntax.Look, syntax.Explain)


def write(folder):
    for name, path in shipped.games().items():
        write_lines(folder / f"{name}.rules", _variant(name, name, load_rulebook(path), path))
    host = load_rulebook(folder.parent / ON_ALL_LIBRARIES.removeprefix("../"))
    for library, path in shipped.libraries().items():
        name = f"library-{library.replace('_', '-')}"
        write_lines(folder / f"{name}.rules", _variant(name, ON_ALL_LIBRARIES, host, path))


def _variant(name, base, book, path):
    [file] = (each for each in book.draft.files if Path(each.source.name).name == path.name)
    items = (getattr(item, "declaration", item) for item in file.items)
    lines = dict.fromkeys(line for item in items for line in _naming(item, book))
    return [f'variant "Every name of {name}" of "{base}"', *([""] if lines else []), *sorted(lines)]


def _naming(item, book):
    """Lines that check only while the declaration is there, with its labels, columns and parameters."""
    if not isinstance(item, syntax.Declaration):
        return
    name = item.name.text
    match item:
        case syntax.Option() | syntax.Zone() | syntax.Variable() | syntax.Dummy():
            yield f"replace {' '.join(item.span.text.removeprefix('replace').split())}"
        case syntax.Values():
            yield _among(name, book.values[name].labels)
        case syntax.Piece() | syntax.Dice():
            kind = book.kinds[name]
            yield f"needs {name} with {', '.join(kind.attributes)}"
            if getattr(item, "sheet", None):
                made = {str(each.item or each) for each in kind.attributes.values()} & book.values.keys()
                yield from (_among(each, book.values[each].labels) for each in sorted(made))
        case syntax.Table():
            table = book.tables[name]
            if not table.key_column:
                yield _among(name, [row.key for row in table.rows])
            yield from (f"define {name}_has_{column}(x: {name}) = x.{column}" for column in table.columns)
        case syntax.Define():
            yield f"replace define {name}{_parameters(item)} = original"
        case syntax.Step():
            gives = f" gives {item.gives.span.text}" if item.gives else ""
            yield f"replace step {name}{_parameters(item)}{gives}: do original"
        case syntax.Phase():
            yield f'before phase {name}: say "{name}"'
        case syntax.Action():
            choices = [each.selector.binding.name for each in book.actions[name].parameters]
            lets = [f"  let has_{choice} = {choice}" for choice in choices] or ["  let has_none = 0"]
            yield "\n".join([f"before action {name}:", *lets])
        case syntax.Rule():
            subjects = ", ".join(each.span.text for each in item.subjects)
            yield f'replace rule {name} on {subjects} "As before": original'
        case syntax.CardBlock():
            parts = (each for each in item.abilities if isinstance(each, syntax.Step | syntax.Define))
            yield from (_use_of(part, item.kind.text) for part in parts)
        case _ if isinstance(item, _REMOVED):
            yield f"remove {type(item).__name__.lower()} {_spelled(name)}"


def _use_of(part, kind):
    name, arguments = part.name.text, ", ".join(each.name.text for each in part.parameters)
    head = f"{kind}_has_{name}({', '.join([f'x: {kind}', *(each.span.text for each in part.parameters)])})"
    use = f"x.{name}({arguments})" if arguments else f"x.{name}"
    return f"step {head}: do {use}" if isinstance(part, syntax.Step) else f"define {head} = {use}"


def _among(type, labels):
    return f"define all_{type}(x: {type}) = x is in [{', '.join(map(_spelled, map(str, labels)))}]"


def _spelled(label):
    return label if label.isdecimal() or label.isidentifier() and label.islower() else f'"{label}"'


def _parameters(item):
    return f"({', '.join(each.span.text for each in item.parameters)})" if item.parameters else ""


if __name__ == "__main__":
    write(unsealed(sys.argv[1]) / "declarations")
