"""Work on this project with nothing but Python and pip. Each command sets up what it needs inside the checkout.

python3 dev.py run ARGS...     hermes-plugin-lsp ARGS...
python3 dev.py test [ARGS...]  the tests, against real Hermes; ARGS go to pytest
python3 dev.py lint            ruff on all code, basedpyright on the source
python3 dev.py bench [ARGS...] the benchmark, beside ty, ruff, basedpyright and Hermes
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HERMES = "hermes-agent==0.19.0"


def environment(folder: Path, *requirements: str) -> Path:
    """The programs of a virtual environment that has the requirements. It is brought up to date when they change."""
    programs = folder / ("Scripts" if os.name == "nt" else "bin")
    stamp = folder / "installed.txt"
    wanted = "\n".join([*requirements, (ROOT / "pyproject.toml").read_text(encoding="utf-8")])
    if not stamp.exists() or stamp.read_text(encoding="utf-8") != wanted:
        print(f"Setting up {folder.relative_to(ROOT)} ...", file=sys.stderr)
        venv.create(folder, with_pip=True)
        install = [programs / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        subprocess.run([*install, *requirements], check=True, cwd=ROOT)
        stamp.write_text(wanted, encoding="utf-8")
    return programs


def develop(*command: str | Path, hermes: bool = False) -> int:
    programs = environment(ROOT / ".venv", "--editable", ".[dev]")
    # The tests start the product hundreds of times, and each start would compile it again without bytecode.
    variables = {"PATH": os.pathsep.join([str(programs), os.environ.get("PATH", "")]), "PYTHONDONTWRITEBYTECODE": ""}
    if hermes and "HERMES_TEST_PYTHON" not in os.environ:
        variables["HERMES_TEST_PYTHON"] = str(environment(ROOT / ".tools" / "hermes", HERMES) / "python")
    return subprocess.run([programs / command[0], *command[1:]], cwd=ROOT, env=os.environ | variables).returncode


def main(arguments: list[str]) -> int:
    match arguments:
        case ["run", *rest]:
            programs = environment(ROOT / ".tools" / "run", "--editable", ".")
            return subprocess.run([programs / "hermes-plugin-lsp", *rest]).returncode
        case ["test", *rest]:
            return develop("pytest", "--numprocesses=auto", "--dist=loadgroup", *rest, hermes=True)
        case ["lint"]:
            return develop("ruff", "check") or develop("ruff", "format", "--check") or develop("basedpyright")
        case ["bench", *rest]:
            return develop("python", "-m", "tests.benchmark", *rest, hermes=True)
        case _:
            print(__doc__, file=sys.stderr)
            return 2


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("This project needs Python 3.11 or later.")
    try:
        sys.exit(main(sys.argv[1:]))
    except subprocess.CalledProcessError as error:
        sys.exit(f"Setting up failed: {error}")
