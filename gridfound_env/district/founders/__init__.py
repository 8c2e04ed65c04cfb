"""The scripted founders (§7). They keep no memory, so they can advise from any position."""
