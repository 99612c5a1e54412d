"""`rulesrun play`."""

import click

from rulesrun.cli import options as shared


@click.command("play")
@shared.game
def command(file: str) -> None:
    """Play a game."""
