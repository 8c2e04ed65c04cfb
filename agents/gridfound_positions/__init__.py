"""The taskset `gridfound-positions`. verifiers finds one only as a top-level package."""

from gridfound_agents.language.adapters.verifiers import ChatHarness, Positions, PositionsEnv

__all__ = ["ChatHarness", "Positions", "PositionsEnv"]
