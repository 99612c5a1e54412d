"""The answer to `hint`."""

from __future__ import annotations

from rich.text import Text

from rulesrun.runtime.view import View
from rulesrun.terminal.layout import Block


def advice(view: View) -> Block:
    return [Text("No hint.")]
