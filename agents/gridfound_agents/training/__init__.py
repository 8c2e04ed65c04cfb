"""Training: imitation, then PPO against a league. `docs/training.md` gives the recipe."""
