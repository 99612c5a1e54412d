"""Play at a terminal: a seat's view and events drawn as text, and typed words read as moves."""
