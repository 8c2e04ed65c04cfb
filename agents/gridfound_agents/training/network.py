"""Stable-Baselines3 archives from releases up to 1.1 name their policy by this path."""

from ..integrations.sb3 import Extractor, ParcelPolicy

__all__ = ["Extractor", "ParcelPolicy"]
