"""A first study file for a user's own data. It builds as it stands and prints no rare value."""

import json
from collections.abc import Iterable
from pathlib import Path

import jinja2
import pandas as pd

from replication.errors import InputError
from replication.reading import DATA
from replication.reading.columns import Raw
from replication.reading.discovery import with_relations
from replication.reading.files import Data, naming, read_raw
from replication.reading.guessing import MOST_CODES, Guess, guess
from replication.reading.identifiers import suggests
from replication.reading.limits import MOST_VARIABLES
from replication.reading.study_file import FORMAT
from replication.study import SMALLEST_SHOWN, Study
from replication.study.fields import Code


def starter(data: Data) -> str:
    """Propose variables, keys, targets, models and tables, as the text of a study file."""
    with naming(data, "The data"):
        raw = read_raw(data, None)
        guesses: dict[str, Guess] = {}
        left_out = []
        for name in raw.cells:
            try:
                if name.casefold() in map(str.casefold, guesses):
                    raise InputError(f"{name!r} differs from another name only in letter case.")
                guesses[name] = guess(name, raw)
            except InputError as error:
                left_out.append(" ".join(str(error).split()))
        if not guesses:
            raise InputError(f"No column can be a variable. {' '.join(left_out)}")
    if raw.cells.shape[1] == MOST_VARIABLES:
        left_out.append(f"any column after the first {MOST_VARIABLES}, the limit.")
    people = pd.DataFrame({name: it.column for name, it in guesses.items()}, copy=False)
    missing = {name: it.missing for name, it in guesses.items()}
    dates = {name: it.spelling for name, it in guesses.items() if it.spelling}
    levels = people.nunique().to_dict()
    variables = sorted(people, key=lambda name: (not suggests(name, "age"), levels[name]))
    numeric = tuple(name for name in people if people[name].dtype == float)
    study = Study("", tuple(variables), numeric, dates=dates).with_missing(missing)
    study = with_relations(people, study.with_missing(raw.missing))
    people = people[[n for n in people if n in study.variables and n not in dates]]
    people = people.astype({name: float for name in people if name in study.numeric})
    keys, targets = _keys_and_targets(people, levels)
    groups = [key for key in keys if levels[key] <= MOST_CODES]
    predictors = [key for key in keys if key in groups or people[key].dtype == float]
    models = []
    for target in targets:
        counts = people[target].value_counts().drop(missing[target], errors="ignore")
        if predictors and SMALLEST_SHOWN <= counts.max() <= counts.sum() - SMALLEST_SHOWN:
            models.append((target, counts.index[:1].tolist(), predictors))
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(DATA), trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    templates.filters["toml"] = _toml
    return templates.get_template("starter.toml.jinja").render(
        format=FORMAT,
        title="My data" if isinstance(data, pd.DataFrame) else Path(data).name.split(".")[0],
        left_out=left_out,
        study=study,
        numeric=[name for name in guesses if name in study.numeric and name not in dates],
        unlabelled=_unlabelled(people, raw),
        keys=keys,
        targets=targets,
        models=models,
        tables=[([key], target) for target in targets for key in groups[:2]],
        missing=[(name, codes) for name, codes in missing.items() if codes],
    )


def _unlabelled(people: pd.DataFrame, raw: Raw) -> dict[str, list[Code]]:
    """The common codes of each variable that has a few numbered categories, and no labels."""
    found = {}
    for name, column in people.select_dtypes("category").items():
        counts = column.value_counts(sort=False)
        numbered = type(counts.index.tolist()[0]) is int
        if numbered and len(counts) <= MOST_CODES and not raw.labels.get(name):
            found[name] = counts.index[counts >= SMALLEST_SHOWN].tolist()
    return {name: codes for name, codes in found.items() if codes}


def _keys_and_targets(people: pd.DataFrame, levels: dict[str, int]) -> tuple[list[str], list[str]]:
    def key_rank(name: str) -> int:
        hints = ("place", "age", "known_to_others")
        return next((i for i, hint in enumerate(hints) if suggests(name, hint)), len(hints))

    def target_rank(name: str) -> tuple[bool, bool, bool]:
        lopsided = people[name].value_counts(normalize=True).max() > 0.9
        return key_rank(name) < 3, lopsided, not suggests(name, "sensitive")

    varied = [name for name in people if levels[name] > 1]
    categorical = [name for name in varied if people[name].dtype != float]
    discrete = [name for name in varied if name in categorical or suggests(name, "age")]
    small = [name for name in categorical if levels[name] <= MOST_CODES]
    targets = sorted(small, key=target_rank)[: min(3, max(1, len(discrete) - 3))]
    # Places nest, so a second would add nothing to the first.
    spare = [name for name in discrete if key_rank(name) == 0][1:]
    keys = sorted((name for name in discrete if name not in targets + spare), key=key_rank)[:6]
    return (keys, targets) if keys and targets else ([], [])


def _toml(value: Code | Iterable[Code]) -> str:
    """JSON's strings, numbers and lists are also TOML's. A long list takes a line for each item."""
    text = json.dumps(value, ensure_ascii=False)
    text = text if len(text) < 88 else json.dumps(value, ensure_ascii=False, indent=2)
    return text.replace("\x7f", "\\u007f")
