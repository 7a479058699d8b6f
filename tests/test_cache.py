from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil
import pytest

from replication import cache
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


def test_frames_come_back_equal_mapped_and_read_only(tmp_path):
    random = np.random.default_rng(0)
    codes = {f"v{n}": pd.Categorical(random.choice(["a", "é", None], 1001)) for n in range(5)}
    frame = pd.DataFrame(codes | {"x": random.normal(size=1001), "text": "word"})
    back, empty = cached(tmp_path, "a", "k", lambda: (frame, frame.head(0)))
    pd.testing.assert_frame_equal(back, frame)
    pd.testing.assert_frame_equal(empty, frame.head(0))
    assert back.x.to_numpy().flags.aligned
    with pytest.raises(ValueError, match="read-only"):
        back.v0.array[0] = "a"


def test_entries_in_use_hold_no_file_open(tmp_path):
    frame = pd.DataFrame({f"v{n}": pd.Categorical([n, 1, 2] * 100) for n in range(5)})
    held = [cached(tmp_path, "a", str(number), frame.copy) for number in range(60)]
    assert [file for file in psutil.Process().open_files() if tmp_path.name in file.path] == []
    assert all(each.equals(frame) for each in held)


def test_a_folder_that_cannot_be_made_costs_only_the_keeping(tmp_path):
    (tmp_path / "file").touch()
    assert cached(tmp_path / "file" / "cache", "a", "k", lambda: "done") == "done"


def test_editing_a_caption_changes_no_key_of_sampling(tmp_path, monkeypatch):
    def keys():
        return [cache.code_key.__wrapped__(step) for step in ("scoring", "building")]

    monkeypatch.setattr(cache, "PACKAGE", tmp_path)
    changed = []
    for name in ("chapters/templates/verdict.md", "chapters/page.py", "estimation/overlap.py"):
        before = keys()
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text("edited")
        changed.append([old != new for old, new in zip(before, keys(), strict=True)])
    assert changed == [[False, True], [False, True], [True, True]]


def test_a_key_tells_apart_what_looks_alike_and_refuses_what_it_cannot_read():
    long = np.zeros(5000)
    assert cache.key(long) != cache.key(np.where(np.arange(5000) == 2500, 1.0, long))
    numbers, words = (pd.DataFrame({"x": pd.Categorical([code, "a"])}) for code in (1, "1"))
    assert cache.key(numbers) != cache.key(words)
    with pytest.raises(TypeError, match="Series"):
        cache.key(pd.Series(long))
