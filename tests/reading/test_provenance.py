import gzip
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from replication import load_study, read, standin
from replication.reading.censuses import SHIPPED
from replication.reading.provenance import SIMULATED, counts, file_hash, identify
from replication.reading.writing import write

SAR = load_study("sar1991")


@pytest.fixture(scope="module")
def simulated():
    return read(standin(3000).apply(_without_unused), SAR)


def _without_unused(column):
    return column if column.dtype == float else column.cat.remove_unused_categories()


@pytest.mark.parametrize("name", ["acs", "ons2011"])
def test_open_files_are_known_by_hash_and_one_change_protects_them(census, saved, name):
    found = identify(file_hash(SHIPPED[name]), *census(name))
    assert (found.kind, found.protected, bool(found.credit)) == ("open", False, True)
    changed = gzip.decompress(SHIPPED[name].read_bytes()).replace(b",1,", b",2,", 1)
    found = identify(file_hash(saved(changed, "private.csv")), *census(name))
    assert (found.kind, found.protected) == ("own", True)
    assert "private" not in found.name
    assert not SIMULATED.protected


@pytest.mark.parametrize(("folder", "suffix"), [("tab", "tab"), ("stata9", "dta"), ("spss", "sav")])
def test_a_look_alike_download_reads_the_same_and_is_not_the_sar(
    simulated, tmp_path, folder, suffix
):
    wide = simulated.assign(**{f"EXTRA{i}": i for i in range(36)}).rename(columns=str.lower)
    assert wide.shape[1] == 67
    root = tmp_path / f"UKDA-7210-{folder}"
    file = root / folder / f"gb91ind.{suffix}"
    write(wide.iloc[:, ::-1], file)
    if suffix == "tab":
        rows = [line.split("\t") for line in file.read_text("utf-8").splitlines()]
        file.write_text(
            "".join("\t".join(cell or " " for cell in row) + "\r\n" for row in rows), "utf-8"
        )
    (root / "mrdoc").mkdir()
    for name in ("read7210.txt", "7210_file_information.rtf", "mrdoc/gbind.pdf", "mrdoc/list.csv"):
        (root / name).write_bytes(b"Documentation \xa3")
    with zipfile.ZipFile(tmp_path / "7210.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for path in root.rglob("*"):
            archive.write(path, path.relative_to(tmp_path))
    for download in (file, root, tmp_path / "7210.zip"):
        people = read(download, SAR)
        assert people.equals(simulated)
        found = identify(file_hash(download), people, SAR)
        assert (found.name, found.protected) == ("unverified, in the SAR's layout", True)


def test_the_sar_is_named_only_when_all_seven_counts_match(saved):
    place = np.arange(1_116_181)
    people = pd.DataFrame(
        {
            "REGIONP": np.select([place < 104_267, place < 104_267 + 126_251], [9, 10], 1),
            "AREAP": np.where(place < 8_173, 35, 1),
            "DCOUNTY": np.where(place < 25_636, 5, 1),
            "AGE": np.where(place < 8_312, 50, 49),
            "CARS": np.where(place < 8_054, 0, np.nan),
        }
    )
    assert counts(people, SAR).identifies.sum() == 7
    found = identify(file_hash(saved("x")), people, SAR)
    assert (found.kind, found.protected) == ("sar", True)
    assert identify(file_hash(saved("x")), people, replace(SAR, layout="")).kind == "own"
    people.loc[0, "CARS"] = np.nan
    assert identify(file_hash(saved("x")), people, SAR).kind == "unverified"


def test_hours_not_stated_count_as_missing(simulated):
    hours = simulated.HOURS[simulated.REGIONP == 9]
    found = counts(simulated, SAR).set_index("published").found[46_979]
    assert found == hours.isna().sum() + (hours == -8).sum() > hours.isna().sum()


def test_a_folders_hash_follows_its_data_and_not_its_documentation(saved):
    folder = saved("a\n1\n").parent
    before = file_hash(folder)
    saved("notes", "guide.pdf")
    assert file_hash(folder) == before
    saved("a\n2\n")
    assert file_hash(folder) != before
