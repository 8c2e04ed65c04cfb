"""Orders: the district played by decisions. `docs/orders.md` is the specification."""
