"""The computer player of 1983."""
