"""Checked model -> state machine.

The lowering is a partial evaluator. Options and the player count are constants, definitions and steps
are pasted in, and whatever can be worked out before play is; the rest becomes integer code (`ir`) over
one flat array (`machine`). From the bottom up:

    ir, fold, code, precompute      the target form: writing it, and running it at compile time
    limits, sizes, scope            what may be written, and the context it is written in
    values, bitsets, sets, places   what an expression is meanwhile, collections, and where things lie
    selection, vectorise            `x in SOURCE where ...`, as masks where possible
    expressions, alternatives       values; with operations, arithmetic, questions and texts
    components, layout              pieces, variables and zones
    flow, handling, endings         statements
    arguments, legality             moves
    deduction                       what players may conclude about hidden pieces
    entries, assemble               the machine's functions, and the whole
    kernel, kernels, frames, link   helpers written in Python, resume points, and joining a program
"""

from rulesrun.compiler.assemble import compile_campaign, compile_game

__all__ = ["compile_campaign", "compile_game"]
