"""Study files: TOML in, a checked `Study` out. Each error names the key that is at fault."""

import re
import tomllib
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from replication.errors import InputError, suggestion
from replication.reading import analyses, limits
from replication.reading.decoding import decode
from replication.reading.entries import Entry
from replication.reading.published import COUNTS, FOLDER
from replication.reading.study import Code, Experiments, Study, Where

FORMAT = 1
BUILT_IN = Path(__file__).parents[1] / "data" / "studies"


def load_study(study: str | Path | Study) -> Study:
    """A built-in study by its name, or a study file by its path."""
    if isinstance(study, Study):
        return study
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}
    path = built_in.get(str(study), Path(study))
    if not path.is_file():
        raise InputError(
            f"{str(study)!r} is neither a study file nor a built-in study. "
            + suggestion(str(study), built_in)
        )
    try:
        text = unicodedata.normalize("NFC", decode(path.read_bytes()))
        # Text copied from a web page has no-break spaces.
        return _study(Entry(tomllib.loads(text.replace("\u00a0", " "))), path.stem)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path.name} is not valid TOML: {error}.") from None
    except InputError as error:
        raise InputError(f"{path.name}: {error}") from None


def with_missing(study: Study, declared: Mapping[str, Iterable[Code]]) -> Study:
    """Add missing codes. A numeric variable cannot hold a word, so its words become blanks."""
    missing, blank_words = dict(study.missing), dict(study.blank_words)
    for name, codes in declared.items():
        for code in codes:
            if name in study.numeric and isinstance(code, str):
                if not re.fullmatch(r"-?[0-9]*\.?[0-9]+", code):
                    blank_words[name] = (*blank_words.get(name, ()), code)
                    continue
                code = float(code)
            missing[name] = tuple(dict.fromkeys((*missing.get(name, ()), code)))
    return replace(study, missing=missing, blank_words=blank_words)


def parse_where(conditions: dict[str, Any], study: Study) -> Where:
    """A `where` that is kept outside a study file."""
    return analyses.subset(Entry(conditions, "where"), study)


def _study(file: Entry, default_title: str) -> Study:
    if file["format"].of(int, FORMAT) != FORMAT:
        file["format"].refuse(f"must be {FORMAT}. A later format needs a later `replication`.")
    file.keys(["format", *(key for key in Study.__annotations__ if key != "blank_words")])
    variables = file["variables"].names(None, required=True)
    derived = {name: file["derived"][name].name(variables) for name in file["derived"].of(dict, {})}
    Entry(None, "derived` with `variables").refuse_repeats([*variables, *derived])
    limits.check_variables(len(variables) + len(derived))
    layouts = [path.name.removesuffix(COUNTS) for path in FOLDER.glob(f"*{COUNTS}")]
    study = Study(
        title=file["title"].of(str, "").strip() or default_title,
        variables=variables,
        numeric=file["numeric"].names(variables),
        derived=derived,
        layout=file["layout"].choice(("", *layouts)),
    )
    columns, titles, labels = study.columns, file["titles"], file["labels"]
    study = replace(
        study,
        keys=file["keys"].names(columns),
        targets=file["targets"].names(columns),
        titles={name: titles[name].name(None) for name in titles.keys(columns, "variable")},
        labels={name: _labels(labels[name]) for name in labels.keys(columns, "variable")},
    )
    for target in study.targets:
        if target in study.keys:
            file["targets"].refuse(f"has {target!r}, which is also in `keys`. Keep it in only one.")
    return replace(
        with_missing(study, _codes_by_variable(file["missing"], study)),
        experiments=_experiments(file["experiments"], study),
        models=analyses.models(file["models"], study),
        tables=analyses.tables(file["tables"], study),
    )


def _labels(entry: Entry) -> dict[Code, str]:
    return {Entry(code, entry.key).code(): entry[code].name(None) for code in entry.of(dict, {})}


def _codes_by_variable(entry: Entry, study: Study) -> dict[str, tuple[Code, ...]]:
    return {name: entry[name].codes() for name in entry.keys(study.columns, "variable")}


def _experiments(entry: Entry, study: Study) -> Experiments:
    entry.keys(Experiments.__annotations__)
    variables, blank = entry["variables"].names(study.columns), entry["blank"]
    blanked = blank.keys(variables or study.columns, "variable")
    for name in (*study.keys, *study.targets):
        if variables and name not in variables:
            entry["variables"].refuse(f"lacks {name!r}, which is a key or a target. Add it.")
    return Experiments(
        where=analyses.subset(entry["where"], study),
        variables=variables,
        blank={name: blank[name].codes(name in study.numeric) for name in blanked},
    )
