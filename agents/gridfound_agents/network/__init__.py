"""The per-parcel network: its inputs, its NumPy form for play, and its torch form for training."""
