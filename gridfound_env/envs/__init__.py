"""How do RL libraries see the game? Thin adapters, which hold no rules."""
