"""From one viewer's `View` to the plain data that its page draws. Nothing here ever sees a `State`."""

from rulesrun.web.picture.painter import Painter

__all__ = ["Painter"]
