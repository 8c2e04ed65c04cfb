"""The stronger scripted players, `specialist` and `veteran`: one way of playing, in two styles."""
