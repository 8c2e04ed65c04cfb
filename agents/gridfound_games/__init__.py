"""The taskset `gridfound-games`. verifiers finds one only as a top-level package."""

from gridfound_agents.language.adapters.verifiers import ChatHarness, Games, GamesEnv

__all__ = ["ChatHarness", "Games", "GamesEnv"]
