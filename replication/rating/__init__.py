"""Would an analyst reach the same conclusions? Findings, their fates and severity ratings.

`findings` states them, `shared_rule` picks them where none is known, `severity` is the rule,
`disclosure` says what to hide in one exhibit and `differencing` across several, and `assessment`
applies them all. `rate` is the public call.
"""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from replication.errors import InputError
from replication.rating.assessment import Assessment, assess
from replication.rating.findings import Exhibit
from replication.rating.from_study import study_exhibits
from replication.rating.severity import DEFAULT_THRESHOLDS, Thresholds
from replication.reading.people import read_labelled
from replication.reading.releases import read_releases
from replication.study import Study
from replication.synthesis import methods

Release: TypeAlias = pd.DataFrame | Path | str


def rate(
    original: Release,
    releases: Release | Iterable[Release] | Callable[[pd.DataFrame, int], pd.DataFrame],
    study: Study | Path | str,
    *,
    exhibits: Sequence[Exhibit] = (),
    m: int = 10,
    seed: int = 1991,
    thresholds: Thresholds = DEFAULT_THRESHOLDS,
    protected: bool = True,
    proper: bool = False,
    **settings: Any,
) -> Assessment:
    """Rate a study's tables and models, or any `exhibits`, and return `.ratings` and `.findings`.

    `releases` is frames or files from one method, a method's name, or a callable
    `(original, seed) -> frame`; the last two are drawn `m` times, with any `settings`.
    Pass `proper=True` for proper synthesis, and `protected=False` to see small cells of open data.
    """
    people, study = read_labelled(original, study)
    exhibits = exhibits or study_exhibits(people, study)
    if not exhibits:
        raise InputError("The study has nothing to rate. Add [[tables]] or [[models]] to it.")
    drawn: Iterable[pd.DataFrame]
    if callable(releases) or (isinstance(releases, str) and not Path(releases).suffix):
        name = releases if isinstance(releases, str) else getattr(releases, "__name__", "outside")
        settings |= {"proper": True} if proper and not callable(releases) else {}
        drawn = methods.releases(people, study, releases, m=m, seed=seed, **settings)
    elif settings:
        raise InputError(f"Finished releases take no settings. Remove: {', '.join(settings)}.")
    else:
        files = [releases] if isinstance(releases, Release) else list(releases)
        name, drawn = "outside", read_releases(files, people, study)
    options: dict[str, Any] = {"thresholds": thresholds, "protected": protected, "proper": proper}
    return assess(exhibits, people, {name: drawn}, study, **options)
