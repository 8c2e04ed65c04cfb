"""How does a person watch or play? Windows, input and widgets. Needs the `render` extra."""

# First, since it names the missing extra and keeps pygame's greeting off the terminal.
from .. import render  # noqa: F401
