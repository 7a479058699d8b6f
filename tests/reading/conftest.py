import pytest

from replication.study import Study


@pytest.fixture
def saved(tmp_path):
    """saved(text) writes a file and gives its path."""

    def save(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture(scope="session")
def study_of():
    return lambda *variables, **rest: Study("Test", variables, **rest)
