"""The game in words: prompts, standing orders, and carrying orders out."""
