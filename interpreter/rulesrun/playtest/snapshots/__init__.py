"""Recorded playthroughs, kept as text beside a rules file.

`facts` words what a step did and `playthrough` is the file format. `playing` makes a playthrough from a game,
and `mismatch` replays one and explains the first difference. `search` and `recording` find games worth
keeping, `folder` knows where they lie, and `suite` is what `rulesrun test` and pytest both run.
"""
