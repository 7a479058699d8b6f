"""Install the locked versions and this project in `.venv`. Any Python 3 can run the check."""

import platform
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent


def main() -> None:
    intel_mac = (platform.system(), platform.machine()) == ("Darwin", "x86_64")
    newest = 13 if intel_mac else 14  # the last for which the lock has wheels
    if not (3, 11) <= sys.version_info[:2] <= (3, newest):
        sys.exit(
            f"This project needs Python 3.11 to 3.{newest}, not {platform.python_version()}. "
            "Run `python3.13 install.py` or `make book PYTHON=python3.13`; "
            "on Windows, `py -3.13 install.py`."
        )
    pip = [environment(ROOT / ".venv"), "-m", "pip", "install", "--disable-pip-version-check"]
    for what in (["-r", "requirements.lock"], ["--no-deps", "--editable", "."]):
        if subprocess.call([*pip, "--quiet", *what], cwd=ROOT):
            sys.exit("The installation failed. Run it again once the cause above is put right.")


def environment(folder: Path) -> str:
    """Its Python. An environment that is half made, or from another version, is made afresh."""
    python = str(folder / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python"))
    check = f"import pip, sys; assert sys.version_info[:2] == {sys.version_info[:2]}"
    if not Path(python).exists() or subprocess.call(
        [python, "-c", check], stderr=subprocess.DEVNULL
    ):
        venv.create(folder, clear=True, symlinks=sys.platform != "win32", with_pip=True)
    return python


if __name__ == "__main__":
    main()
