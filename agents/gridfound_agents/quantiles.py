"""Student's t, which sets the width of every 95% interval."""

import functools
import math

import numpy as np

CONFIDENCE = 0.95


@functools.lru_cache(maxsize=1024)
def student_quantile(freedom: float) -> float:
    """The 97.5% point of Student's t, to five figures, from 1 degree of freedom up.

    The base install has no SciPy. With t = √freedom × tan(angle), the density is a power of the
    angle's cosine, which is summed here as far as t = 13.
    """
    angles, step = np.linspace(0, math.atan(13 / math.sqrt(freedom)), 8192, retstep=True)
    scale = math.exp(math.lgamma((freedom + 1) / 2) - math.lgamma(freedom / 2)) / math.sqrt(math.pi)
    shares = np.cumsum(np.cos(angles + step / 2) ** (freedom - 1)) * step * scale
    return math.sqrt(freedom) * math.tan(np.interp(CONFIDENCE / 2, shares, angles + step))
