"""Our game and networks in other libraries' terms."""
