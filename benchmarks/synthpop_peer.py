"""Time synthpop-py: fit once, then draw. `synthesis.py` runs this in the peer's own environment.

python synthpop_peer.py PEOPLE.csv DRAWS NUMERIC_VARIABLE...
"""

import json
import sys
from time import perf_counter

import pandas as pd
from synthpop import Synthesiser

path, draws, *numeric = sys.argv[1:]
people = pd.read_csv(path, dtype=str, na_filter=False).astype("category")
people[numeric] = people[numeric].astype(float)

start = perf_counter()
synthesiser = Synthesiser(random_seed=1991).fit(people)
elapsed = []
for draw in range(int(draws)):
    synthesiser.generate(random_seed=draw)
    elapsed.append(perf_counter() - start)
print(json.dumps(elapsed))
