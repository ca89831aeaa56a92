"""Sentences grouped by length."""

import numpy as np
from numpy.typing import NDArray

from plait.metrics.tokenizers import TOKENIZERS

BANDS = 6


def length_bands(lines: list[str]) -> dict[str, NDArray[np.intp]]:
    """The rows in each band, under a label such as "5-9". Bands hold about equally many rows."""
    lengths = np.array([len(TOKENIZERS["words"](line)) for line in lines])
    limits = np.unique(np.quantile(lengths, np.arange(1, BANDS + 1) / BANDS, method="lower"))
    band_of_row = np.searchsorted(limits, lengths)
    bands = {}
    for band, longest in enumerate(limits):
        rows = np.flatnonzero(band_of_row == band)
        shortest = lengths[rows].min()
        bands[f"{shortest}-{longest}" if shortest < longest else str(longest)] = rows
    return bands
