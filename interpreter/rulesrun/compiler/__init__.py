"""Checked model -> state machine.

The lowering is a partial evaluator. Options and the player count are constants, definitions and steps
are pasted in, and whatever can be worked out before play is; the rest becomes integer code (`ir`) over
one flat array (`machine`). From the bottom up:

    ir, fold, code, precompute      the target form: writing it, and running it at compile time
    values, bitsets, sets           what an expression is meanwhile, and collections
    selection, vectorise            `x in SOURCE where ...`, as masks where possible
    expressions, operations, questions, texts
    components, layout              pieces, variables and zones
    flow, handling, endings         statements
    arguments, legality             moves
    entries, assemble               the machine's functions, and the whole
    kernel, kernels, frames, link   helpers written in Python, resume points, and joining a program
"""

from rulesrun.compiler.assemble import compile_campaign, compile_game

__all__ = ["compile_campaign", "compile_game"]
