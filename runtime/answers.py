"""Turn what the probe says into a `Run`. The plugin can say anything in its place, so every shape is checked."""

from __future__ import annotations

import codecs
import re
from typing import Any

from .mirror import Mirror
from .run import Answer, Ending, Failure, Frame, Lack, Loaded, Raised, Run, Seen, Stop, Want
from .worker import Stopped

MAX_TEXT = 2000
MAX_FRAMES = 40
MAX_EVENTS = 5000

_DUMPED_FRAME = re.compile(r'^ +File "([^"\n]*)", line (\d{1,9}) in (.*)', re.MULTILINE)


class Transcript:
    def __init__(self, run: Run, mirror: Mirror) -> None:
        self._run = run
        self._mirror = mirror
        self._count = 0

    def add(self, event: dict[str, Any]) -> None:
        self._count += 1
        if self._count > MAX_EVENTS:
            raise Stopped(Ending.LIMIT, f"{MAX_EVENTS:,} registrations")
        try:
            self._add(event)
        except (ValueError, RecursionError):
            raise Stopped(Ending.HOST, "the probe's answer cannot be read") from None

    def stop(self, stopped: Stopped) -> None:
        if self._run.stop:
            return
        # Each thread has a paragraph. The one that crashed is marked, and the main one comes last.
        paragraphs = stopped.dump.split("\n\n")
        threads = [*(each for each in paragraphs if "Current thread" in each), *reversed(paragraphs)]
        stacks = (
            [[_unescaped(file), int(line), name] for file, line, name in _DUMPED_FRAME.findall(each)]
            for each in threads
        )
        places = next(filter(self._frames, stacks), [])
        inner = next((index for index, place in enumerate(places) if self._frames([place])), len(places))
        importing = any(name == "<module>" for _, _, name in places[:inner])
        self._run.stop = Stop(stopped.ending, self._text(str(stopped)), self._frames(places[::-1]), importing)

    def _add(self, event: dict[str, Any]) -> None:
        run, text, frames = self._run, self._text, self._frames
        match event:
            case {"event": "lack", "want": str(want), "subject": subject, "frames": places}:
                run.lacks.append(Lack(Want(want), text(subject), frames(places)))
            case {"event": "registration", "kind": kind, "name": name, "frames": places, "arguments": dict(arguments)}:
                name = None if name is None else text(name)
                functions = {key: value for key, value in arguments.items() if isinstance(value, dict)}
                defined = {key: at for key, value in functions.items() for at in frames(value.get("frames", []))}
                served = event.get("served") is True
                run.registrations.append(Seen(text(kind), name, frames(places), arguments, served, defined))
            case {
                "event": "failure",
                "step": "manifest" | "entry" | "import" | "sibling" | "register" | "provider" as step,
                "raised": raised,
            }:
                run.failures.append(Failure(step, self._raised(raised)))
            case {"event": "search-path", "folders": list(folders)}:
                run.search_path = list(map(text, folders[:100]))
            case {"event": "loaded", "active": bool(active), "tools": list(tools), "hooks": list(hooks)}:
                run.loaded = Loaded(active, list(map(text, tools)), list(map(text, hooks)))
            case {"event": "answer", "callback": callback, "value": value, "raised": raised, "frames": places}:
                run.answers.append(Answer(text(callback), value, raised and self._raised(raised), frames(places)))
            case {"event": "declined", "reason": reason}:
                run.declined = text(reason)
            case {"event": "official", "findings": list(findings)}:
                run.official = [self._official(finding) for finding in findings[:200]]
            case {"event": "exit", "how": how, "frames": places}:
                run.stop = Stop(Ending.EXIT, text(how), frames(places))
            case {"event": "broken", "reason": reason}:
                run.stop = Stop(Ending.HOST, text(reason))
            case _:
                raise ValueError

    def _official(self, finding: object) -> tuple[str, str]:
        match finding:
            case [level, message]:
                return self._text(level), self._text(message)
        raise ValueError

    def _raised(self, raised: object, depth: int = 0) -> Raised:
        match raised:
            case {
                "types": [_, *_] as types,
                "message": message,
                "frames": places,
                "subject": subject,
                "errno": int(errno),
                "cause": cause,
            }:
                names = [self._text(name) for name in types[:20]]
                cause = self._raised(cause, depth + 1) if cause and depth < 10 else None
                return Raised(names, self._text(message), self._frames(places), self._text(subject), errno, cause)
        raise ValueError

    def _frames(self, places: object) -> list[Frame]:
        if not isinstance(places, list):
            raise ValueError
        frames = []
        for place in places[-4 * MAX_FRAMES :]:
            match place:
                case [str(file), int(line), function, *more]:
                    if path := self._mirror.original(file):
                        frames.append(Frame(path, _index(line), self._text(function), _end(more)))
                case _:
                    raise ValueError
        return frames[-MAX_FRAMES:]

    def _text(self, value: object) -> str:
        if not isinstance(value, str):
            raise ValueError
        return clean(self._mirror.outside(value)[:MAX_TEXT])


def _index(line: int) -> int:
    return min(max(line - 1, 0), 1 << 24)


def _end(more: list[object]) -> tuple[int, int] | None:
    match more:
        case [[int(line), int(byte)]]:
            return _index(line), byte
    return None


def clean(text: str) -> str:
    """Without the lone surrogates that JSON can carry and no output can."""
    return text.encode(errors="replace").decode()


def _unescaped(file: str) -> str:
    """`faulthandler` writes only ASCII."""
    return re.sub(
        r"\\(?:x[\da-f]{2}|u[\da-f]{4}|U000[\da-f]{5})", lambda found: codecs.decode(found[0], "unicode_escape"), file
    )
