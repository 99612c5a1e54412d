"""One line of progress on a terminal, which leaves nothing behind."""

from __future__ import annotations

import shutil
import sys

import click

from rulesrun_dsl.rendering import harmless


def show(text: str = "") -> None:
    """Without a text, clears the line."""
    if sys.stderr.isatty():
        width = shutil.get_terminal_size().columns - 1
        click.echo(f"{harmless(text)[:width]:{width}}\r", nl=False, err=True)
