"""How do people and programs share a game over a network? §9. Needs the `rooms` extra."""

from ..plumbing.extras import needs

with needs("rooms"):
    import msgspec  # noqa: F401
    import websockets  # noqa: F401
