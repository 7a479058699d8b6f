from pathlib import Path

import pytest

from replication.building import output
from replication.errors import InputError


def publish(out, edition, extra=()):
    with output.claim(out) as scratch:
        for file in [*(f"{name}/page" for name in output.PUBLISHED), *extra]:
            (scratch / "book" / file).parent.mkdir(parents=True, exist_ok=True)
            (scratch / "book" / file).write_text(edition)
        output.publish(scratch / "book", out, edition)


@pytest.mark.parametrize("renames", range(8))
def test_a_kill_at_any_rename_recovers_to_one_whole_edition(tmp_path, monkeypatch, renames):
    publish(tmp_path, "old")
    (tmp_path / "html/mine").write_text("mine")
    replace, allowed = Path.replace, iter(range(renames))

    def dying(path, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", dying)
        publish(tmp_path, "new")
    with output.claim(tmp_path):
        edition = "new" if renames else "old"
        assert {(tmp_path / name / "page").read_text() for name in output.PUBLISHED} == {edition}
        assert output.is_current(tmp_path, edition)
        assert (tmp_path / "html/mine").read_text() == "mine"


def test_a_users_file_is_never_overwritten(tmp_path):
    publish(tmp_path, "old")
    (tmp_path / "results/notes").write_text("mine")
    with pytest.raises(InputError, match="would overwrite"):
        publish(tmp_path, "new", extra=["results/notes"])
    assert (tmp_path / "results/notes").read_text() == "mine"
    assert output.is_current(tmp_path, "old")


def test_a_book_with_a_file_gone_is_not_current(tmp_path):
    publish(tmp_path, "old")
    (tmp_path / "html/page").unlink()
    assert not output.is_current(tmp_path, "old")
