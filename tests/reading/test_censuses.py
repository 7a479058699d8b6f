import pytest

import replication
from replication.reading.provenance import SOURCES


@pytest.mark.parametrize(("name", "records"), [("acs", 87_293), ("ons2011", 113_949)])
def test_a_census_comes_with_its_notice(name, records):
    path = replication.census(name)
    assert len(replication.read(path, name)) == records
    notice = path.with_name("NOTICE.txt").read_text("utf-8")
    assert path.name in notice
    assert f"{records:,} people" in notice


def test_the_notice_has_each_credit():
    notice = replication.census("acs").with_name("NOTICE.txt").read_text("utf-8")
    for source in SOURCES["open"]:
        assert source["credit"].removesuffix(".").split(" (")[0] in " ".join(notice.split())


def test_the_sar_does_not_come_with_the_package():
    with pytest.raises(replication.InputError, match="No census 'sar1991'"):
        replication.census("sar1991")
