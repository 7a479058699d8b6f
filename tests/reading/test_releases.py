from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

from replication import InputError, rate, read, score
from replication.reading.people import read_labelled
from replication.reading.releases import read_releases, unknown_shares
from replication.study import POOLED, Study
from replication.study.analyses import TableSpec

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


def test_true_matches_1_and_the_reverse(study_of):
    words, digits = pd.DataFrame({"carer": [True, False, True]}), pd.DataFrame({"carer": [1, 0, 1]})
    for first, second in (words, digits), (digits, words):
        people = read(first, study_of("carer"))
        assert_frame_equal(read_releases(second, people, study_of("carer"))[0], people)


def test_codes_that_differ_in_their_final_zeros_stay_apart_in_a_release(saved, study_of):
    people = read(saved("a\n250.0\n250.00\n401.9\n401.90\n"), study_of("a"))
    (release,) = read_releases(saved("a\n250.00\n401.90\n", "r.csv"), people, study_of("a"))
    assert release.a.tolist() == ["250.00", "401.90"]


def test_a_number_that_could_be_two_codes_is_refused(study_of):
    people = read(pd.DataFrame({"area": ["01", "001"]}), study_of("area"))
    with pytest.raises(InputError, match="more than one"):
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


SURVEY = Study("Test", ("age", "sex", "school"), ("age",), keys=("age", "sex"), targets=("school",))


@pytest.fixture
def survey():
    rng = np.random.default_rng(0)
    sex, school = rng.choice([1, 2], 400, p=[0.1, 0.9]), rng.integers(1, 13, 400)
    return pd.DataFrame({"age": rng.integers(20, 50, 400), "sex": sex, "school": school})


def as_factors(frame, path):
    """As R saves factors: 1, 2, ... in alphabetical order, with the values as labels."""
    frame.astype(str).astype("category").to_stata(path, write_index=False)
    return path


def test_a_copy_saved_as_factors_is_the_original(survey, tmp_path):
    people = read(survey, SURVEY)
    (copy,) = read_releases(as_factors(survey, tmp_path / "r.dta"), people, SURVEY)
    assert_frame_equal(copy, people)


def test_a_copy_of_an_original_saved_as_factors_is_the_original(survey, tmp_path):
    path = as_factors(survey, tmp_path / "a.dta")
    people, study = read_labelled(path, SURVEY)
    for copy in survey, people, path:
        assert_frame_equal(read_releases(copy, people, study)[0], people)


def test_a_factor_with_a_new_level_is_still_read_through_its_labels(survey, tmp_path):
    release = survey.assign(school=survey.school.astype(object).replace(12, "_RARE_"))
    (found,) = read_releases(as_factors(release, tmp_path / "r.dta"), read(survey, SURVEY), SURVEY)
    assert found.school.tolist() == release.school.tolist()


def test_labels_may_stand_in_place_of_codes(survey, tmp_path):
    labels = {"sex": {1: "Male", 2: "Female"}, "age": {49: "49 or over"}}
    pyreadstat.write_sav(survey, tmp_path / "a.sav", variable_value_labels=labels)
    people, study = read_labelled(tmp_path / "a.sav", SURVEY)
    words = survey.astype(object).replace(labels)
    for release in words, as_factors(words, tmp_path / "r.dta"):
        assert_frame_equal(read_releases(release, people, study)[0], people)


def test_labels_that_look_like_other_codes_do_not_move_them(survey, tmp_path):
    labels = {"school": {code: str(code - 1) for code in range(1, 13)}}
    pyreadstat.write_dta(survey, tmp_path / "r.dta", variable_value_labels=labels)
    people = read(survey, SURVEY)
    assert_frame_equal(read_releases(tmp_path / "r.dta", people, SURVEY)[0], people)
    few = survey[survey.school.isin([1, 12])]
    (release,) = read_releases(few, people, replace(SURVEY, labels=labels))
    assert release.school.tolist() == few.school.tolist()


def test_wholly_empty_columns_are_refused_by_name(survey):
    with pytest.raises(InputError, match="blank in 'age', 'sex'"):
        read_releases(survey.assign(age=None, sex=None), read(survey, SURVEY), SURVEY)


@pytest.mark.parametrize("token", ["_RARE_", 0, POOLED])
def test_an_unknown_category_is_neither_blank_nor_real(survey, token):
    survey["school"] = survey.school.astype(object).mask(survey.index < 40, None)
    release = survey.assign(school=survey.school.mask(survey.index < 40, token))
    study = replace(SURVEY, tables=(TableSpec("School", ("sex",), "school"),))
    people = read(survey, study)
    assert unknown_shares(read_releases(release, people, study)[0], people) == {"school": 0.1}
    assert unknown_shares(people, people) == {}

    uniques = survey.drop_duplicates(keep=False)
    (scores,) = score(survey, release, study)
    assert scores["copied_uniques"] == pytest.approx(uniques.school.notna().mean())
    rated = rate(survey, release, study, protected=False).estimates.query("method == 'outside'")
    assert rated.groupby("row").value.sum().tolist() == pytest.approx(
        release.school.ne(token).groupby(release.sex).mean() * 100
    )


def test_what_is_derived_from_an_unknown_category_is_unknown(original, saved):
    path = saved(f"{HEAD}\n01,1,own,1\n_RARE_,1,own,1\n,1,own,1\n", "r.csv")
    (release,) = read_releases(path, original, STUDY)
    assert unknown_shares(release, original) == {"area": 1 / 3, "region": 1 / 3}


@pytest.mark.parametrize("recoded", [{1: "SECRET", 2: "F"}, {2: "SECRET"}, {1: 0, 2: 1}])
def test_another_coding_is_refused_without_its_values(survey, recoded):
    release = survey.assign(sex=survey.sex.astype(object).replace(recoded))
    with pytest.raises(InputError, match=r"^Release 1: 'sex' seems to be in another") as error:
        read_releases(release, read(survey, SURVEY), SURVEY)
    assert "SECRET" not in str(error.value)


def test_one_word_may_stand_for_many_rare_categories(study_of):
    areas = pd.DataFrame({"area": [0] * 50 + [*range(1, 26)] * 2})
    people = read(areas, study_of("area"))
    release = areas.astype(object).mask(areas > 0, "_RARE_")
    assert unknown_shares(read_releases(release, people, study_of("area"))[0], people) == {
        "area": 0.5
    }
