"""The tutorial, followed from an empty folder."""

import re
import shlex
from pathlib import Path

from tests.terminal.support import run

PAGE = (Path(__file__).parents[2] / "docs/tutorial.md").read_text(encoding="utf-8")


def test_each_step_does_what_the_page_says(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = {}
    for verb, name, text in re.findall(r"```(?:rules (file|add)=(\S+)|console)\n(.*?)```", PAGE, re.DOTALL):
        if name:
            with Path(name).open("w" if verb == "file" else "a", encoding="utf-8") as file:
                file.write(text + "\n")
            continue
        for line in text.splitlines():
            arguments = shlex.split(line.removeprefix("$ rulesrun "))
            result = run(*arguments)
            assert result.exit_code == (arguments[0] == "diff"), result.output
            printed[arguments[0]] = result.stdout
    assert "no errors" in printed["check"]
    assert " wins" in printed["pig.rules"]
    assert "1 example" in printed["test"]
    assert "Seat 1 has an advantage" in printed["simulate"]
    assert "before playing" in printed["diff"]

    Path("pig.rules").write_text(Path("pig.rules").read_text().replace("throw or bank", "throw or bnak"))
    assert "`bank`" in run("check", "pig.rules").output
