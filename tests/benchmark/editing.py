"""The language server: edits, requests, saves, launch and memory."""

import time
from functools import partial
from statistics import median, quantiles
from timeit import repeat

from .client import Client
from .subjects import generate

OURS = ["hermes-plugin-lsp", "serve"]
PEERS = {"ty": ["ty", "server"], "ruff": ["ruff", "server"], "basedpyright": ["basedpyright-langserver", "--stdio"]}
STATIC = {"doctorOnSave": False}
EDITS = 40
KEY_SECONDS = 0.05
SAVES = 12
SAVE_SECONDS = 1.0


def spread(times):
    return f"{median(times):.1f} / {quantiles(times, n=20)[-1]:.1f}"


def in_register(client, subject, word):
    client.write(subject.file, subject.text("<register>", f'{subject.context}.register_hook("{word}", {word})'))
    return client.until_named(word)


def in_handler(client, subject, word):
    client.write(subject.file, subject.text("<handler>", f'args["{word}"]'))
    return client.until_named(word)


def in_schema(client, subject, word):
    client.write(subject.file, subject.text("<schema>", f', "{word}"'))
    return client.until_named(word)


def in_manifest(client, subject, word):
    client.write(subject.manifest, subject.manifest_text(requires_env=[word]))
    return client.until_named(word)


def half_typed(client, subject, word):
    typed = f'{subject.context}.register_hook("{"x" * (int(word[2:-1]) % 50)}'
    client.write(subject.file, subject.text("<register>", typed))
    line, column = subject.place("<register>")
    return client.until(lambda found: found["range"]["end"] == {"line": line, "character": column + len(typed)})


KINDS = (in_register, in_handler, in_schema, in_manifest, half_typed)


def timed(client, subject, edit, count=EDITS, pause=KEY_SECONDS):
    """The first edit of a kind is not counted."""
    times = []
    for number in range(count + 1):
        time.sleep(pause)
        times.append(edit(client, subject, f"zq{number}x"))
    return times[1:]


def launch(command, subject, root=None):
    """A client, and the milliseconds from launch to the first diagnostic."""
    client = Client(command, root or subject.root, STATIC if command is OURS else None)
    in_register(client, subject, "zqfirstx")
    return client, (time.perf_counter() - client.launched) * 1000


def edits(subjects):
    yield "Edit to diagnostic, ms (median / 95th percentile)", *(subject.label for subject in subjects)
    rows = {}
    for subject in subjects:
        with launch(OURS, subject)[0] as client:
            ours = {kind: timed(client, subject, kind) for kind in KINDS}
        for kind, times in ours.items():
            rows.setdefault(kind.__name__.replace("_", " "), []).append(spread(times))
        for name, command in PEERS.items():
            with launch(command, subject)[0] as client:
                times = timed(client, subject, in_register, 10 if name == "basedpyright" else EDITS)
            rows.setdefault(f"{name}, in register", []).append(spread(times))
            if name == "ty":
                rows.setdefault("ours against ty", []).append(f"{median(ours[in_register]) / median(times):.2f}x")
    yield from ((name, *cells) for name, cells in rows.items())


def requests(subjects):
    yield "Request, ms (median / 95th percentile)", *(subject.label for subject in subjects)
    rows = {}
    for subject in subjects:
        with launch(OURS, subject)[0] as client:
            line, column = subject.place("<register>")
            inside = {"line": line, "character": column + len(subject.context) + len('.register_hook("z')}
            member = {"line": line, "character": column + len(subject.context) + 2}
            for method, params in (
                ("completion", {"position": inside}),
                ("hover", {"position": member}),
                ("codeAction", {"range": {"start": inside, "end": inside}, "context": {"diagnostics": []}}),
            ):

                def ask(client, subject, word, method=method, params=params):
                    in_register(client, subject, word)
                    document = {"textDocument": {"uri": subject.file.as_uri()}}
                    assert client.ask(f"textDocument/{method}", document | params)
                    return client.elapsed()

                rows.setdefault(method, []).append(spread(timed(client, subject, ask)))
    yield from ((name, *cells) for name, cells in rows.items())


def save_raising(client, subject, word):
    """The exception's text exists only in a run."""
    client.write(subject.file, subject.text("<register>", f'int("{word[::-1]}"[::-1])'))
    client.save(subject.file)
    return client.until_named(word)


def saves(subjects, hermes):
    yield "Save to the doctor's verdict, ms (median)", *(subject.label for subject in subjects)
    ours, theirs = [], [hermes.doctor(subject.root) for subject in subjects]
    for subject in subjects:
        original = subject.file.read_text()
        with Client(OURS, subject.root, {"hermes": hermes.program}) as client:
            ours.append(median(timed(client, subject, save_raising, SAVES, SAVE_SECONDS)))
        subject.file.write_text(original)
    yield from compared(ours, theirs, hermes.label)
    # Any import of the plugin has to do this much, and the target allows for it.
    sources = [subject.text() for subject in subjects]
    times = [min(repeat(partial(compile, source, "", "exec"), number=1, repeat=5)) * 1000 for source in sources]
    yield "Python compiling the saved file", *(f"{time:.0f}" for time in times)


def compared(ours, theirs, peer):
    yield "ours", *(f"{time:.0f}" for time in ours)
    yield peer, *(f"{time:.0f}" for time in theirs)
    yield "ratio", *(f"{one / other:.2f}x" for one, other in zip(ours, theirs, strict=True))


def launches(subjects):
    crowded = subjects[0]
    for number in range(1000):
        generate(crowded.root.parent / f"other{number}")
    places = [(subject, subject.root) for subject in subjects] + [(crowded, crowded.root.parent)]
    yield "Launch to first diagnostic, ms (median of 3)", *(subject.label for subject in subjects), "1,000 plugins"

    def first(command, subject, root):
        client, elapsed = launch(command, subject, root)
        with client:
            return elapsed

    ours, theirs = (
        [median(first(command, *place) for _ in range(3)) for place in places]
        for command in (OURS, PEERS["basedpyright"])
    )
    yield from compared(ours, theirs, "basedpyright")


def memory(subjects, hermes):
    yield "Resident memory after 10 edits, spare worker included, MB", *(subject.label for subject in subjects)

    def used(command, subject, options):
        with Client(command, subject.root, options) as client:
            timed(client, subject, in_register, 10)
            time.sleep(3)
            return client.megabytes()

    ours = [used(OURS, subject, {"hermes": hermes.program}) for subject in subjects]
    yield from compared(ours, [used(PEERS["basedpyright"], subject, None) for subject in subjects], "basedpyright")


def endurance(subject, hermes):
    yield f"Resident memory over time, {subject.label}", "MB"
    original = subject.file.read_text()
    with Client(OURS, subject.root, {"hermes": hermes.program}) as client:
        for noun, edit, marks in (("edits", in_register, (1000, 10_000)), ("saves", save_raising, (50, 500))):
            for number in range(1, marks[-1] + 1):
                edit(client, subject, f"zq{noun}{number}x")
                if number in marks:
                    time.sleep(3)
                    yield f"after {number:,} {noun}", f"{client.megabytes():.0f}"
    subject.file.write_text(original)
