"""Random well-typed games, each with a plain Python model of what its statements must do.

A generated part is a pair: its text in the rules language, and a function of the world and the bound
names. Collections are lists in the order the language promises.
"""

import operator
from dataclasses import dataclass
from itertools import combinations, count

COLOURS = ["red", "green", "blue"]
COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "is": operator.eq}
ARITHMETIC = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "mod": operator.mod,
}
ZONES = ["deck", "line", "bag", "hand of 1", "hand of 2"]
UNORDERED = ZONES[2:]

OPENING = """\
game "Generated"
players 2
values colour: red, green, blue
piece card:
  | colour       | rank      |
  | every colour | 1..{ranks} |
zone deck: stack of every card, public
zone line: row of card, public
zone bag:  set of card, public
zone hand: set of card per player, public
variable x = 3
variable y = -7
variable k: colour = green
variable worn = 0 per card
action go "Go on"
phase playing:
  shuffle deck
  deal 3 from deck to line
  deal 2 from deck to bag
  deal 2 from deck to each hand
  ask 1: go
"""


class Fault(Exception):
    pass


@dataclass
class World:
    """A card is (colour, rank). A stack is listed from its top."""

    zones: dict
    variables: dict
    up: set
    worn: dict

    def zone_of(self, card):
        return next(name for name, cards in self.zones.items() if card in cards)

    def move(self, cards, target, under=False):
        for card in cards:
            self.zones[self.zone_of(card)].remove(card)
            self.up.discard(card)
            self.zones[target].insert(0 if target == "deck" and not under else len(self.zones[target]), card)
        if target in UNORDERED:
            self.zones[target].sort()


def checked(symbol, left, right):
    if symbol in ("/", "mod") and right == 0:
        raise Fault
    result = ARITHMETIC[symbol](left, right)
    if not -(2**31) <= result < 2**31:
        raise Fault
    return result


def nth(items, place):
    if not 1 <= place <= len(items):
        raise Fault
    return items[place - 1]


def is_run(values):
    return not values or sorted(values) == list(range(min(values), min(values) + len(values)))


class Generator:
    def __init__(self, chance):
        self.chance = chance
        self.names = (f"v{n}" for n in count())

    def one_of(self, makers, depth, leaves):
        return self.chance.choice(makers[:leaves] if depth <= 0 else makers)()

    def selector(self, bound, depth, source=None):
        """Its text, the new name, and a function that gives the items passing."""
        name = next(self.names)
        text, cards = source or self.cards(bound, depth - 1)
        test, holds = self.condition([*bound, name], depth - 1)
        return (
            f"{name} in {text} where {test}",
            name,
            lambda w, n: [c for c in cards(w, n) if holds(w, n | {name: c})],
        )

    def zone(self):
        name = self.chance.choice(ZONES)
        return name, lambda w, n: list(w.zones[name])

    def cards(self, bound, depth):
        def those():
            text, _, passing = self.selector(bound, depth)
            return f"those({text})", passing

        def combined():
            (a, left), (b, right) = self.cards(bound, depth - 1), self.cards(bound, depth - 1)
            if self.chance.random() < 0.5:
                return f"({a} + {b})", lambda w, n: sorted({*left(w, n), *right(w, n)})
            return f"({a} - {b})", lambda w, n: (lambda gone: [c for c in left(w, n) if c not in gone])(
                right(w, n)
            )

        def facing():
            (text, cards), up = self.cards(bound, depth - 1), self.chance.random() < 0.5
            return f"face_{'up' if up else 'down'}({text})", lambda w, n: [
                c for c in cards(w, n) if (c in w.up) == up
            ]

        def top():
            text, size = self.number(bound, depth - 1)
            return f"top(deck, {text})", lambda w, n: w.zones["deck"][: max(0, size(w, n))]

        return self.one_of([self.zone, those, those, combined, facing, top], depth, 1)

    def colour(self, bound):
        label = self.chance.randrange(3)
        options = [(COLOURS[label], lambda w, n: label), ("k", lambda w, n: w.variables["k"])]
        options.append(("next(k)", lambda w, n: (w.variables["k"] + 1) % 3))
        options += [(f"{name}.colour", lambda w, n, name=name: n[name][0]) for name in bound * 2]
        return self.chance.choice(options)

    def number(self, bound, depth):
        def plain():
            value, variable = self.chance.choice([0, 1, 2, 3, 5, -2, 70_000]), self.chance.choice("xy")
            options = [(str(value), lambda w, n: value), (variable, lambda w, n: w.variables[variable])]
            options += [(f"{name}.rank", lambda w, n, name=name: n[name][1]) for name in bound * 3]
            options += [(f"{name}.worn", lambda w, n, name=name: w.worn.get(n[name], 0)) for name in bound]
            return self.chance.choice(options)

        def arithmetic():
            symbol = self.chance.choice(list(ARITHMETIC))
            (a, left), (b, right) = self.number(bound, depth - 1), self.number(bound, depth - 1)
            return f"({a} {symbol} {b})", lambda w, n: checked(symbol, left(w, n), right(w, n))

        def counted():
            text, _, passing = self.selector(bound, depth)
            return f"count({text})", lambda w, n: len(passing(w, n))

        def summed():
            text, name, passing = self.selector(bound, depth)
            by, measure = self.number([*bound, name], depth - 1)
            return f"sum({text} by {by})", lambda w, n: checked(
                "+", 0, sum(measure(w, n | {name: c}) for c in passing(w, n))
            )

        def best():
            text, name, passing = self.selector(bound, depth)
            word, pick = self.chance.choice([("highest", max), ("lowest", min)])

            def rank(w, n):
                return nth(passing(w, n) and [pick(passing(w, n), key=lambda c: c[0])], 1)[1]

            return f"{word}({text} by {name}.colour).rank", rank

        def indexed():
            (a, cards), place = self.cards(bound, depth - 1), self.chance.randint(1, 2)
            return f"({a})[{place}].rank", lambda w, n: nth(cards(w, n), place)[1]

        def grouped():
            group, name = next(self.names), next(self.names)
            text = (
                f"count({group} in groups(top(deck, 4), 2) where alike({name} in {group} by {name}.colour))"
            )
            return text, lambda w, n: sum(a[0] == b[0] for a, b in combinations(w.zones["deck"][:4], 2))

        return self.one_of(
            [plain, plain, arithmetic, arithmetic, counted, summed, best, indexed, grouped], depth, 1
        )

    def condition(self, bound, depth):
        def compared():
            symbol = self.chance.choice(list(COMPARISONS))
            (a, left), (b, right) = self.number(bound, depth - 1), self.number(bound, depth - 1)
            return f"{a} {symbol} {b}", lambda w, n: COMPARISONS[symbol](left(w, n), right(w, n))

        def coloured():
            (a, left), (b, right) = self.colour(bound), self.colour(bound)
            return f"{a} is {b}", lambda w, n: left(w, n) == right(w, n)

        def joined():
            (a, left), (b, right) = self.condition(bound, depth - 1), self.condition(bound, depth - 1)
            if self.chance.random() < 0.5:
                return f"({a} and {b})", lambda w, n: left(w, n) and right(w, n)
            return f"(not ({a}) or {b})", lambda w, n: not left(w, n) or right(w, n)

        def member():
            text, cards = self.cards(bound, depth - 1)
            if not bound:
                return f"{text} is empty", lambda w, n: not cards(w, n)
            name = self.chance.choice(bound)
            return f"{name} is in {text}", lambda w, n: n[name] in cards(w, n)

        def asked():
            text, name, passing = self.selector(bound, depth)
            return self.chance.choice(
                [
                    (f"some({text})", lambda w, n: bool(passing(w, n))),
                    (f"no({text})", lambda w, n: not passing(w, n)),
                    (f"alike({text} by {name}.colour)", lambda w, n: len({c[0] for c in passing(w, n)}) < 2),
                    (
                        f"consecutive({text} by {name}.rank)",
                        lambda w, n: is_run([c[1] for c in passing(w, n)]),
                    ),
                ]
            )

        return self.one_of([compared, coloured, joined, joined, member, asked], depth, 2)

    def block(self, bound, depth):
        parts = [self.statement(bound, depth) for _ in range(self.chance.randint(1, 3))]

        def run(w, n):
            for _, statement in parts:
                statement(w, n)

        return [f"  {line}" for lines, _ in parts for line in lines], run

    def statement(self, bound, depth):
        def assign():
            name, (text, value) = self.chance.choice("xy"), self.number(bound, 3)
            return [f"{name} = {text}"], lambda w, n: w.variables.update({name: value(w, n)})

        def recolour():
            text, value = self.colour(bound)
            return [f"k = {text}"], lambda w, n: w.variables.update(k=value(w, n))

        def move():
            target = self.chance.choice(ZONES)
            under = target == "deck" and self.chance.random() < 0.5
            if bound and self.chance.random() < 0.5:
                text = name = self.chance.choice(bound)
                cards = lambda w, n: [n[name]]  # noqa: E731
            elif self.chance.random() < 0.5:
                text, cards = self.zone()
            else:
                text, _, cards = self.selector(bound, 3, self.zone())
                text = f"those({text})"
            return [f"move {text} {'under' if under else 'to'} {target}"], lambda w, n: w.move(
                cards(w, n), target, under
            )

        def gather():
            def run(w, n):
                for name in ZONES:
                    if name != "line":
                        w.move(list(w.zones[name]), "line")

            return ["move every card to line"], run

        def deal():
            size, target = self.chance.randint(0, 2), self.chance.choice(ZONES[1:])

            def run(w, n):
                if size > len(w.zones["deck"]):
                    raise Fault
                w.move(w.zones["deck"][:size], target)

            return [f"deal {size} from deck to {target}"], run

        def flip():
            text, cards = self.cards(bound, 2)
            return [f"flip up {text}"], lambda w, n: w.up.update(cards(w, n))

        def mark():
            if not bound:
                return ask()
            name, (text, value) = self.chance.choice(bound), self.number(bound, 1)
            return [f"{name}.worn = {text}"], lambda w, n: w.worn.update({n[name]: value(w, n)})

        def ask():
            return ["ask 2: go"], lambda w, n: None

        def branch():
            text, holds = self.condition(bound, 3)
            (a, then), (b, otherwise) = self.block(bound, depth - 1), self.block(bound, depth - 1)
            return [f"if {text}:", *a, "else:", *b], lambda w, n: (then if holds(w, n) else otherwise)(w, n)

        def loop():
            name, zone = next(self.names), self.chance.choice(ZONES[1:])
            lines, body = self.block([*bound, name], depth - 1)

            def run(w, n):
                left = set(w.zones[zone])
                while left:
                    at_home = [c for c in w.zones[zone] if c in left and zone not in UNORDERED]
                    card = at_home[0] if at_home else min(left)
                    left.remove(card)
                    body(w, n | {name: card})

            return [f"for each {name} in {zone}:", *lines], run

        simple = [assign, assign, assign, recolour, move, move, gather, deal, flip, mark, ask]
        return self.one_of([*simple, branch, branch, loop, loop], depth, len(simple))


def generate(chance):
    """A game's text, and the model of all that follows its first decision. 22 ranks need two words a set."""
    generator = Generator(chance)
    parts = [generator.block([], 2) for _ in range(2)]
    text = OPENING.format(ranks=chance.choice([4, 22])) + "".join(
        f"{line}\n" for lines, _ in parts for line in lines
    )
    return text, lambda world: [run(world, {}) for _, run in parts]
