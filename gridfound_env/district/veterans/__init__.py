"""The stronger scripted players, such as `veteran`: one way of playing, in several styles."""
