"""What is one game? `Game`, its settings, moves and result, and saved games."""
