import pandas as pd
import pytest

import replication
from replication.study import Study


@pytest.fixture(scope="session")
def made_up():
    """made_up({"a": [...]}, numeric=("a",)) gives (people, study)."""

    def make(columns, **keys):
        variables = tuple(name for name in columns if name not in keys.get("derived", {}))
        study = Study("Made up", variables, **keys)
        return replication.read(pd.DataFrame(columns), study), study

    return make
