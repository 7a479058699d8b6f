import pytest

import replication


@pytest.fixture(scope="session")
def standin():
    """The default stand-in, at full size."""
    return replication.standin()


@pytest.fixture(scope="session")
def sar_study():
    return replication.load_study("sar1991")
