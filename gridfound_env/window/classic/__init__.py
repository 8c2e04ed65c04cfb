"""How does a person play the classic rules?"""
