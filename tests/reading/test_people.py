import gzip
import re
import traceback
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

from replication import InputError, load_study, read
from replication.reading import delimited, limits
from replication.reading.censuses import SHIPPED
from replication.reading.people import add_derived, read_labelled
from replication.study import Study
from replication.study.analyses import TableSpec

STUDY = Study("Test", ("Home Region", "sex", "pay"), numeric=("pay",))
HEAD = "id,Home Region,sex,pay\n"
BODY = "1,León,1,1234.5\n2,Wales,2,\n3,Wales,-9,-20\n4,León,2,52000\n5,Wales,1,0\n6,Wales,1,7\n"
PLAIN = HEAD + BODY
EXPECTED = pd.DataFrame(
    {
        "Home Region": pd.Categorical(["León", "Wales", "Wales", "León", "Wales", "Wales"]),
        "sex": pd.Categorical([1, 2, -9, 2, 1, 1]),
        "pay": [1234.5, np.nan, -20, 52000, 0, 7],
    }
)
SEMICOLONS = PLAIN.replace(",", ";")

SPELLINGS = {
    "plain": PLAIN,
    "byte-order mark": "\ufeff" + PLAIN,
    "Windows line ends": PLAIN.replace("\n", "\r\n"),
    "old Mac line ends": PLAIN.replace("\n", "\r"),
    "no last line end": PLAIN.rstrip(),
    "tabs": PLAIN.replace(",", "\t"),
    "bars": PLAIN.replace(",", "|"),
    "decimal comma": SEMICOLONS.replace("1234.5", "1234,5"),
    "thousands points": SEMICOLONS.replace("1234.5", "1.234,5").replace("52000", "52.000"),
    "thousands spaces": SEMICOLONS.replace("1234.5", "1\u00a0234,5"),
    "thousands commas": PLAIN.replace("1234.5", '"1,234.5"').replace("52000", '"52,000"'),
    "title rows": 'Pay by "sex, 2011\nsex,all\n\n' + PLAIN,
    "separator line": "sep=;\n" + SEMICOLONS,
    "empty rows": PLAIN.replace("\n3", "\n\n  \n,,,\n3") + ",,,\n\n",
    "header case": HEAD.upper() + BODY,
    "R's names": HEAD.replace(" ", ".") + BODY,
    "stray spaces": PLAIN.replace(",", " , "),
    "space before a quote": PLAIN.replace(",Wales", ', "Wales"'),
    "value case": PLAIN.replace("2,Wales", "2,WALES."),
    "separate accent": PLAIN.replace("4,León", "4,Leo\u0301n"),
    "other numerals": PLAIN.replace("-", "−").replace("n,1,", "n,1.0,").replace("s,2", "s,2E+00"),
    "missing number": PLAIN.replace(",\n", ",NA\n"),
    "spreadsheet error": PLAIN.replace(",\n", ",#DIV/0!\n"),
    "line break in a cell": PLAIN.replace("\n3,", '\n"3\n\nb, c",'),
    "inch mark": PLAIN.replace("\n3,", '\n3",'),
    "address on two lines": PLAIN.replace("\n3,", '\n"3, High St, Leeds,\nYorks, UK",'),
    "header on two lines": PLAIN.replace("Home Region", '"Home\nRegion"'),
    "spaces": PLAIN.replace("Home Region", '"Home Region"').replace(",", " "),
    "R's row names": re.sub(r"(?m)^(\d)", r'"\1"', '"Home Region",sex,pay\n' + BODY),
    "Windows-1252": PLAIN.encode("cp1252"),
    "UTF-16": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "big-endian UTF-16": ("\ufeff" + PLAIN).encode("utf-16-be"),
    "trailing separator": PLAIN.replace("\n", ",\n"),
}


@pytest.mark.parametrize("text", SPELLINGS.values(), ids=SPELLINGS)
def test_each_way_of_saving_a_table_reads_the_same(saved, text):
    assert_frame_equal(read(saved(text), STUDY), EXPECTED)


FAULTS = {
    "long row": (PLAIN.replace("3,Wales", "3,SECRET,Wales"), "record 3 has 5"),
    "short row": (PLAIN.replace("3,Wales,", "SECRET,"), "record 3 has 3"),
    "open quote": (PLAIN.replace("-20", '"SECRET'), "Record 3 opens a quotation"),
    "ditto marks": (PLAIN.replace("\n2,", '\n",').replace("\n4,", '\n",'), "Record 2 opens"),
    "word": (PLAIN.replace("-20", "SECRET"), "'pay' is in `numeric`, but record 3"),
    "infinity": (PLAIN.replace("-20", "1e999"), "infinite"),
    "two conventions": (SEMICOLONS.replace("-20", "2,5"), "not a number written like"),
    "ambiguous comma": (PLAIN.replace("1234.5", '"1,234"'), "decimals or thousands"),
    "ambiguous point": (SEMICOLONS.replace("1234.5", "1.234"), "decimals or thousands"),
    "totals": (PLAIN + BODY + "Total,,,106443\n", "last row"),
    "units": (HEAD + ",,code,\n" + BODY * 2, "first row"),
    "second header": (PLAIN * 2, "header is repeated"),
    "bracketed code": (PLAIN.replace("-9", "(9)"), "formatted numbers"),
    "no header": (BODY.replace("León", "SECRET"), "No header"),
    "record like a header": ("SECRET,sex,1,2\n" + BODY, "No header.*lacks 'Home Region', 'pay'"),
    "misspelt column": (PLAIN.replace("sex", "sexo"), "'sex'.*Did you mean 'sexo'"),
    "column twice": (PLAIN.replace("id,", "sex,"), "Two columns could be 'sex'"),
    "no records": (HEAD, "no records"),
    "empty": ("", "empty"),
    "fixed width": (EXPECTED.to_string(index=False), "fixed-width"),
    "not text": (b"PK\x03\x04\x00\x00SECRET", "not a text table"),
    "two encodings": ((PLAIN + BODY * 999).encode() + BODY.encode("cp1252"), "one encoding"),
}


@pytest.mark.parametrize(("text", "cause"), FAULTS.values(), ids=FAULTS)
def test_a_faulty_file_is_refused_by_name_and_cause_without_its_values(saved, text, cause):
    with pytest.raises(InputError, match=f"^data.csv: .*{cause}") as error:
        read(saved(text), STUDY)
    assert "SECRET" not in "".join(traceback.format_exception(error.value))


@pytest.mark.parametrize("name", ["a.zip", "a.feather", "a.parquet", "a.dta", "a.sav", "a.xlsx"])
def test_a_file_that_is_not_what_its_name_says_is_refused(saved, name):
    with pytest.raises(InputError, match=r"damaged|cannot be read"):
        read(saved(PLAIN, name), STUDY)


def test_a_truncated_gzip_is_refused_not_read_in_part(saved):
    with pytest.raises(InputError, match="damaged"):
        read(saved(gzip.compress((PLAIN + BODY * 500).encode())[:-12], "a.csv.gz"), STUDY)


def test_a_mistyped_path_is_an_error_with_a_suggestion(saved):
    with pytest.raises(InputError, match=r"no such file.*'census.csv'"):
        read(saved(PLAIN, "census.csv").with_name("censsu.csv"), STUDY)
    with pytest.raises(InputError, match="path is empty"):
        read("", STUDY)


def test_blocks_join_up_and_errors_count_records_across_them(saved, monkeypatch):
    monkeypatch.setattr(delimited, "CELLS_IN_BLOCK", 8)
    assert_frame_equal(read(saved(SPELLINGS["empty rows"]), STUDY), EXPECTED)
    with pytest.raises(InputError, match="record 6 has 5"):
        read(saved(PLAIN.replace(",7", ",7,7")), STUDY)


def test_a_record_with_no_answers_is_kept(saved, study_of):
    assert len(read(saved("id,a,b\n1,x,y\n2,,\n3,x,y\n"), study_of("a", "b"))) == 3
    assert len(read(saved("a,b\nx,\n,\n,y\n"), study_of("a", "b"))) == 3


def test_two_codes_with_one_stata_label_stay_apart(tmp_path, study_of):
    labels = {1: "White", 7: "Other", 9: "Other"}
    frame = pd.DataFrame({"group": [1, 7, 9]})
    pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_value_labels={"group": labels})
    ours = study_of("group", labels={"group": {1: "Guessed", 2: "Black"}})
    people, study = read_labelled(tmp_path / "a.dta", ours)
    assert people.group.cat.categories.tolist() == [1, 7, 9]
    assert study.labels["group"] == {**labels, 2: "Black"}


@pytest.mark.parametrize("numeric", [(), ("hours",)])
def test_missing_codes_read_alike_from_spss_stata_and_csv(tmp_path, saved, study_of, numeric):
    frame, study = pd.DataFrame({"hours": [40.0, 20, -9, -8]}), study_of("hours", numeric=numeric)
    declared = {"hours": [{"lo": -9, "hi": -8}]}
    pyreadstat.write_sav(frame, tmp_path / "a.sav", missing_ranges=declared)
    pyreadstat.write_dta(frame, tmp_path / "a.dta")
    people, labelled = read_labelled(tmp_path / "a.sav", study)
    assert people.hours.tolist() == [40, 20, -9, -8]
    assert {*labelled.missing["hours"]} == {-9, -8}
    assert_frame_equal(read(tmp_path / "a.dta", study), people)
    assert_frame_equal(read(saved("hours\n40\n20\n-9\n-8\n"), study), people)


def test_statas_lettered_missing_values_stay_apart(tmp_path, study_of):
    frame = pd.DataFrame({"x": pd.Series([1.0, "a", "b", np.nan], dtype=object)})
    pyreadstat.write_dta(frame, tmp_path / "a.dta", missing_user_values={"x": ["a", "b"]})
    people, study = read_labelled(tmp_path / "a.dta", study_of("x"))
    assert people.x.cat.categories.tolist() == [1, ".a", ".b"]
    assert {*study.missing["x"]} == {".a", ".b"}
    assert read(tmp_path / "a.dta", study_of("x", numeric=("x",))).x.count() == 1


def test_none_and_na_are_answers_and_areas_keep_their_zeros(saved, study_of):
    people = read(saved("faith,area\nNone,01\nN/A,02\nNA,10\n"), study_of("faith", "area"))
    assert people.faith.tolist() == ["None", "N/A", "NA"]
    assert people.area.tolist() == ["01", "02", 10]


def test_words_listed_as_missing_in_a_numeric_variable_are_blank(saved):
    text = 'variables = ["pay"]\nnumeric = ["pay"]\n[missing]\npay = ["N", -8, 9.5]'
    study = load_study(saved(text, "s.toml"))
    assert study.missing == {"pay": ("N", -8, 9.5)}
    np.testing.assert_equal(read(saved("pay\nN\n-8\n3\n"), study).pay.to_numpy(), [np.nan, -8, 3])


def test_short_codes_in_two_cases_are_refused_unless_labelled(saved, study_of):
    path = saved("grade\na\nA\na\n")
    with pytest.raises(InputError, match="letter case"):
        read(path, study_of("grade"))
    labelled = study_of("grade", labels={"grade": {"a": "Low", "A": "High"}})
    assert read(path, labelled).grade.tolist() == ["a", "A", "a"]


def test_frames_of_any_dtype_and_index_are_put_in_shape():
    loose = EXPECTED.astype({"Home Region": object, "sex": "Float64", "pay": "Float32"})
    loose = loose.set_axis([5] * 6).iloc[:, ::-1]
    assert_frame_equal(read(loose, STUDY), EXPECTED)
    assert_frame_equal(read(EXPECTED.astype({"sex": float}).astype("category"), STUDY), EXPECTED)
    assert read(EXPECTED, STUDY) is EXPECTED


def test_a_frame_already_in_shape_is_checked_against_another_study():
    table = TableSpec("Pay", ("sex",), "pay", where={"Home Region": ("Wails",)})
    with pytest.raises(InputError, match="'Wails', which 'Home Region' never takes"):
        read(EXPECTED, replace(STUDY, tables=(table,)))
    with pytest.raises(InputError, match=r"derived\.sex"):
        derived = Study("Test", ("Home Region",), derived={"sex": "Home Region"})
        read(EXPECTED[["Home Region", "sex"]], derived)


@pytest.mark.parametrize("codes", [["250.0", "250.00", "7"], ["250", "250.0", "401.9"]])
def test_codes_that_differ_in_their_final_zeros_stay_apart(saved, study_of, codes):
    people = read(saved("\n".join(["illness", *codes])), study_of("illness"))
    assert [*map(str, people.illness)] == codes
    assert read(people, study_of("illness")) is people


DOTTED_STUDY = """
variables = ["illness", "sex"]
missing = { illness = ["250.00"] }
labels.illness = { "250.0" = "Unspecified", "250.00" = "Type 2" }
experiments = { where = { illness = ["250.00"] }, blank = { illness = ["250.00"] } }
[[models]]
outcome = "illness"
positive = ["250.00"]
predictors = ["sex"]
[[models]]
outcome = "sex"
positive = ["2.0"]
predictors = ["illness"]
findings = [{ sentence = "More", predictor = "illness", level = "250.00" }]
[[tables]]
rows = ["illness"]
column = "sex"
findings = [{ sentence = "More", columns = ["2.0"], higher = ["250.00"], lower = ["7.0"] }]
"""


@pytest.mark.parametrize(("cells", "meant"), [("250.0,1\n250.00,2", "250.00"), ("250,2", 250)])
def test_a_studys_dotted_code_means_what_the_data_make_it(saved, cells, meant):
    data = saved("illness,sex\n" + f"7,1\n{cells}\n" * 3)
    people, study = read_labelled(data, saved(DOTTED_STUDY, "s.toml"))
    assert people.illness.isin(study.models[0].positive).sum() == 3
    design, finding = study.experiments, study.tables[0].findings[0]
    assert study.missing == design.where == design.blank == {"illness": (meant,)}
    assert study.label("illness", meant) == "Type 2"
    assert (study.models[1].positive, study.models[1].findings[0].level) == ((2,), meant)
    assert (finding.columns, finding.higher, finding.lower) == ((2,), ((meant,),), ((7,),))
    assert read_labelled(people, study)[1] == study


def test_two_spellings_of_one_code_cannot_be_compared(saved):
    study = saved(DOTTED_STUDY.replace('"7.0"', '"250.0"'), "s.toml")
    assert len(read(saved("illness,sex\n250.0,1\n250.00,2\n"), study)) == 2
    with pytest.raises(InputError, match="shares a row with `higher`"):
        read(saved("illness,sex\n250,1\n250,2\n"), study)


def test_derived_variables_follow_their_parent(saved, study_of):
    study = study_of("area", derived={"region": "area"})
    people = read(saved("area,region\n1,N\n2,S\n,X\n1,N\n"), study)
    release = people[["area"]].iloc[[2, 1, 1, 0]].reset_index(drop=True)
    assert add_derived(release, people, study).region.tolist() == ["X", "S", "S", "N"]
    with pytest.raises(InputError, match=r"derived\.region"):
        read(saved("area,region\n1,N\n2,S\n1,S\n"), study)


def identifiers(rows):
    rng = np.random.default_rng(0)
    return {
        "folio": np.arange(rows) + 1,
        "ref": rng.choice(570_000, rows, replace=False) + 7_394_816,
        "learnerID": rng.choice(10**6, rows, replace=False),
        "household_id": np.arange(rows) // 2,
        "who": [f"Person {i}" for i in range(rows)],
        "First name": [f"Name {i % 30}" for i in range(rows)],
    }


@pytest.mark.parametrize("rows", [50, 6000])
@pytest.mark.parametrize("name", identifiers(1))
def test_identifiers_are_refused_even_when_declared_numeric(study_of, name, rows):
    frame = pd.DataFrame(identifiers(rows))
    for numeric in {(), (name,) if frame[name].dtype == int else ()}:
        with pytest.raises(InputError, match="identifier"):
            read(frame, study_of(name, numeric=numeric))


@pytest.mark.parametrize("rows", [50, 600, 20_000])
def test_incomes_ages_and_many_areas_are_not_identifiers(study_of, rows):
    rng = np.random.default_rng(rows)
    spend = rng.lognormal(10, 1, rows)
    frame = pd.DataFrame({"x": spend, "y": spend.round(), "edad": np.arange(rows) % 90})
    frame["area_id"] = rng.integers(278 if rows >= 600 else 12, size=rows)
    assert len(read(frame, study_of(*frame, numeric=("x", "y", "edad")))) == rows


def test_names_kept_as_stata_labels_are_identifiers(tmp_path, study_of):
    names = {"who": {i: f"Person {i}" for i in range(50)}}
    frame = pd.DataFrame({"who": range(50)})
    pyreadstat.write_dta(frame, tmp_path / "a.dta", variable_value_labels=names)
    with pytest.raises(InputError, match="identifier"):
        read(tmp_path / "a.dta", study_of("who"))


def test_limits_are_refused(saved, study_of, monkeypatch):
    areas = pd.DataFrame({"area": np.arange(20_004) % 5001})
    with pytest.raises(InputError, match="more than 5,000 categories"):
        read(areas, study_of("area"))
    assert read(areas % 5000, study_of("area")).area.nunique() == 5000
    with pytest.raises(InputError, match="at most 500"):
        read(areas, study_of(*map(str, range(501))))
    assert limits.MOST_RECORDS > 60_000_000
    monkeypatch.setattr(limits, "MOST_RECORDS", 5)
    with pytest.raises(InputError, match="more than 5 records"):
        read(saved(PLAIN), STUDY)


def test_a_folder_with_two_suitable_files_asks_which(saved):
    saved("code,label\n1,Male\n", "codes.csv")
    folder = saved(PLAIN, "one.csv").parent
    assert_frame_equal(read(folder, STUDY), EXPECTED)
    saved(PLAIN, "two.csv")
    with pytest.raises(InputError, match=r"Several files.*one.csv, two.csv"):
        read(folder, STUDY)


@pytest.mark.parametrize("name", ["acs", "ons2011"])
def test_real_files_agree_with_plain_pandas(census, name):
    people, study = census(name)
    plain = pd.read_csv(SHIPPED[name], dtype=str, na_filter=False)
    for variable in study.columns:
        ours = people[variable].astype(int) if variable in study.numeric else people[variable]
        assert ours.astype("category").map(str).astype(str).equals(plain[variable])


def test_the_teaching_files_zip_loads_as_it_comes(tmp_path, census):
    records = gzip.decompress(SHIPPED["ons2011"].read_bytes())
    with zipfile.ZipFile(tmp_path / "rft-teaching-file.zip", "w") as archive:
        archive.writestr("User guide.pdf", b"%PDF-\xff")
        archive.writestr("Variable list.pdf", b"%PDF-\xff")
        title = b"2011 Census Microdata Teaching File" + b"," * 17 + b"\r\n"
        archive.writestr("2011 Census Microdata Teaching File.csv", title + records)
    assert read(archive.filename, "ons2011").equals(census("ons2011")[0])
