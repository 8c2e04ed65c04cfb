"""How does Python become kernels? Records, the compiler and its cache. It knows no game."""
