"""A comparison as JSON. Keys may be added within a format, but none changes its meaning."""

from __future__ import annotations

import json
import math

from rulesrun.playtest.diff.changes import Edit, Side
from rulesrun.playtest.diff.comparison import Comparison
from rulesrun.playtest.diff.effects import Effects
from rulesrun.playtest.diff.lockstep import Account, Parting
from rulesrun.playtest.diff.report import position, responsible, verdict
from rulesrun.playtest.snapshots.playthrough import Setup
from rulesrun.playtest.statistics import Estimate

FORMAT = 1
Data = dict[str, object]


def to_json(comparison: Comparison) -> str:
    found = comparison.divergence
    data = {
        "format": FORMAT,
        "old": comparison.old.name,
        "new": comparison.new.name,
        "verdict": comparison.verdict,
        "summary": verdict(comparison),
        "changes": [
            {
                "kind": each.kind,
                "name": each.name,
                "how": each.how,
                "edits": [_edit(comparison, e) for e in each.edits],
            }
            for each in comparison.changes
        ],
        "divergence": {
            "games": found.games,
            "diverged": found.partings,
            "worded_differently": found.worded_differently,
            "setups": [
                _setup(each.setup) | {"games": each.games, "diverged": each.partings}
                for each in found.pairings
            ],
            "setups_out_of_reach": found.out_of_reach,
            "one_sided": [
                _setup(setup) | {"only_in": "new" if is_new else "old", "reason": why.message}
                for setup, (is_new, why) in found.one_sided.items()
            ],
            "examples": [_example(comparison, parting) for parting in found.examples],
        },
        "effects": comparison.effects and _effects(comparison.effects),
    }
    return json.dumps(data, indent=2, allow_nan=False) + "\n"


def _setup(setup: Setup) -> Data:
    return {"players": setup.players, "options": dict(setup.options)}


def _edit(comparison: Comparison, edit: Edit) -> Data:
    def side(version: Side | None) -> Data | None:
        return {"text": version.text, "location": version.span.to_json()} if version else None

    return {
        "bears_on": edit.bearing,
        "row": edit.row,
        "old": side(edit.old),
        "new": side(edit.new),
        "reached_in": comparison.divergence.reached[edit] if edit.bearing == "play" else None,
    }


def _example(comparison: Comparison, parting: Parting) -> Data:
    def account(version: Account) -> Data:
        causes = [{"text": cause.text, "location": cause.span.to_json()} for cause in version.causes]
        return {"lines": version.lines, "rules": causes}

    changes = dict.fromkeys(map(comparison.change_of, responsible(comparison, parting)))
    return _setup(parting.setup) | {
        "seed": parting.seed,
        "moves": parting.moves,
        "position": position(parting.before) if parting.before else {},
        "summary": parting.headline,
        "old": account(parting.old),
        "new": account(parting.new),
        "responsible": [{"kind": change.kind, "name": change.name} for change in changes],
    }


def _effects(effects: Effects) -> Data:
    def estimate(each: Estimate) -> Data:
        ends = {"value": each.value, "low": each.low, "high": each.high}
        return {name: value if math.isfinite(value) else None for name, value in ends.items()}

    return _setup(effects.setup) | {
        "seats": effects.seats,
        "games": effects.games,
        "came_out_differently": len(effects.differing),
        "measures": [
            {
                "name": each.name,
                "old": estimate(each.old),
                "new": estimate(each.new),
                "change": estimate(each.change),
                "verdict": each.verdict,
            }
            for each in effects.measures
        ],
    }
