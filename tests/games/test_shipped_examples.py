"""Every example of every shipped game holds."""

from __future__ import annotations

import pytest

import rulesrun_dsl
from rulesrun.playtest.examples import run_examples
from rulesrun_dsl import shipped
from rulesrun_dsl.rendering import render


@pytest.mark.parametrize("name", sorted(shipped.games()))
def test_the_examples_hold(name: str) -> None:
    failures = [result.failure for result in run_examples(rulesrun_dsl.load_rulebook(name)) if result.failure]
    assert not failures, render(failures)
