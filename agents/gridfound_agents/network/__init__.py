"""What is a network, and how does it play? Only `models`, `parcels` and `playing` need torch."""
