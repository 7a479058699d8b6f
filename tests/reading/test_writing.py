import pandas as pd
import pyarrow.csv
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from replication import InputError, read
from replication.reading.releases import read_releases
from replication.reading.writing import write
from replication.study import Study

CODES = [
    None,
    0,
    1,
    -9,
    300,
    "01",
    "NA",
    "None",
    "7.5",
    "a,b",
    'say "x"',
    "x\ty",
    "x;y",
    "ñu",
    "=1+1",
]
STUDY = Study("Test", ("Marital Status", "región", "pay"), ("pay",))
RECORDS = st.lists(
    st.tuples(st.sampled_from(CODES), st.sampled_from([1, 2]), st.none() | st.floats(-1e12, 1e12)),
    min_size=1,
    max_size=12,
)


@pytest.mark.parametrize("suffix", ["csv", "tab", "csv.gz", "parquet", "dta", "sav"])
@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(RECORDS)
def test_any_people_come_back_as_they_were_written(tmp_path_factory, suffix, records):
    people = read(pd.DataFrame(records * 2, columns=STUDY.columns, dtype=object), STUDY)
    assert people.astype(object).where(people.notna(), None).to_numpy().tolist() == [
        list(record) for record in records * 2
    ]
    path = tmp_path_factory.getbasetemp() / f"people.{suffix}"
    write(people, path)
    assert_frame_equal(read(path, STUDY), people, check_exact=True)
    assert_frame_equal(read_releases(path, people, STUDY)[0], people, check_exact=True)


def test_codes_are_written_as_they_came(saved, study_of, tmp_path):
    text = "area,faith,hours,pay\n01,None,40,0.1\n02,NA,,100000\n10,N/A,-8,-2.5\n"
    study = study_of("area", "faith", "hours", "pay", numeric=("hours", "pay"))
    write(read(saved(text), study), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text("utf-8") == text


def test_blanks_in_a_file_of_one_column_are_still_records(study_of, tmp_path):
    people = read(pd.DataFrame({"x": [-7, None, -7, None]}), study_of("x"))
    write(people, tmp_path / "out.csv")
    assert_frame_equal(read(tmp_path / "out.csv", study_of("x")), people)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(saved, monkeypatch):
    def disk_full(*_):
        raise OSError("No space left on device")

    path = saved("old")
    monkeypatch.setattr(pyarrow.csv, "write_csv", disk_full)
    with pytest.raises(OSError, match="No space"):
        write(pd.DataFrame({"x": [1]}), path)
    assert [file.read_text("utf-8") for file in path.parent.iterdir()] == ["old"]


@pytest.mark.parametrize("name", ["out.xlsx", "out.dta", "out.sav"])
def test_a_format_that_cannot_hold_the_frame_is_refused(tmp_path, name):
    with pytest.raises(InputError, match="Cannot write"):
        write(pd.DataFrame({"1st": [1]}), tmp_path / name)
