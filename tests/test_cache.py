from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest

from replication.cache import cached, key


def test_work_is_done_once_however_many_ask(tmp_path):
    calls = []

    def compute():
        calls.append(1)
        return np.arange(5)

    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: cached(tmp_path, "a", "k", compute), range(8)))
    assert len(calls) == 1
    assert all(answer.sum() == 10 for answer in answers)


def test_a_write_that_fails_part_way_is_never_read_back(tmp_path):
    class FullDisk:
        def __reduce__(self):
            raise OSError("No space left on device")

    with pytest.raises(OSError, match="No space"):
        cached(tmp_path, "a", "k", lambda: [np.arange(10_000), FullDisk()])
    assert cached(tmp_path, "a", "k", lambda: "whole") == "whole"


def test_a_key_sees_one_changed_value_in_a_long_frame():
    frame = pd.DataFrame({"x": np.zeros(10_000)})
    changed = frame.copy()
    changed.loc[5_000, "x"] = 1
    assert key(frame) == key(frame.copy()) != key(changed)
    assert key(frame.x.to_numpy()) != key(changed.x.to_numpy())
