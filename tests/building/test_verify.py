import json

import pandas as pd
import pytest

from replication.building.verify import record, verify
from replication.cli import main
from replication.errors import InputError


@pytest.fixture
def recorded(built, tmp_path):
    record(built.out, "toy", tmp_path / "recorded")
    return tmp_path / "recorded"


@pytest.mark.parametrize(("shift", "moves"), [(0, False), (0.004, False), (0.159, True)])
def test_a_number_outside_the_tolerance_is_named_with_its_chapter(built, recorded, shift, moves):
    means = pd.read_csv(recorded / "toy/means.csv")
    means.loc[1, "age"] += shift
    means.to_csv(recorded / "toy/means.csv", index=False)
    moved = verify(built.out, recorded).moved
    assert len(moved) == moves
    assert all(line.startswith("means.csv (from mean): line 3") for line in moved)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda means: means.head(1), "4 rows recorded, 1 built"),
        (lambda means: means.drop(columns="age"), "no column age"),
        (lambda means: means.assign(age=None), "is nan"),
        (lambda means: means.assign(data="other"), "is other"),
    ],
)
def test_lost_rows_columns_and_changed_words_are_differences(built, recorded, spoil, message):
    path = built.out / "results/means.csv"
    spoil(pd.read_csv(path)).to_csv(path, index=False)
    assert message in verify(built.out, recorded).moved[0]


def test_a_missing_table_is_a_difference(built, recorded):
    (built.out / "results/total.csv").unlink()
    assert verify(built.out, recorded).moved == ("total.csv (from index): missing from the build",)


def test_a_build_with_no_recording_does_not_pass(built, recorded):
    path = built.out / "results/manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")) | {"seed": 2}))
    with pytest.raises(InputError, match="Nothing is recorded"):
        verify(built.out, recorded)


def test_the_command_fails_and_names_the_chapter_when_a_result_has_moved(
    built, recorded, monkeypatch, capsys
):
    monkeypatch.setattr("replication.building.verify.verify", lambda out: verify(out, recorded))
    assert main(["verify", str(built.out)]) == 0
    means = pd.read_csv(recorded / "toy/means.csv")
    means.assign(age=means.age + 0.159).to_csv(recorded / "toy/means.csv", index=False)
    assert main(["verify", str(built.out)]) == 1
    assert "(from mean)" in capsys.readouterr().out
