"""Who lives where: each person's area, county, region and ethnic group."""

import numpy as np

from replication.reading import facts
from replication.simulation.conditions import People, areas, codes_in, condition, evaluate

SAR_ROWS = 1_116_181
GEOGRAPHY = ("AREAP", "DCOUNTY", "REGIONP")
FIRST_MINORITY = 2

BLOCK = 16_384
"""People simulated at once: few enough that their odds stay in the processor's cache."""


def settle(rows: int, random: np.random.Generator) -> dict[str, np.ndarray]:
    """A systematic sample, in random order, so that small groups have their size on any seed."""
    shares = _shares()
    edges = np.floor(np.r_[0, shares.ravel().cumsum()[:-1]] * rows + random.random()).astype(int)
    cells = np.repeat(np.arange(shares.size, dtype=np.int16), np.diff(edges, append=rows))
    group, area = np.divmod(random.permutation(cells), len(areas()))
    places = {name: areas()[name].to_numpy(np.int16)[area] for name in GEOGRAPHY}
    return {**places, "ETHGROUP": group + 1}


def blocks(people: People) -> list[People]:
    return [
        {name: column[start : start + BLOCK] for name, column in people.items()}
        for start in range(0, len(people["AREAP"]), BLOCK)
    ]


def _shares() -> np.ndarray:
    """The share of the country in each ethnic group (rows) and area (columns)."""
    groups = facts("standin/groups")
    published = groups["published"]
    sizes = np.array(published["sizes"]["groups"]) / published["sizes"]["everyone"]
    for codes, count in published["counts"].items():
        members = np.array(codes_in(codes)) - FIRST_MINORITY
        sizes[members] *= count / SAR_ROWS / sizes[members].sum()

    population = areas()["thousands"].to_numpy() / areas()["thousands"].sum()
    spread = areas()[groups["assumed"]["pattern"]].to_numpy().T * population
    geography = {name: areas()[name].to_numpy() for name in GEOGRAPHY}
    places = [
        (evaluate(condition(place), geography) > 0, np.array(percentages))
        for place, percentages in published["places"].items()
    ]
    # Counties lie within regions, so scaling to one upsets the other until they settle.
    for _ in range(50):
        for inside, percentages in places:
            spread[:, inside] *= (percentages / spread[:, inside].sum(axis=1))[:, None]
    minorities = spread * (sizes / spread.sum(axis=1))[:, None]
    return np.vstack([population - minorities.sum(axis=0), minorities])
