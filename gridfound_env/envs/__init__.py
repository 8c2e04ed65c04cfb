"""Thin adapters from the game to PettingZoo, Gymnasium and plain arrays. They hold no rules."""
