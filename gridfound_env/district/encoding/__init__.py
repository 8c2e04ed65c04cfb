"""How learners see and play GRIDFOUND: observations, the action table and masks."""
