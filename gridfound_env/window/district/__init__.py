"""How does a person play GRIDFOUND's own rules?"""
