"""What every method's draws share: their random numbers, and their turns on the workers."""

from collections.abc import Callable, Iterator
from zlib import crc32

import numpy as np
import pandas as pd
from joblib import effective_n_jobs
from joblib.parallel import get_active_backend

from replication.workers import spread


def stream(seed: int, purpose: str, *numbers: int) -> np.random.Generator:
    """Random numbers that depend on nothing else, and that no other use of the seed shares."""
    return np.random.default_rng([seed, crc32(purpose.encode()), *numbers])


def in_batches(draw: Callable[..., pd.DataFrame], shared: object, m: int) -> Iterator[pd.DataFrame]:
    """One draw for each worker at a time, so that releases do not pile up in memory."""
    workers = effective_n_jobs(get_active_backend()[1] or -1)
    for first in range(0, m, workers):
        yield from spread(draw, shared, [(number,) for number in range(m)[first : first + workers]])
