"""The commands, their options and their help."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any

from ..scaffold import KINDS

PROGRAM = "hermes-plugin-lsp"

_EXIT_CODES = "exit codes: 0 passed, 1 findings that fail, 2 could not check"


class _Version(argparse.Action):
    """Looks the version up only when it is asked for: that takes longer than checking a plugin."""

    def __call__(self, parser: argparse.ArgumentParser, *unused: Any, **keywords: Any) -> None:
        from importlib.metadata import version

        print(PROGRAM, version(PROGRAM))
        parser.exit()


def parse(words: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog=PROGRAM,
        **_help(
            "A checker, a sandboxed doctor and a language server for Hermes Agent plugins.",
            {
                "new my-plugin": "start a plugin",
                "check my-plugin --fix": "find faults and repair the safe ones",
                "doctor my-plugin": "also load it, in a sandbox",
                "status my-plugin": "why does Hermes not load it?",
            },
        ),
    )
    parser.add_argument("-V", "--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for add in (_check, _doctor, _status, _new, _explain, _serve):
        add(commands)
    arguments, rest = parser.parse_known_args(words)
    if arguments.command is None:
        parser.exit(2, f"{PROGRAM}: unknown option {rest[0]!r}\n" if rest else parser.format_help())
    # argparse takes only the first run of paths, and an option may stand between two.
    if unknown := [word for word in rest if word.startswith("-") or "paths" not in arguments]:
        commands.choices[arguments.command].error(f"unrecognized arguments: {' '.join(map(repr, unknown))}")
    if rest:
        arguments.paths += rest
    return arguments


def _help(description: str, examples: dict[str, str], footer: str = "") -> dict[str, Any]:
    lines = [f"  {PROGRAM} {command}\n      {meaning}" for command, meaning in examples.items()]
    return {
        "description": description,
        "epilog": "\n".join(["examples:", *lines, "", footer]).rstrip(),
        "formatter_class": argparse.RawDescriptionHelpFormatter,
        "allow_abbrev": False,
    }


def _command(
    commands: Any, name: str, what: str, examples: dict[str, str], footer: str = ""
) -> argparse.ArgumentParser:
    return commands.add_parser(name, help=what, **_help(f"{what[0].upper()}{what[1:]}.", examples, footer))


def _check(commands: Any) -> None:
    examples = {
        "check": "every plugin in or under this folder",
        "check my-plugin --diff": "show what --fix would change",
        "check --hermes-version 0.19.0 --format github": "annotate a pull request",
    }
    parser = _command(commands, "check", "find faults without running any plugin code", examples, _EXIT_CODES)
    _checker_options(parser, "PATH", "a plugin's folder, a file in one, or a tree to search", "warning")
    group = parser.add_argument_group("fixes")
    group.add_argument("--fix", action="store_true", help="apply the safe fixes, then report what is left")
    group.add_argument("--diff", action="store_true", help="print the fixes as a patch, and change nothing")
    group.add_argument("--unsafe-fixes", action="store_true", help="with --fix or --diff: take the other fixes too")


def _doctor(commands: Any) -> None:
    examples = {
        "doctor my-plugin --ci": "in place of `hermes plugins doctor my-plugin --ci`",
        """doctor --call count_words '{"text": "a b"}'""": "show what the model would receive",
        "doctor --fire pre_tool_call": "show what Hermes would do with the hook's answer",
    }
    parser = _command(commands, "doctor", "check a plugin, then load it in a sandbox", examples, _EXIT_CODES)
    _checker_options(parser, "PATH-or-ID", "as for check, or the id of an installed plugin", "error")
    group = parser.add_argument_group("the run")
    group.add_argument("--ci", action="store_true", help="no colour; also fail on what Hermes's doctor calls an error")
    group.add_argument("--trust", action="store_true", help="load the plugin even where no sandbox holds")
    group.add_argument("--official", action="store_true", help="add the findings of `hermes plugins doctor`")
    group = group.add_mutually_exclusive_group()
    group.add_argument("--call", nargs=2, metavar=("TOOL", "JSON"), help="call a tool with these arguments")
    group.add_argument("--fire", metavar="HOOK", help="send a hook a realistic payload")


def _checker_options(parser: argparse.ArgumentParser, path: str, path_help: str, fails_on: str) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar=path, help=f"{path_help} (default: .)")
    add("--format", choices=("text", "json", "github", "sarif"), default="text", help="default: text")
    add("--fail-on", choices=("error", "warning"), help=f"the mildest severity that fails (default: {fails_on})")
    add("--error", action="append", default=[], metavar="RULE", help="make a rule's findings errors; repeatable")
    add("--ignore", action="append", default=[], metavar="RULE", help="drop a rule's findings; repeatable")
    add("--hermes-version", metavar="X", help="the Hermes to judge against (default: the installed one)")
    _hermes_option(parser)


def _hermes_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hermes", metavar="PATH", help="Hermes's command, interpreter or folder (default: search)")


def _status(commands: Any) -> None:
    examples = {"status": "every plugin that Hermes would discover", "status my-plugin": "why it is not active"}
    footer = "exit codes with NAME: 0 active, 1 not active, 2 not found"
    parser = _command(commands, "status", "say which plugins Hermes would load, and why not", examples, footer)
    parser.add_argument("name", nargs="?", metavar="NAME", help="a plugin's name, key or folder name")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")
    _hermes_option(parser)


def _new(commands: Any) -> None:
    examples = {"new word-count": "a plugin with one tool", "new plugins/notes --kind memory": "a memory provider"}
    parser = _command(commands, "new", "write a small working plugin with a test", examples)
    parser.add_argument("name", metavar="NAME", help="the folder to make, whose name is the plugin's")
    parser.add_argument("--kind", choices=KINDS, default="tools", help="default: tools")


def _explain(commands: Any) -> None:
    examples = {"explain": "list the rules", "explain unregistered-tool": "one rule, with examples"}
    parser = _command(commands, "explain", "say what a rule finds and why it matters", examples)
    parser.add_argument("rule", nargs="?", metavar="RULE", help="the name in a finding's brackets")


def _serve(commands: Any) -> None:
    parser = _command(commands, "serve", "run the language server on stdio", {"serve": "what an editor starts"})
    parser.add_argument("--stdio", action="store_true", help="accepted for clients that pass it")
