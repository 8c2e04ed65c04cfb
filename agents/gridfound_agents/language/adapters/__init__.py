"""Whole games and graded positions, in the terms of libraries for language models."""
