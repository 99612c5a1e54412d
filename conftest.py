"""Runs the examples and the recorded playthroughs of every game in games/."""

pytest_plugins = ["rulesrun.testing"]
collect_ignore_glob = ["tests/*.rules"]
