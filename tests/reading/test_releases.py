import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from replication import InputError, read
from replication.reading.releases import read_releases
from replication.reading.study import Study

STUDY = Study("Test", ("area", "sex", "tenure", "pay"), ("pay",), derived={"region": "area"})
HEAD = "area,sex,tenure,pay"


@pytest.fixture
def original(saved):
    return read(
        saved(f"{HEAD},region\n01,1,own,5,N\n02,2,rent,,N\n10,1,tied,7,S\n10,,own,7,S"), STUDY
    )


def test_a_copy_in_other_types_order_and_case_is_the_original(original):
    copy = {
        "PAY": ["5", None, "7.0", 7],
        "Tenure": ["own", "RENT", "tied", "own"],
        "Sex": ["1", 2.0, 1, None],
        "AREA": [1.0, 2.0, 10.0, 10.0],
    }
    assert_frame_equal(read_releases(pd.DataFrame(copy), original, STUDY)[0], original)


def test_rs_write_csv_output_is_the_original(original, saved):
    text = '"","area","sex","tenure","pay"\n"1",1,1,"own",5\n"2",2,2,"rent",NA\n'
    path = saved(text + '"3",10,1,"tied",7\n"4",10,NA,"own",7\n')
    assert_frame_equal(read_releases([path], original, STUDY)[0], original)


def test_na_is_an_answer_where_the_original_has_it(saved, study_of):
    path = saved("faith\nNA\nNone\n")
    people = read(path, study_of("faith"))
    assert read_releases(path, people, study_of("faith"))[0].faith.tolist() == ["NA", "None"]


def test_renters_never_turn_into_owners_and_numbers_may_be_new(original, saved):
    path = saved(f"{HEAD}\n01,1,rent,6.5\n01,1,tied,1\n01,1,tied,2\n")
    (release,) = read_releases(path, original, STUDY)
    assert release.tenure.tolist() == ["rent", "tied", "tied"]
    assert release.tenure.cat.codes.tolist() == [1, 2, 2]
    assert release.pay.tolist() == [6.5, 1, 2]


def test_an_unknown_category_names_the_column_and_file_but_not_itself(original, saved):
    with pytest.raises(InputError, match=r"^r1\.csv: 'tenure'.*record 2") as error:
        read_releases(saved(f"{HEAD}\n01,1,own,1\n01,1,squat,1\n", "r1.csv"), original, STUDY)
    assert "squat" not in str(error.value)


def test_a_number_that_could_be_two_codes_is_refused(study_of):
    people = read(pd.DataFrame({"area": ["01", "001"]}), study_of("area"))
    with pytest.raises(InputError, match="no single one"):
        read_releases(pd.DataFrame({"area": [1]}), people, study_of("area"))


def test_duplicates_are_refused_in_any_order_of_records(original):
    other = original.assign(pay=original.pay + 1)
    assert len(read_releases([original, other], original, STUDY)) == 2
    with pytest.raises(InputError, match="same records as release 1"):
        read_releases([original, other, original[::-1]], original, STUDY)


@pytest.mark.parametrize("suffix", ["dta", "parquet"])
@pytest.mark.parametrize("single_is_original", [True, False])
def test_a_copy_in_single_precision_is_still_a_copy(tmp_path, study_of, suffix, single_is_original):
    study = study_of("grade", "pay", numeric=("pay",))
    frame = pd.DataFrame({"grade": [5.1, 5.2, 6, 6], "pay": [0.1, 12 / 13, -31_415.92, None]})
    single, double = tmp_path / f"single.{suffix}", tmp_path / "double.csv"
    frame.to_csv(double, index=False)
    writer = pd.DataFrame.to_stata if suffix == "dta" else pd.DataFrame.to_parquet
    writer(frame.astype("float32"), single)
    first, second = (single, double) if single_is_original else (double, single)
    people = read(first, study)
    assert_frame_equal(read_releases(second, people, study)[0], people, check_exact=True)


def test_a_number_that_differs_in_its_seventh_digit_is_new(study_of):
    study = study_of("pay", numeric=("pay",))
    people = read(pd.DataFrame({"pay": [0, 0, 1234.567]}), study)
    new = [1e-12, 1234.568, 9999.0]
    assert read_releases(pd.DataFrame({"pay": new}), people, study)[0].pay.tolist() == new
