"""The table in a browser.

`offers` holds the games on offer, `room` connects the browsers at a table to its session, `requests` is
what they may ask of it, and `registry` finds the rooms. `updates` turns one seat's view into what its page
draws, and is the only way by which anything about a game reaches a browser. `app` and `guard` are the HTTP
side, and `static` is the page, which knows how to draw pieces but nothing of the rules.
"""
