"""Games recorded for offline learning."""

from .recording import record_dataset

__all__ = ["record_dataset"]
