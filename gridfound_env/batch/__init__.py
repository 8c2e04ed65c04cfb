"""How are many games stepped at once? The kernel, its arrays, seating and threads."""
