"""Who holds a seat? The protocols, look-up by name, and asking a player for its move."""
