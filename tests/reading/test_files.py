"""Each way of storing the same records reads the same."""

import bz2
import gzip
import lzma
import zipfile

import pandas as pd
import pyreadstat
import pytest
from pandas.testing import assert_frame_equal

from replication import InputError, load_study, read, starter
from replication.reading.people import read_labelled
from replication.study import Study

STUDY = Study("Test", ("area", "sex", "pay"), ("pay",))
FRAME = pd.DataFrame(
    {"area": ["01", "01", "02", "02"], "sex": [1, 2] * 2, "pay": [1.5, None, 3, 4]}
)
TEXT = FRAME.to_csv(index=False).encode()
ROWS = [[*FRAME], *FRAME.to_numpy().tolist()]


def write_workbook(path, *sheets):
    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return "<c/>" if pd.isna(value) else f"<c><v>{value}</v></c>"

    kind = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    listed = links = ""
    with zipfile.ZipFile(path, "w") as book:
        for n, rows in enumerate(sheets):
            body = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
            book.writestr(f"xl/{n}.xml", f"<worksheet><sheetData>{body}</sheetData></worksheet>")
            listed += f'<sheet name="S{n}" r:id="r{n}"/>'
            links += f'<Relationship Id="r{n}" Type="{kind}/worksheet" Target="{n}.xml"/>'
        top = f'<Relationship Id="r" Type="{kind}/officeDocument" Target="xl/workbook.xml"/>'
        book.writestr("_rels/.rels", f"<Relationships>{top}</Relationships>")
        book.writestr("xl/_rels/workbook.xml.rels", f"<Relationships>{links}</Relationships>")
        book.writestr("xl/workbook.xml", f"<workbook><sheets>{listed}</sheets></workbook>")


WRITERS = {
    "a.csv.bz2": lambda path: path.write_bytes(bz2.compress(TEXT)),
    "a.csv.xz": lambda path: path.write_bytes(lzma.compress(TEXT)),
    "unpacked.csv.gz": lambda path: path.write_bytes(TEXT),
    "within.parquet.gz": lambda path: FRAME.to_parquet(path, compression="gzip"),
    "without.parquet.gz": lambda path: path.write_bytes(gzip.compress(FRAME.to_parquet())),
    "parts": lambda path: FRAME.to_parquet(path, partition_cols=["area"]),
    "a.feather": FRAME.to_feather,
    "a.xpt": lambda path: pyreadstat.write_xport(FRAME, path),
    "a.por": lambda path: pyreadstat.write_por(FRAME, path),
    "a.xlsx": lambda path: write_workbook(path, [["Notes"]], [["Pay in 2011"], [], *ROWS], []),
}


@pytest.mark.parametrize("name", WRITERS)
def test_each_format_reads_the_same(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert_frame_equal(read(tmp_path / name, STUDY), read(FRAME, STUDY))
    assert '"sex"' in starter(tmp_path / name).lower()


def test_two_suitable_sheets_or_parquet_files_are_not_joined_or_chosen_between(tmp_path):
    write_workbook(tmp_path / "a.xlsx", ROWS, ROWS)
    with pytest.raises(InputError, match="Several sheets"):
        read(tmp_path / "a.xlsx", STUDY)
    for name in "release-1", "release-2":
        FRAME.to_parquet(tmp_path / f"{name}.parquet")
    with pytest.raises(InputError, match="Several files"):
        read(tmp_path, STUDY)


def test_an_r_data_file_is_refused_by_its_format(saved):
    with pytest.raises(InputError, match="an R data file"):
        read(saved(gzip.compress(b"RDX2\nX\n\0"), "a.RData"), STUDY)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("before", [0, 100_000])
def test_no_encoding_is_misjudged_however_little_or_late_it_shows(
    saved, study_of, encoding, before
):
    for word in "Besançon", "León", "£0–£99", "€5", "é", "Ã", "Ynys Môn", "don’t":
        text = "a,b\n" + "x,1\n" * before + f"{word},1\n" * 3
        people = read(saved(gzip.compress(text.encode(encoding)), "a.csv.gz"), study_of("a"))
        assert people.a.tolist() == ["x"] * before + [word] * 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_study_file_reads_in_any_usual_encoding(saved, encoding):
    path = saved('variables = ["región"]\r\n'.encode(encoding), "study.toml")
    assert load_study(path).variables == ("región",)


@pytest.mark.parametrize("version", [114, 118])
@pytest.mark.parametrize(("label", "encoding"), [("Māori", "utf-8"), ("don’t", "cp1252")])
def test_statas_text_may_be_in_any_encoding(tmp_path, study_of, version, label, encoding):
    path, stored = tmp_path / "a.dta", label.encode(encoding)
    filler = "Q" * len(stored)
    frame = pd.DataFrame({"a": [1, 2], "b": [filler, "x"]})
    frame.to_stata(path, version=version, value_labels={"a": {1: filler}})
    path.write_bytes(path.read_bytes().replace(filler.encode(), stored))
    people, study = read_labelled(path, study_of("a", "b"))
    assert people.to_dict("list") == {"a": [1, 2], "b": [label, "x"]}
    assert study.labels == {"a": {1: label}}


def test_statas_names_may_have_accents(tmp_path, study_of):
    pd.DataFrame({"región": [1, 2]}).to_stata(tmp_path / "a.dta", version=118)
    assert read(tmp_path / "a.dta", study_of("región"))["región"].tolist() == [1, 2]


def test_spss_codes_load_when_a_label_is_not_in_the_files_encoding(tmp_path, study_of):
    path = tmp_path / "a.sav"
    pyreadstat.write_sav(pd.DataFrame({"a": [1, 2]}), path, variable_value_labels={"a": {1: "QQQ"}})
    path.write_bytes(path.read_bytes().replace(b"QQQ", b"d\x92t"))
    assert read(path, study_of("a")).a.tolist() == [1, 2]
