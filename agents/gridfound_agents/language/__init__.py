"""Players that read prompts: language models, a scripted reader, and games to learn from."""
