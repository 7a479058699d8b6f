"""Study files: TOML in, a checked `Study` out. Each error names the key that is at fault."""

import re
import tomllib
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, TypeAdapter, ValidationError

from replication.errors import InputError, suggestion
from replication.reading import DATA, limits
from replication.reading.decoding import decode
from replication.study import KEYS, Study

FORMAT = 1
BUILT_IN = DATA / "studies"
PROBLEMS = {
    "missing": "is missing.",
    "too_short": "is empty.",
    "string_too_short": "is empty.",
    "string_type": "must be text in quotes.",
    "tuple_type": "must be a [list].",
}
READER: TypeAdapter[Study] = TypeAdapter(Annotated[Study, AfterValidator(Study.checked)])


def load_study(study: str | Path | Study | Mapping[str, Any]) -> Study:
    """A built-in study by its name, or a study file by its path, as its text, or as a dict."""
    if isinstance(study, Study):
        return study
    if isinstance(study, Mapping):
        return _study(dict(study), "My data")
    if isinstance(study, str) and re.search(r"\n|^\s*variables\s*=", study):
        return _parsed(study, "The study", "My data")
    built_in = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}
    path = built_in.get(str(study), Path(study))
    if not path.is_file():
        hint = suggestion(str(study), built_in)
        raise InputError(f"{str(study)!r} is neither a study file nor a built-in study. {hint}")
    return _parsed(decode(path.read_bytes()), path.name, path.stem)


def _parsed(text: str, name: str, title: str) -> Study:
    # Text copied from a web page has no-break spaces.
    text = unicodedata.normalize("NFC", text).replace("\u00a0", " ")
    try:
        return _study(tomllib.loads(text), title)
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{name} is not valid TOML: {error}.") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _study(file: dict[str, Any], title: str) -> Study:
    if file.pop("format", FORMAT) != FORMAT:
        raise InputError(f"`format` must be {FORMAT}. A later format needs a later `replication`.")
    file["title"] = file.get("title") or title
    # Computed values and dates are numeric variables, whether or not they are listed as such.
    implied = [
        n for key in ("computed", "dates") if isinstance(file.get(key), dict) for n in file[key]
    ]
    for key in ("variables", "numeric") if implied else ():
        if isinstance(listed := file.get(key, []), list | tuple):
            file[key] = [*listed, *(name for name in dict.fromkeys(implied) if name not in listed)]
    try:
        study = READER.validate_python(file, context=defaultdict(list))
    except ValidationError as error:
        # A misspelt key comes first, since it may be why another is missing.
        first = min(error.errors(), key=lambda each: not each["type"].startswith("unexpected"))
        raise InputError(_explained(first)) from None
    limits.check_variables(len(study.columns))
    return study


def _explained(error: Any) -> str:
    keys = [key for key in error["loc"] if key not in ("[key]", "[codes]", "[range]")]
    problem = PROBLEMS.get(error["type"], "must be a table.")
    if error["type"] == "value_error":
        keys, problem = [*keys, *error["ctx"]["error"].keys], str(error["ctx"]["error"])
    elif error["type"] == "literal_error":
        options = re.findall(r"-?\w+(?<!\bor)", error["ctx"]["expected"])
        problem = f"cannot be {error['input']!r}. {suggestion(str(error['input']), options)}"
    elif error["type"].startswith("unexpected"):
        within = ".".join(key for key in keys[:-1] if isinstance(key, str))
        problem = f"is not a known key. {suggestion(keys[-1], KEYS.get(within, ['min', 'max']))}"
    key = "".join(f"[{key + 1}]" if isinstance(key, int) else f".{key}" for key in keys)
    return f"`{key[1:]}` {problem}"
