"""The bounds that keep any rules file small and quick to compile and to play."""

from rulesrun_dsl.limits import NUMBER

LARGEST_NUMBER = NUMBER
SMALLEST_NUMBER = -NUMBER - 1
NUMBERS_IN_A_SET = 252  # from 0 up; a list written out may hold any number
PLAYERS = 30  # dummies included
PIECES_OF_A_KIND = 2_000
ZONES = 5_000
ACTIONS = 2_000  # an index must fit in a move, above its arguments
STATE_SIZE = 200_000
EXPANSION = 60_000  # expressions, statements and locals, once definitions and steps are pasted in
EXPANSION_OF_A_FACT = 2_000  # a larger one is left out
NESTING = 400  # once definitions and steps are pasted in
STEPS_BETWEEN_DECISIONS = 1_000_000
STEPS_OF_A_CONSTANT = 100_000
RUNS_OF_MOVES = 5_000
GROUPED_ITEMS = 20
