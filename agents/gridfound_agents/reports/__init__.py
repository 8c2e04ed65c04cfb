"""The results of an evaluation, for a terminal or a browser."""
