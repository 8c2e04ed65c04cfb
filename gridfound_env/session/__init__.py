"""How does a game go in real time? Seats, clocks, pauses and chat. No pygame, and no sockets."""
