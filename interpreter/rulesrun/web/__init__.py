"""The table in a browser.

`shelf` holds the games on offer, `table` one saved game with its seats, `room` the browsers and bots at a
table, and `hall` all the rooms. `picture` turns one seat's view into what its page draws, and is the only
way by which anything about a game reaches a browser. `app` and `guard` are the HTTP side, and `static`
is the page, which knows how to draw pieces but nothing of the rules.
"""
