"""The exploitability probe, and a path that users' archives hold."""
