"""Rate the rivals on the open papers' records, by those chapters' own code.

    python benchmarks/open_rivals.py --run ARF synthpop-py --papers fair_1978 gerfin_1996

A rival is fitted once to a paper's whole file, and draws ten releases, which are kept under
`.peers/releases`. A variable is a number if it is numeric and has more than two values.
Every release that is there is then rated as it came, and these ratings replace those of the same
rival and paper in `results/open_*.csv`.
"""

import argparse
import io
import json
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jupytext
import pandas as pd
from measure import RESULTS
from rival_runs import RIVALS, finish, home_of, run

from replication.chapters.store import SOURCES

SEED, DRAWS = 0, 10
PAPERS = {
    path.stem: path
    for path in sorted((SOURCES / "notebooks" / "open").glob("*.py"))
    if "reads" not in jupytext.read(path).metadata["replication"]
}
RUN = ["paper", "method"]
COLUMNS = {
    "ratings": "exhibit imputation severity cio_raab releases estimated why maker cpu_seconds",
    "releases": "exhibit release severity cio_raab size_ratio estimated invented_terms",
    "findings": "exhibit finding role imputation release fate retention original null "
    "inventable invented",
}


def main(rivals: list[str], papers: list[str]) -> None:
    failed, tables = [], []
    for paper in papers:
        records = run_chapter(paper, until="records")
        numeric = [name for name in records.select_dtypes("number") if records[name].nunique() > 2]
        home = home_of(paper, SEED, records)
        for rival in rivals:
            failed += run(rival, home, SEED, numeric, DRAWS)
        tables += rated(paper, home)
    for name, columns in COLUMNS.items():
        if tables:
            save(name, pd.concat(each[name] for each in tables)[[*RUN, *columns.split()]])
    finish(failed)


def save(name: str, new: pd.DataFrame) -> None:
    path = RESULTS / f"open_{name}.csv"
    old = pd.read_csv(path, dtype={"release": "Int64"}) if path.exists() else new
    kept = old[~old.set_index(RUN).index.isin(new.set_index(RUN).index)]
    table = pd.concat([kept, new] if len(kept) else [new]).sort_values(RUN, kind="stable")
    table.to_csv(path, index=False, float_format="%.6g", lineterminator="\n")


def rated(paper: str, home: Path) -> Iterator[dict[str, pd.DataFrame]]:
    for rival, packages in RIVALS.items():
        if (finished := home / f"{rival}.json").exists():
            later = [home / f"{rival}-{number}.csv" for number in range(2, DRAWS + 1)]
            files = [str(path) for path in [home / f"{rival}.csv", *later]]
            results = run_chapter(paper, until="rated", synthetic=files, methods=[])
            about = {"paper": paper, "method": rival, "maker": packages[0].replace("==", " ")}
            about |= json.loads(finished.read_text())
            yield {name: getattr(results, name).assign(**about) for name in COLUMNS}
            print(f"Rated {rival} on {paper}", flush=True)


def run_chapter(paper: str, until: str, **parameters: Any) -> Any:
    """Run a chapter's cells until one of them sets a variable, and give its value."""
    names: dict[str, Any] = {}
    with TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        for cell in jupytext.read(PAPERS[paper]).cells:
            if cell.cell_type == "code" and until not in names:
                exec(cell.source, names)
                names |= parameters | {"build": str(Path(folder, "build"))}
    return names[until]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--run", nargs="+", choices=RIVALS, default=[], help="make these first")
    parser.add_argument("--papers", nargs="+", choices=PAPERS, default=list(PAPERS))
    arguments = parser.parse_args()
    main(arguments.run, arguments.papers)
