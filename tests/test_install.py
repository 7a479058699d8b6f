import platform
import re
import runpy
import subprocess
import sys
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
INSTALL = runpy.run_path(str(ROOT / "install.py"))


@pytest.mark.parametrize(("version", "system"), [((3, 9), "Linux"), ((3, 14), "Darwin")])
def test_an_unsuitable_python_is_refused_before_anything_is_made(monkeypatch, version, system):
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match=r"needs Python 3\.11"):
        patch.setattr(platform, "system", lambda: system)
        patch.setattr(platform, "machine", lambda: "x86_64")
        patch.setattr(sys, "version_info", version)
        patch.delattr(venv, "create")
        patch.delattr(subprocess, "call")
        INSTALL["main"]()


def test_an_environment_is_kept_only_if_it_is_whole_and_of_this_version(tmp_path, monkeypatch):
    venv.create(tmp_path, with_pip=False)
    python = INSTALL["environment"](tmp_path)
    assert subprocess.call([python, "-c", "import pip"]) == 0

    made = []
    monkeypatch.setattr(venv, "create", lambda folder, clear, **_: made.append(clear))
    INSTALL["environment"](tmp_path)
    assert made == []
    with monkeypatch.context() as patch:
        patch.setattr(sys, "version_info", (3, 99))
        INSTALL["environment"](tmp_path)
    assert made == [True]


SHELL_BLOCK = re.compile(r"```(?:console|shell|sh|bash)\n(.*?)```", re.S)
PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("book/**/*.md")]
}


@pytest.mark.parametrize("page", [name for name in PAGES if SHELL_BLOCK.search(PAGES[name])])
def test_shell_blocks_can_be_pasted(page):
    """No prompt, no comment (zsh would run it), and no command that is not yet on the path."""
    for block in SHELL_BLOCK.findall(PAGES[page]):
        assert not re.search(r"^\$ |#", block, re.M)
        before = block.partition("source .venv/bin/activate")[0]
        assert not re.search(r"^(replication|papermill|pytest|dask|pip) ", before, re.M)
