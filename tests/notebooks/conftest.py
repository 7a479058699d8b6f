"""Notebooks, run cell by cell in this process, exactly as they are written."""

import ast
import re
from types import SimpleNamespace

import jupytext
import matplotlib as mpl
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

from replication.chapters import page, prose
from replication.chapters.results import Results
from replication.chapters.store import SOURCES
from replication.workers import use_workers


def code_cells(notebook):
    """`notebook` is a chapter, such as "experiments/b", or the path of any percent file."""
    path = SOURCES / "notebooks" / f"{notebook}.py" if isinstance(notebook, str) else notebook
    return [cell for cell in jupytext.read(path).cells if cell.cell_type == "code"]


@pytest.fixture(scope="session")
def run():
    def run(notebook, folder, reads=None, **parameters):
        """A chapter's words, verdict, results, tables and variables, given the results it reads.

        The parameters are set after the `parameters` cell, as papermill sets them.
        """
        parameters["build"] = str(folder / "build")
        shown, names, tables = [], dict(parameters), {}
        with pytest.MonkeyPatch.context() as patch, mpl.rc_context(), use_workers(1):
            for module in page, prose:
                patch.setattr(module, "display", lambda bundle, **_: shown.extend(bundle.values()))
            patch.setattr(
                page.Page,
                "figure",
                lambda *given, **values: shown.extend(caption(*given, **values)),
            )
            patch.setattr(Results, "read", lambda _, name: (reads or {}).get(name, pd.DataFrame()))
            for cell in code_cells(notebook):
                exec(cell.source, names)
                if "parameters" in cell.metadata.get("tags", []):
                    names |= parameters
        chapter = names["chapter"]
        for path in chapter.results.folder.glob("tables/*.csv"):
            name = path.stem.removeprefix(f"{chapter.name}-")
            tables[name] = pd.read_csv(path, keep_default_na=False, na_values=[""])
        saved = chapter.results.folder.glob("results/*.parquet")
        words = "\n".join(shown)
        assert not re.search(r"\bnan\b|[ >]None\b|<NA>", words)
        return SimpleNamespace(
            words=words,
            verdict=next(block for block in shown if block.startswith("**The answer")),
            results={path.stem: pd.read_parquet(path) for path in saved},
            tables=tables,
            names=SimpleNamespace(**names),
        )

    def caption(_, figure, name, caption, alt, source="", **values):
        plt.close(figure)
        return prose.render(caption, **values), prose.plain(alt, **values)

    return run


@pytest.fixture(scope="session")
def rules():
    def rules(notebook):
        """A chapter's functions and CONSTANTS, with none of its work done."""
        lines = [line for cell in code_cells(notebook) for line in ast.parse(cell.source).body]
        names = {}
        for line in lines:
            constant = isinstance(line, ast.Assign) and ast.unparse(line.targets[0]).isupper()
            if constant or isinstance(line, ast.Import | ast.ImportFrom | ast.FunctionDef):
                exec(ast.unparse(line), names)
        return SimpleNamespace(**names)

    return rules


@pytest.fixture(scope="session")
def toy():
    def toy(folder, rows, study):
        """Rates of 5% and 30%, a rare group that is often ill, and a shuffle and a copy."""
        rng = np.random.default_rng(0)
        group = np.r_[["Zzyzx"] * 9, rng.choice(["a", "b", "c"], rows - 9)]
        rate = pd.Series(group).map({"a": 0.05, "b": 0.3, "c": 0.15, "Zzyzx": 0})
        rate[:4] = 1
        people = pd.DataFrame(
            {
                "group": group,
                "ill": np.where(rng.random(rows) < rate, "yes", "no"),
                "age": rng.integers(60, size=rows),
                "town": rng.integers(30, size=rows),
            }
        )
        files = {"people": people, "shuffle": people.apply(rng.permutation), "copy": people[1:]}
        for name, frame in files.items():
            frame.to_csv(folder / f"{name}.csv", index=False)
        (folder / "study.toml").write_text(study, encoding="utf-8")
        return {"data": str(folder / "people.csv"), "study": str(folder / "study.toml"), "m": 2}

    return toy
