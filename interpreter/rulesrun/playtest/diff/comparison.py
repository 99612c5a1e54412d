"""The three answers about a change of the rules, and the verdict that follows from them."""

from __future__ import annotations

from typing import Literal

from attrs import define, frozen

from rulesrun.bots import Bot, seat_bots
from rulesrun.playtest.diff.changes import Change, Edit, changes
from rulesrun.playtest.diff.divergence import Divergence, Hunt, Pairing, Progress, as_known_to
from rulesrun.playtest.diff.effects import Effects, measure_effects
from rulesrun.playtest.diff.lockstep import Choose
from rulesrun.playtest.simulation.job import MOVE_LIMIT, Job, Rules
from rulesrun.playtest.simulation.workers import Workers

# `same rules` is said of the text alone. No number of games can show that two texts play alike.
Verdict = Literal["different", "same rules", "wording only", "not reached", "no difference found"]
_SUSPECTS = 2


@frozen
class Request:
    """`seats` has one bot for all, or one for each of `players`. Without `games`, their length decides."""

    players: int | None = None
    options: tuple[tuple[str, str], ...] = ()
    seats: tuple[str, ...] = ("random",)
    seed: int = 1
    games: int | None = None
    engine: str = "auto"


@define
class Comparison:
    old: Rules
    new: Rules
    changes: list[Change]
    divergence: Divergence
    effects: Effects | None = None

    @property
    def edits(self) -> list[Edit]:
        return [edit for change in self.changes for edit in change.edits]

    @property
    def unreached(self) -> list[Edit]:
        unplayed = ("play", "elsewhere")
        return [edit for edit in self.edits if edit.bearing in unplayed and not self.divergence.reached[edit]]

    @property
    def verdict(self) -> Verdict:
        if self.divergence.partings or self.divergence.one_sided:
            return "different"
        if not self.changes:
            return "same rules"
        if all(edit.bearing == "wording" for edit in self.edits):
            return "wording only"
        return "not reached" if self.unreached else "no difference found"

    def change_of(self, edit: Edit) -> Change:
        return next(change for change in self.changes if edit in change.edits)


def compare(old: Rules, new: Rules, request: Request, workers: Workers, progress: Progress) -> Comparison:
    books = old.rulebook, new.rulebook
    found = changes(books[0].draft, books[1].draft)
    hunt = Hunt(books, found, request.players, dict(request.options), request.seed, progress)
    comparison = Comparison(old, new, found, hunt.found)
    if not found and books[0].draft.declarations == books[1].draft.declarations:
        return comparison
    hunt.run()
    pairing = _most_telling(hunt.found.pairings)
    if pairing is None or (comparison.verdict in ("same rules", "wording only") and request.games is None):
        return comparison
    seats = request.seats * pairing.setup.players if len(request.seats) == 1 else request.seats
    was, now = (
        Job(rules, seats, as_known_to(rules.rulebook, pairing.setup).options, request.engine, record=True)
        for rules in (old, new)
    )
    comparison.effects = measure_effects(
        (was, now), pairing.setup, request.seed, request.games, workers, progress
    )
    # These many games may have met what the few shared ones did not. Or the bots only chose differently.
    for seed in () if hunt.found.partings else comparison.effects.differing[:_SUSPECTS]:
        hunt.follow(pairing, seed, _as_in_the_old_game(seat_bots(seats, seed)), MOVE_LIMIT)
    return comparison


def _as_in_the_old_game(bots: list[Bot]) -> Choose:
    return lambda old, new: str(bots[old.to_move[0] - 1].choose(old.view(old.to_move[0])))


def _most_telling(pairings: list[Pairing]) -> Pairing | None:
    """The first in which games part, as they come plainest first; else the first to reach an edit."""
    return max(pairings, key=lambda pairing: (pairing.partings > 0, pairing.reached), default=None)
