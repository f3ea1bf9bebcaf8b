"""The command line, as whole processes."""

import subprocess
import time
from statistics import median

from .editing import OURS, compared, in_register, launch, timed
from .subjects import generate, prepare

CHECK = ["hermes-plugin-lsp", "check"]


def milliseconds(command, runs=7, codes=(0, 1)):
    times = []
    for _ in range(runs + 1):
        start = time.perf_counter()
        done = subprocess.run(command, capture_output=True)
        times.append((time.perf_counter() - start) * 1000)
        assert done.returncode in codes, done.stderr.decode()
    return median(times[1:])


class Hermes:
    def __init__(self, program, trusted):
        """Hermes's doctor has no sandbox, so it gets only `trusted` plugins."""
        self.program = str(program)
        asked = subprocess.run([program, "plugins", "doctor", "--help"], capture_output=True)
        self.has_doctor = trusted and asked.returncode == 0
        self.label = "hermes plugins doctor" if self.has_doctor else "hermes plugins list"

    def doctor(self, root, runs=7):
        """Before Hermes had a doctor, listing the plugins cost about the same."""
        return milliseconds([self.program, "plugins", *(["doctor", root] if self.has_doctor else ["list"])], runs)


def checks(subjects, hermes):
    yield "Whole process, ms (median)", *(subject.label for subject in subjects)
    ours = [milliseconds([*CHECK, subject.root]) for subject in subjects]
    for row in compared(ours, [hermes.doctor(subject.root) for subject in subjects], hermes.label):
        yield row[0].replace("ours", "check"), *row[1:]
    doctor = ["hermes-plugin-lsp", "doctor", "--hermes", hermes.program]
    # An inconclusive run, which exits with 2, has done all the work too.
    yield "doctor", *(f"{milliseconds([*doctor, subject.root], 3, (0, 1, 2)):.0f}" for subject in subjects)


def tree(bundled, hermes):
    roots = [manifest.parent for manifest in bundled.rglob("plugin.yaml")]
    yield f"The {len(roots)} plugins of the Hermes 0.19.0 wheel", "ms"
    theirs = sum(hermes.doctor(root, 1) for root in roots)
    yield from compared([milliseconds([*CHECK, bundled], 3)], [theirs], f"{hermes.label}, on each")


def scaling(scratch):
    yield "Ten times the size, ms", "1x", "10x", "ratio"

    def row(label, small, large):
        return label, f"{small:.1f}", f"{large:.1f}", f"{large / small:.1f}x"

    def edit(root):
        subject = prepare(root, "__init__.py", scratch / "edited")
        with launch(OURS, subject)[0] as client:
            return median(timed(client, subject, in_register))

    usual = generate(scratch / "usual")
    larger = {"500 lines": generate(scratch / "long", padding=600), "5 tools": generate(scratch / "wide", tools=50)}
    for label, root in larger.items():
        yield row(f"edit, {label}", edit(usual), edit(root))
        yield row(f"check, {label}", milliseconds([*CHECK, usual]), milliseconds([*CHECK, root]))
    for size in (50, 500):
        for number in range(size):
            generate(scratch / f"tree{size}" / f"plugin{number}")
    yield row("check, 50 plugins", *(milliseconds([*CHECK, scratch / f"tree{size}"], 3) for size in (50, 500)))
