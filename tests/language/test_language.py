"""The language, tested in the language: the examples in the rules files of this folder."""

from pathlib import Path

import pytest

import rulesrun_dsl
from rulesrun.playtest.examples import run_examples
from rulesrun_dsl.rendering import render


@pytest.mark.parametrize("path", sorted(Path(__file__).parent.glob("*.rules")), ids=lambda path: path.stem)
def test_examples(path):
    results = list(run_examples(rulesrun_dsl.load_rulebook(path)))
    assert results
    assert render([result.failure for result in results if result.failure]) == ""
