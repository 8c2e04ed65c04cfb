"""Players, training, evaluation and the command line for GRIDFOUND."""
