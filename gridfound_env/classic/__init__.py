"""The rules and computer player of 1983. `docs/classic.md` gives them in words."""
