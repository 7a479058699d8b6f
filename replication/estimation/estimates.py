"""The one shape that every table, figure and model is reduced to."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Estimates:
    """A grid of estimates, labelled by codes. A model has a row for each term, and one column.

    There is no `repr`, so that a stray notebook cell cannot print a small count.
    """

    kind: str
    values: pd.DataFrame
    """NaN where nothing can be estimated."""
    variances: pd.DataFrame
    records: pd.DataFrame
    """How many records lie behind each value."""
    size: int
    smallest_group: int
    unscored: tuple[Hashable, ...] = ()
    """Rows that are shown and may carry a finding, but stay out of ROE and CIO."""

    @cached_property
    def scored(self) -> np.ndarray:
        unscored = self.values.index.isin(self.unscored)
        return ~np.isnan(self.values.to_numpy(float)) & ~unscored[:, None]

    def on_grid_of(self, original: "Estimates") -> tuple[np.ndarray, np.ndarray]:
        """Values and variances in the original's cells, so that no cell is dropped or shifted."""
        raise NotImplementedError

    def problems(self, original: "Estimates") -> Mapping[Hashable, str]:
        """The rows that the original estimates and this does not, each with its reason."""
        raise NotImplementedError
