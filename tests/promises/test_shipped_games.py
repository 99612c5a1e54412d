"""Under its name, a shipped game or library keeps its names, options, moves and each seed's deal."""

import pytest

import rulesrun
from rulesrun_dsl import load_rulebook
from rulesrun_dsl.loading.editions import held_back
from tests.promises.support import cases, is_latest, position, read_json, release_of


def is_quick(variant):
    return is_latest(variant) and variant.stem.startswith(("library-", "hearts", "stargaze", "werewolf"))


@pytest.mark.parametrize("variant", cases("declarations/*.rules", is_quick))
def test_a_variant_that_names_every_declaration_still_loads(variant, copy_of):
    """It must fit today's text. Under the edition of its release it would load whatever had changed."""
    if variant.stem.startswith("library-"):
        copy_of(release_of(variant) / "rules")
    assert not held_back(load_rulebook(copy_of(variant.parent) / variant.name))


@pytest.mark.parametrize("path", cases("openings/*.json", is_latest))
def test_a_new_game_has_the_same_defaults_deal_and_first_moves(path):
    expected = read_json(path)
    game = rulesrun.load(path.stem)
    assert (game.title, game.players) == (expected["title"], expected["players"])
    assert dict(game.options).items() >= expected["options"].items()
    for seed, promised in expected["seeds"].items():
        found = position(game.start(int(seed)))
        found["zones"] = {name: found["zones"].get(name) for name in promised["zones"]}  # it may gain zones
        assert found == promised
