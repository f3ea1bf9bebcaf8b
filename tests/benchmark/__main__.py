"""Print the tables of docs/performance.md."""

import argparse
import os
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from . import anywhere, commands, editing
from .subjects import BUNDLED, generate, prepare

TABLES = ("edits", "keys", "requests", "saves", "checks", "tree", "scaling", "memory", "endurance", "launches")


def main():
    python = Path(os.environ["HERMES_TEST_PYTHON"])
    parser = argparse.ArgumentParser(prog="dev.py bench", description=__doc__)
    parser.add_argument("tables", nargs="*", metavar="TABLE", help=f"any of {', '.join(TABLES)}; all by default")
    parser.add_argument("--hermes", default=python.with_name("hermes"), help="the hermes program to compare with")
    parser.add_argument("--plugin", type=Path, action="append", help="time this file's plugin; it defines register")
    parser.add_argument("--tree", type=Path, help="take the plugins for the table `keys` from this folder")
    given = parser.parse_args()
    if unknown := set(given.tables) - set(TABLES):
        parser.error(f"no such table: {', '.join(unknown)}")

    site = subprocess.check_output([python, "-c", "import site; print(site.getsitepackages()[0])"], text=True)
    bundled = Path(site.strip(), "plugins")
    with TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        (scratch / "home").mkdir()
        os.environ.update(HOME=str(scratch / "home"), HERMES_HOME=str(scratch / "home" / ".hermes"))
        files = given.plugin or [
            *(bundled / plugin / file for plugin, file in BUNDLED.items()),
            generate(scratch / "generated", tools=50, padding=600) / "__init__.py",
        ]
        subjects = [prepare(file.parent, file.name, scratch / str(number)) for number, file in enumerate(files)]
        hermes = commands.Hermes(given.hermes, trusted=not given.plugin)
        tables = {
            "edits": editing.edits(subjects),
            "keys": anywhere.keys(given.tree.resolve() if given.tree else bundled),
            "requests": editing.requests(subjects),
            "saves": editing.saves(subjects, hermes),
            "checks": commands.checks(subjects, hermes),
            "tree": commands.tree(bundled, hermes),
            "scaling": commands.scaling(scratch),
            "memory": editing.memory(subjects, hermes),
            "endurance": editing.endurance(subjects[0], hermes),
            "launches": editing.launches(subjects),
        }
        for name in given.tables or TABLES:
            for index, row in enumerate(tables[name]):
                print("| " + " | ".join(row) + " |", flush=True)
                if not index:
                    print("|---" * len(row) + "|")
            print()


main()
