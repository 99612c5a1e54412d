"""Plays a compiled game for people and programs: games, states, moves, events, views and saves.

A state runs the watched Python build of its machine. The signals of each move are kept as the
referee's notes, beside the array, and become a seat's events only when that seat's view is asked for.
A view is built from those events and from a copy of the array with every secret blanked, so nothing
downstream of it can leak.
"""
