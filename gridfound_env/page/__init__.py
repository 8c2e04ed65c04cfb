"""A replay as one HTML file. Needs the `render` extra to write, and only a browser to read."""

from .document import write_page
from .prompts import prompts_in, prompts_of

__all__ = ["prompts_in", "prompts_of", "write_page"]
