"""What does a seat see? The keys of views and events, as types. There is no code here.

The note beside each key says what it means. docs/views.md is made from all but the classic ones.
"""

from .classic import ClassicEvent, ClassicView
from .district import DistrictEvent, DistrictView
from .shared import SharedEvent, SharedView

__all__ = [
    "ClassicEvent",
    "ClassicView",
    "DistrictEvent",
    "DistrictView",
    "SharedEvent",
    "SharedView",
]
