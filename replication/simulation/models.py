"""Draw one variable from its multinomial logit, given those drawn before it."""

import numpy as np

from replication.simulation.conditions import BLANK, People, evaluate
from replication.simulation.parameters import Model


def draw(model: Model, people: People, random: np.random.Generator) -> np.ndarray:
    """A code for each person, or `BLANK` where the question does not apply."""
    asked = np.flatnonzero(evaluate(model.among, people))
    running = odds(model, people, asked)
    # Row by row is several times faster than `cumsum` down the short axis.
    for code in range(1, len(running)):
        running[code] += running[code - 1]
    passed = running < random.random(len(asked)) * running[-1]
    answers = np.full(len(people["AREAP"]), BLANK, dtype=np.int16)
    answers[asked] = model.codes[passed.sum(axis=0, dtype=np.int16)]
    return answers


def odds(model: Model, people: People, chosen: np.ndarray) -> np.ndarray:
    """The relative chance of each code (rows) for each chosen person (columns)."""
    used = {"AREAP"} | {factor.variable for term in model.terms for factor in term.when}
    inputs = {name: people[name][chosen].astype(np.intp) for name in used}
    design = np.empty((len(model.terms), len(chosen)))
    for row, term in zip(design, model.terms, strict=True):
        row[:] = evaluate(term.when, inputs)
    log_odds = np.array([term.effect for term in model.terms]).T @ design
    return np.exp(log_odds, out=log_odds)
