"""How is a game recorded and played again?"""
