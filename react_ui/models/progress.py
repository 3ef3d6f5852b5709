"""How a slow load tells the page or the terminal where it has got to."""

from collections.abc import Callable

Progress = Callable[[str, float | None], None]  # what is happening, and how much of it is done
