from pathlib import Path

import pandas as pd
import pytest

import replication

ROOT = Path(__file__).parents[1]


@pytest.fixture(scope="session", autouse=True)
def private_user_cache(tmp_path_factory):
    """`score` keeps curves in the user's cache folder, which tests must not read or fill."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("XDG_CACHE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(tmp_path_factory.mktemp("user-cache")))
        yield


@pytest.fixture(scope="session")
def census():
    """census("acs") gives (people, study)."""
    loaded = {}

    def load(name):
        if name not in loaded:
            study = replication.load_study(name)
            loaded[name] = replication.read(replication.census(name), study), study
        return loaded[name]

    return load


@pytest.fixture(scope="session")
def oracle():
    return lambda name: pd.read_csv(ROOT / "tests" / "oracles" / f"{name}.csv")
