"""What does any program need? Checks, files, stored names, stopping, extras. It knows no game."""
