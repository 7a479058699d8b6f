"""Step 2: a simulated stand-in for the 1991 SAR, in the SAR's own codes. Nobody in it is real.

`places` gives each person an area and an ethnic group. `models` then draws one variable after
another from multinomial logits. `tools/fit_standin.py` tunes their parameters, in `data/standin`.
"""

from numbers import Integral

import numpy as np
import pandas as pd

from replication.errors import InputError
from replication.reading.limits import check_records
from replication.reading.study_file import load_study
from replication.simulation.conditions import BLANK, People
from replication.simulation.models import draw
from replication.simulation.parameters import Model, fitted_models
from replication.simulation.places import SAR_ROWS, blocks, settle
from replication.workers import spread


def standin(rows: int | None = None, seed: int = 1991) -> pd.DataFrame:
    """Simulate `rows` people, by default as many as the SAR holds.

    Every size and seed is a sample of one imaginary country, whose areas keep their character.
    """
    rows = SAR_ROWS if rows is None else rows
    for name, value, least in (("rows", rows, 1), ("seed", seed, 0)):
        if isinstance(value, bool) or not isinstance(value, Integral) or value < least:
            raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}.")
    check_records(rows)
    study, models = load_study("sar1991"), fitted_models()
    random = np.random.default_rng(seed)
    settled = blocks(settle(rows, random))
    drawn = spread(_simulate, models, zip(settled, random.spawn(len(settled)), strict=True))
    return pd.DataFrame(
        {
            name: _column(np.concatenate([block[name] for block in drawn]), name in study.numeric)
            for name in study.columns
        }
    )


def _simulate(models: tuple[Model, ...], settled: People, random: np.random.Generator) -> People:
    people = dict(settled)
    for model in models:
        people[model.name] = draw(model, people, random)
    return people


def _column(codes: np.ndarray, numeric: bool) -> np.ndarray | pd.Categorical:
    if numeric:
        return np.where(codes == BLANK, np.nan, codes)
    positions, levels = pd.factorize(codes, sort=True)
    blank = int(levels[0] == BLANK)
    return pd.Categorical.from_codes(positions - blank, levels[blank:].astype(np.int64))
