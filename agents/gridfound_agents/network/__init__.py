"""What a network is, and how it plays. `models`, `parcels` and `playing` need torch."""
