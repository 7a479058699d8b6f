"""CPU seconds to score one sample, averaged over the 22 fractions, beside two peers.

python benchmarks/scoring.py

The plain pandas and statsmodels version computes every measure. SynthGauge's TCAP has our numerator
over another denominator, so it does the same work. SDMetrics has none of these measures: its CAP
also uses keys on which the release is not unanimous. A peer that disagrees with us stops the run.
"""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from peers import peer_python, report
from threadpoolctl import threadpool_limits

import replication
from replication.reading.published import published
from replication.scoring import score_risk, score_samples
from replication.scoring.samples import sample_size, take
from replication.study import Study, experiment_population
from replication.workers import use_workers

sys.path.append(str(Path(__file__).parents[1]))
from tests.scoring.plain import Plain, numbered

FRACTIONS = (published("elliot-appendixB").sample_pct.unique() / 100).tolist()
SAMPLES, SEED = 100, 1991
PEER_PACKAGES = ["synthgauge==2.2.0", "pandas==2.3.3", "matplotlib==3.8.4"]
PEER_SCRIPT = """
import json, sys, time
import pandas as pd
from synthgauge.metrics.privacy import tcap_score

attacks, original, *samples = sys.argv[1:]
original, samples = pd.read_csv(original), [pd.read_csv(path) for path in samples]
started = time.process_time()
correct = [
    [round(len(original) * tcap_score(original, sample, *attack)) for attack in json.loads(attacks)]
    for sample in samples
]
print(json.dumps([correct, time.process_time() - started]))
"""


def timings(name: str, population: pd.DataFrame, study: Study) -> Iterator[tuple]:
    samples = [take(population, sample_size(len(population), f), SEED) for f in FRACTIONS]
    score_samples(population, study, [0.5], 1, SEED)  # loads the kernels
    ours, seconds = timed(lambda: score_samples(population, study, FRACTIONS, SAMPLES, SEED))
    plain = Plain(population, study)  # its preparation is not timed, though ours is
    theirs, peer_seconds = timed(lambda: pd.DataFrame(map(plain.score, samples)))
    np.testing.assert_allclose(ours.loc[ours["sample"] == 0, theirs.columns], theirs, atol=1e-3)
    peer = "plain pandas and statsmodels"
    yield "Score a sample", name, seconds / len(ours), peer, peer_seconds / len(samples)

    risks, seconds = timed(lambda: [score_risk(population, sample, study) for sample in samples])
    attacks = [(attack["keys"], attack["target"]) for attack in risks[0]["attacks"]]
    frames = [numbered(frame, population) for frame in (population, *samples)]
    correct, peer_seconds = synthgauge(attacks, frames)
    numerators = [[attack["tcap_numerator"] for attack in risk["attacks"]] for risk in risks]
    np.testing.assert_array_equal(numerators, correct)
    peer = "SynthGauge 2.2.0"
    yield "TCAP of a release", name, seconds / len(samples), peer, peer_seconds / len(samples)


def timed(work: Callable[[], Any]) -> tuple[Any, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def synthgauge(attacks: list, frames: list[pd.DataFrame]) -> tuple[list[list[int]], float]:
    """The peer's numerators and its time, from an environment of its own."""
    python = peer_python("synthgauge", *PEER_PACKAGES)
    needed = list({name for keys, target in attacks for name in (*keys, target)})
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{number}.csv") for number in range(len(frames))]
        for frame, path in zip(frames, paths, strict=True):
            frame[needed].to_csv(path, index=False)
        command = [python, "-W", "ignore", "-c", PEER_SCRIPT, json.dumps(attacks), *paths]
        return json.loads(subprocess.check_output(command))


if __name__ == "__main__":
    sar, ons = replication.load_study("sar1991"), replication.load_study("ons2011")
    populations = {
        "stand-in, West Midlands": experiment_population(replication.standin(), sar),
        "ons2011": (replication.read(replication.census("ons2011"), ons), ons),
    }
    with use_workers(jobs=1), threadpool_limits(1):
        rows = [row for name, pair in populations.items() for row in timings(name, *pair)]
    report("scoring", rows)
