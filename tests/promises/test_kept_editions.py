"""The package keeps each release's shipped texts, exactly. `make edition` keeps today's."""

import shutil
import subprocess

import pytest

from rulesrun.runtime.origin import fingerprint
from rulesrun_dsl.loading import shipped
from rulesrun_dsl.loading.loader import load_draft
from rulesrun_dsl.loading.readers import EditionReader
from tests.promises.support import HERE, RELEASES, read_json


def test_each_release_has_an_edition():
    assert len(shipped.kept_editions()) == len(RELEASES)


@pytest.mark.parametrize(("edition", "release"), list(enumerate(RELEASES, 1)))
def test_an_edition_has_the_texts_that_its_release_played(edition, release):
    origins = [read_json(save)["rules"] for save in release.glob("saves/*.json")]
    played = {origin["shipped"]: origin["fingerprint"] for origin in origins if "shipped" in origin}
    reader = EditionReader(edition)
    bundles = {name: load_draft(path, reader, examples=False).bundle for name, path in reader.games().items()}
    assert {name: fingerprint(bundle) for name, bundle in bundles.items()} == played
    covered = {name for bundle in bundles.values() for name in bundle.shipped_files()}
    assert covered >= set(map(shipped.inner_name, reader.libraries().values()))


@pytest.mark.skipif(not shutil.which("git") or not (HERE.parents[1] / ".git").exists(), reason="no checkout")
def test_git_leaves_the_line_ends_of_shipped_sheets_alone():
    """A sheet counts by its bytes, so a checkout on Windows would not know the saves of any other."""
    sheets = [*shipped.GAMES_FOLDER.rglob("*.csv"), *shipped.EDITIONS_FOLDER.rglob("*.csv")]
    said = subprocess.check_output(["git", "check-attr", "text", *sheets], cwd=HERE, text=True)
    assert [line.rpartition(": ")[2] for line in said.splitlines()] == ["unset"] * len(sheets)
