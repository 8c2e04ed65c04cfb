"""What does any program need? Checked arguments, files and extras. It knows no game."""
