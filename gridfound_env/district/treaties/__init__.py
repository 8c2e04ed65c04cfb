"""Pledges (§6): the addition `treaties`. Nothing enforces one, but all see whether it was kept."""
