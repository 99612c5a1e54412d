"""What a change of the rules did.

`changes` compares the two texts by name. `lockstep` plays one game under both rules until they part, and
`divergence` chooses the set-ups and games for that. `effects` measures whole games on shared seeds.
`comparison` puts the three together, and `report` and `export` write them. `revision` reads files from git.
"""
