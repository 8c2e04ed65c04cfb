"""Cutting a film down to the moments at which the standings moved most."""

import numpy as np

from .film import CLOSING_SECONDS, TITLE_SECONDS, Film

_SECONDS, _CLIP, _PODIUM = 40.0, 4.0, 2.5
# How much of a clip comes before its swing.
_LEAD_IN = 1.5


def highlights_of(film: Film) -> list[tuple[float, float]]:
    """Spans of the film, in order: the title, the clips, the podium and the closing card."""
    end, cuts = film.span()[1], film.cuts
    if end <= _SECONDS:
        return [(0, end)]
    last = cuts[-1].start
    ending = [(last, last + _PODIUM), (end - CLOSING_SECONDS, end)] * (cuts[-1].phase == "over")
    room = _SECONDS - TITLE_SECONDS - sum(stop - start for start, stop in ending)
    worths = np.array([cut.valuations for cut in cuts], float)
    steps = np.diff(worths, axis=0, prepend=worths[:1])
    # Everyone gets a grant, so none is news.
    steps[[cut.phase == "grant" for cut in cuts]] = 0
    standing = np.cumsum(steps - steps.mean(axis=1, keepdims=True), axis=0)
    starts = np.array([cut.start for cut in cuts])
    after = np.searchsorted(starts, starts + _CLIP - _LEAD_IN) - 1
    before = np.maximum(np.arange(len(cuts)) - 1, 0)
    swings = np.abs(standing[after] - standing[before]).max(axis=1) * steps.any(axis=1)
    clips: list[float] = []
    for index in np.argsort(-swings, kind="stable"):
        start = min(max(starts[index] - _LEAD_IN, TITLE_SECONDS), last - _CLIP)
        if (len(clips) + 1) * _CLIP <= room and all(abs(start - each) >= _CLIP for each in clips):
            clips.append(float(start))
    return [(0, TITLE_SECONDS), *((each, each + _CLIP) for each in sorted(clips)), *ending]
