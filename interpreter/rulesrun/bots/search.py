"""One decision of the learnt bot: the network proposes, and rollouts in sampled worlds check it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rulesrun.bots import jobs, network, rollouts, traits
from rulesrun.bots.advice import Advice, advice_from
from rulesrun.bots.inputs.trail import trail_of
from rulesrun.bots.learnt import Learnt, words
from rulesrun.bots.race import Plan, Race
from rulesrun.bots.wiring import ODDS, Wiring
from rulesrun.engines import Engine
from rulesrun.ir import WORD_MASK
from rulesrun.ir.kernels import chance
from rulesrun.machine import ACTION_SHIFT
from rulesrun.runtime.knowledge.tracking import knowledge_of
from rulesrun.runtime.knowledge.worlds import prepare

if TYPE_CHECKING:
    from rulesrun.runtime.game import View
    from rulesrun.runtime.moves.move import Move

ENTRIES = ("first_world", "compare", "rate")
_WORK_A_UNIT = 1500  # of the budget
_WORK_OF_A_CREW = 4500  # one slip loses for all, and results are only won or lost
_HORIZON = 48  # choices, of all seats
_THROWS = 3  # steps of fresh luck, such as a roll. More of it would only blur the comparison
_SHARPNESS, _SHARPNESS_OF_A_CREW = 3, 5
_SHARPNESS_OF_A_BLUFF = 2  # training keeps the odds flat, in order to explore
_CANDIDATES = 8
_FEWEST_WORLDS = 8
_PLAYOUTS_A_UNIT = 5
_RECORD_ROOM = 30_000
_NAT = 1 << network.SCORE_BITS
_ADVICE_BUDGETS = 3
_MOST_ADVISED = 12


class Player:
    """What has been learnt, linked with one compiled game. Threads may share it."""

    def __init__(self, wiring: Wiring, engine: Engine, learnt: Learnt) -> None:
        self.wiring, self.engine, self.learnt = wiring, engine, learnt
        self.net = words(learnt.rows(wiring.names))
        self.roles = [traits.role_of(wiring.machine, action) for action in wiring.machine.actions]
        self.reads_minds = traits.hinges_on_inference(wiring.machine)


class Search:
    def __init__(self, player: Player, view: View, seed: int, budget: int) -> None:
        self.player, self.view = player, view
        self.lots = [chance.mix((chance.mix(seed) + view.move_count * 64 + view.moves[0].actor) & WORD_MASK)]
        self.budget = budget
        self.race = self._race(budget)
        plans = [Plan(move) for move in view.moves]
        rated, _ = self.race.run("rate", plans, 2 * len(plans), 1, 1 << 62)
        self.scores = dict(zip(view.moves, rated[::2], strict=True))
        self.liked = sorted(view.moves, key=lambda move: -self.scores[move])
        tactful = {move for move, is_tactful in zip(view.moves, rated[1::2], strict=True) if is_tactful}
        self.liked = [move for move in self.liked if move in tactful] or self.liked

    def _race(self, budget: int) -> Race:
        view, player = self.view, self.player
        engine, wiring = player.engine, player.wiring
        header = [0] * rollouts.HEADER
        header[jobs.SEAT], header[jobs.ACTOR] = view.moves[0].seat - 1, view.moves[0].actor - 1
        header[jobs.HORIZON], header[rollouts.THROWS] = _HORIZON, _THROWS
        is_crew = view.game.rulebook.cooperative
        header[rollouts.SHARPNESS] = _SHARPNESS_OF_A_CREW if is_crew else _SHARPNESS
        header[rollouts.UNIT], header[rollouts.WIN] = player.learnt.unit, player.learnt.win
        arrays = (
            prepare(engine, view, knowledge_of(view), self.lots[0]),
            engine.array(view.masked.array),
            engine.zeros(wiring.inputs.state_size),
            engine.zeros(wiring.inputs.state_size),
            engine.zeros(wiring.machine.out_size),
            player.net,
            *wiring.workspace(engine, _RECORD_ROOM),
        )
        trail = trail_of(view, wiring.inputs)
        work = budget * (_WORK_OF_A_CREW if is_crew else _WORK_A_UNIT)
        return Race(engine, arrays, header, work, budget * _PLAYOUTS_A_UNIT, trail)

    def best(self) -> Move:
        liked, favourite = self.liked, self.liked[0]
        roles = {self._role(move) for move in liked if move.code}
        if len(liked) == 1 or roles == {traits.SIGNAL}:
            return favourite
        if self.player.reads_minds:
            return self.instinct()
        price = 0
        if traits.COSTLY in roles and (skip := next((move for move in liked if not move.code), None)):
            favourite, price = skip, self.player.learnt.win // traits.COSTLY_SHARE
        # However sure the network is, it has seen only one guess at each move's effect.
        plans = [
            Plan(move) for move in dict.fromkeys([favourite, *liked[: _CANDIDATES + self.budget // 2000]])
        ]
        if len(plans) == 1:
            return favourite
        leader = self.race.race(plans, plans[0])
        lead, error = leader.lead_over(plans[0])
        # The network's opinion is prior evidence: the noisier the rollouts, the more they must show.
        doubt = error * error / self.player.learnt.spread * (1 + self._behind(leader.move))
        is_better = len(leader.worths) >= _FEWEST_WORLDS and lead > (price + 2 * error if price else doubt)
        return leader.move if is_better else favourite

    def instinct(self) -> Move:
        """The network's own choice. Against rivals it is drawn by lot, as a bluff must be."""
        return self.liked[0] if self.view.game.rulebook.cooperative else self._drawn()

    def advice(self) -> list[Advice]:
        best, rulebook = self.best(), self.view.game.rulebook
        moves = list(dict.fromkeys([best, *self.liked, *self.view.moves]))
        plans = [Plan(move) for move in moves[:_MOST_ADVISED]]
        if self.player.reads_minds or traits.SIGNAL in map(self._role, moves):
            return [Advice(move, None, None, 0) for move in moves]
        self._race(self.budget * _ADVICE_BUDGETS).compare(plans)
        tried = advice_from(plans, best, traits.keeps_score(rulebook), traits.scoring_sign(rulebook) or 1)
        return tried + [Advice(move, None, None, 0) for move in moves[_MOST_ADVISED:]]

    def _behind(self, move: Move) -> float:
        """In nats, by the network's scores."""
        return (self.scores[self.liked[0]] - self.scores[move]) / _NAT

    def _role(self, move: Move) -> int:
        return self.player.roles[move.code >> ACTION_SHIFT]

    def _drawn(self) -> Move:
        top = self.scores[self.liked[0]]
        gaps = ((top - self.scores[move]) * _SHARPNESS_OF_A_BLUFF for move in self.liked)
        odds = [ODDS[min(gap >> network.ODDS_STEP_BITS, len(ODDS) - 1)] >> 6 for gap in gaps]
        lot = chance.below(self.lots, 0, sum(odds))
        for move, share in zip(self.liked, odds, strict=True):
            if (lot := lot - share) < 0:
                return move
        raise AssertionError
