"""`rate`, the public call that judges releases by any analysis, and the `report` that it gives."""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from replication.errors import InputError
from replication.judging.report import Report
from replication.rating.assessment import COMPARATORS, assess
from replication.rating.from_code import Written, as_exhibits, columns_used
from replication.rating.from_study import study_exhibits
from replication.rating.originals import Original
from replication.rating.severity import DEFAULT_THRESHOLDS, Thresholds
from replication.reading.files import Data
from replication.reading.people import read_labelled
from replication.reading.starter import starter
from replication.reading.study_file import load_study
from replication.study import Study
from replication.synthesis import methods

Method: TypeAlias = Data | Iterable[Data] | Callable[[pd.DataFrame, int], pd.DataFrame]


def rate(
    original: Data,
    releases: Method | Sequence[Method] | Mapping[str, Method],
    study: Study | Path | str | Mapping[str, Any] | None = None,
    *,
    exhibits: Written | Sequence[Written] = (),
    m: int = 10,
    seed: int = 1991,
    thresholds: Thresholds = DEFAULT_THRESHOLDS,
    protected: bool = True,
    proper: bool = False,
    **settings: Any,
) -> Report:
    """Would an analyst reach the same conclusions from synthetic data?

    An exhibit is a formula, a function from a frame to a fitted statsmodels or linearmodels result,
    or an `Exhibit`. With none, the study's tables and models are rated. With no study, `starter`
    proposes one.

    `releases` is a method's name or a callable `(original, seed) -> frame`, drawn `m` times with
    any `settings`; or frames or files from one method; or a list of names, or a dict of any of
    these. Pass `proper=True` for proper synthesis, and `protected=False` to see small cells of
    open data.
    """
    caller = inspect.currentframe().f_back  # type: ignore[union-attr]
    names = {**caller.f_globals, **caller.f_locals} if caller else {}
    # A variable of the caller's must never stand in for a column that the releases lack.
    for column in getattr(original, "columns", ()):
        names.pop(column, None)
    chosen, by_name = as_exhibits(exhibits, names), _by_name(releases)
    drawn = [name for name, method in by_name.items() if _is_name(method)]
    tuned = [name for name in drawn if methods.named(by_name[name]).kind == "synthesiser"] or drawn
    if settings and not tuned:
        raise InputError(f"Only a built-in method takes settings. Remove: {', '.join(settings)}.")
    settings |= {"proper": True} if proper else {}

    inferred = bool(chosen) and study is None and isinstance(original, pd.DataFrame)
    if inferred:
        source = Original.inferred(original, chosen)
    else:
        study = load_study(starter(original) if study is None else study)
        if chosen:
            source = Original.of_study(original, study)
            columns_used(chosen, source.frame, ())  # For its check that they use their frame.
        else:
            people, study = read_labelled(original, study)
            source, chosen = Original(people, people, study), study_exhibits(people, study)
    if not chosen:
        raise InputError("There is nothing to rate. Give `exhibits`, or a study that has some.")

    def made(name: str, method: Any) -> Iterable[pd.DataFrame]:
        if callable(method) and inferred:
            draws = methods.drawn_by(method, source.frame, m, seed)
            return (typed for draw in draws for typed in source.outside([draw]))
        if callable(method) or name in drawn:
            own = settings if name in tuned else {}
            coded = methods.releases(source.people, source.study, method, m=m, seed=seed, **own)
            return map(source.typed, coded)
        return source.outside([method] if isinstance(method, Data) else method)

    assessment = assess(
        chosen,
        source.frame,
        {name: made(name, method) for name, method in by_name.items()},
        source.study,
        thresholds=thresholds,
        protected=protected,
        proper=proper,
        in_place=[name for name in drawn if by_name[name] in COMPARATORS],
    )
    return Report.of(assessment, thresholds, source.left_out)


def _by_name(releases: Any) -> dict[str, Any]:
    if isinstance(releases, Mapping):
        found = {str(name): method for name, method in releases.items()}
    else:
        each = [releases] if callable(releases) or isinstance(releases, Data) else list(releases)
        listed = [method for method in each if callable(method) or _is_name(method)]
        found = {m if _is_name(m) else getattr(m, "__name__", "outside"): m for m in listed}
        if not listed:
            found = {"outside": each}
        elif len(found) < len(each):
            raise InputError("Give these methods as a dict, so that each has a name of its own.")
    if not found or "original" in found:
        raise InputError("Give at least one method, and call none of them 'original'.")
    return found


def _is_name(method: object) -> bool:
    if not isinstance(method, str):
        return False
    return method in methods.METHODS or not (Path(method).suffix or Path(method).exists())
