"""Other spellings of the faults in providers and adapters, and correct ones that look like them."""

import json
import subprocess
from textwrap import dedent, indent

import pytest

from hermes_plugin_lsp.analysis.contract import Contract, Version
from hermes_plugin_lsp.analysis.contract.calls import method_calls
from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.rules import providers
from hermes_plugin_lsp.analysis.rules.samples import memory_provider
from support.hermes import real_hermes
from support.plugins import applied, assert_fixes_sound, report, written

OURS = {rule.name for rule in providers.RULES}
CONTRACT = Contract.builtin()
ADAPTER = """\
from gateway.platforms.base import BasePlatformAdapter, SendResult


class Pigeon(BasePlatformAdapter):
    async def connect(self, *, is_reconnect=False):
        return True

    async def disconnect(self):
        pass

    async def send(self, chat_id, content, reply_to=None, metadata=None):
        return SendResult(True)

    async def get_chat_info(self, chat_id):
        return {}
"""
REGISTER = """
def register(ctx):
    ctx.register_platform("pigeon", "Pigeon", lambda config: Pigeon(config), lambda: True)
"""
OLD_ADAPTER = ADAPTER.replace(", *, is_reconnect=False", "")
NO_SESSION = "\ndef sync_turn(self, user, assistant):\n    pass\n"


def adapter(members):
    return f"{ADAPTER}\n{indent(dedent(members), '    ')}\n{REGISTER}"


def found(text, hermes="0.20.2"):
    with written(text, hermes=hermes) as (root, _):
        findings = [each for each in report(root, hermes=hermes).findings if each.rule in OURS]
        assert_fixes_sound(root, OURS, hermes=hermes)
        return findings


def fault(text, hermes="0.20.2"):
    (finding,) = found(text, hermes)
    return finding.rule, finding.severity, finding.span.text


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (memory_provider("def prefetch(self, query): return ''"), "'session_id'"),
        (memory_provider("def initialize(self, session_id): pass"), "'hermes_home'"),
        (memory_provider("def initialize(self, sid, **kwargs): pass"), "'sid'"),
        (memory_provider(NO_SESSION).replace("Notes(MemoryProvider)", "Notes"), "'session_id'"),
        (
            "import os\ndef register(ctx):\n    ctx.register_memory_provider(os.make())\n--- late.py\n"
            + memory_provider(NO_SESSION),
            "'session_id'",
        ),
        (memory_provider("def on_session_end(self): pass"), "too few"),
        (memory_provider("async def sync_turn(self, a, b, **kwargs): pass"), "does not await"),
        (memory_provider("def name(self): return 'notes'"), "property"),
        (memory_provider("is_available = True"), "is a value"),
        (memory_provider("@property\ndef is_available(self): return True"), "is a value"),
        (memory_provider("@staticmethod\ndef prefetch(query): return ''"), "'session_id'"),
        (adapter("async def send(self, chat_id, text, reply_to=None, metadata=None): return text"), "'content'"),
        (adapter("async def send(self, chat_id, content, reply_to, metadata): pass"), "at times"),
        (adapter("async def send_typing(self, chat_id): pass"), "'metadata'"),
        (adapter("async def edit_message(self, chat_id, message_id, content): pass"), "'finalize'"),
        (adapter("def connect(self, **kwargs):\n    return True"), "not async"),
        (adapter("async def connect(self, **kwargs):\n    self.ready = True"), "returns None"),
        (adapter("async def connect(self, **kwargs):\n    if not self.key:\n        return False\n    x = 1"), "None"),
        (memory_provider("def prefetch(self, query, **kwargs): return [query]"), "returns a list"),
        (memory_provider("def system_prompt_block(self): return {'role': 'system'}"), "returns a dict"),
        (memory_provider("def hits(self): return [1]\ndef prefetch(self, q, **k): return self.hits()"), "a list"),
        (memory_provider("def get_tool_schemas(self): pass"), "needs a list"),
        (adapter("async def send(self, chat_id, content, **kwargs): return True"), "SendResult"),
    ],
)
def test_an_override_that_cannot_take_the_call(text, words):
    (finding,) = found(text)
    assert finding.rule == "incompatible-override"
    assert finding.severity != "info"
    assert words in finding.message


@pytest.mark.parametrize(
    "text",
    [
        OLD_ADAPTER.replace("BasePlatformAdapter,", "BasePlatformAdapter as Base,").replace(
            "(BasePlatformAdapter", "(Base"
        )
        + REGISTER,
        OLD_ADAPTER.replace(
            "from gateway.platforms.base import BasePlatformAdapter,", "from gateway.platforms import base,"
        ).replace("(BasePlatformAdapter", "(base.BasePlatformAdapter")
        + REGISTER,
        f"from .adapter import Pigeon\n{REGISTER}--- adapter.py\n{OLD_ADAPTER}",
        f"def Pigeon(config):\n    from .lib import adapter\n    return adapter.Pigeon(config)\n{REGISTER}"
        f"--- lib/adapter.py\n{OLD_ADAPTER}",
        f"def make(config):\n{indent(OLD_ADAPTER, '    ')}\n    return Pigeon(config)\n"
        + REGISTER.replace("Pigeon(", "make("),
        f"def register(ctx):\n{indent(OLD_ADAPTER, '    ')}\n{REGISTER.splitlines()[-1]}\n",
        OLD_ADAPTER.replace("class Pigeon", "class Bird") + "class Pigeon(Bird):\n    pass\n" + REGISTER,
        OLD_ADAPTER.replace("Pigeon(BasePlatformAdapter)", "Wings")
        + "class Pigeon(Wings, BasePlatformAdapter):\n    pass\n"
        + REGISTER,
        "try:\n    from gateway.platforms.base import BasePlatformAdapter\nexcept ImportError:\n"
        "    class BasePlatformAdapter:\n        def disconnect(self, why): ...\n"
        + OLD_ADAPTER.partition("\n")[2]
        + REGISTER,
    ],
    ids=["alias", "module", "sibling", "lazy", "in-factory", "in-register", "inherited", "mixin", "stand-in"],
)
def test_an_adapter_is_found_wherever_it_is_written(text):
    assert fault(text) == ("incompatible-override", "error", "connect")


@pytest.mark.parametrize(
    "text",
    [
        memory_provider("def sync_turn(self, user, assistant, session_id=''): pass"),
        memory_provider("def sync_turn(self, user, assistant, *, session_id, messages): pass"),
        memory_provider("def sync_turn(self, *args, **kwargs): pass"),
        memory_provider("def on_memory_write(self, action, target, content): pass"),
        memory_provider("def on_memory_write(self, action, target, content, extra): pass"),
        memory_provider("def handle_tool_call(self, name, arguments): return ''"),
        memory_provider("def connect(self): pass"),
        memory_provider("def prefetch(self, query, **kwargs): return []"),
        memory_provider() + "--- compat.py\nimport sys\nif sys.version_info < (3, 9):\n    sys.exit('Too old')\n",
        adapter("async def connect(self, **kwargs):\n    if not self.key:\n        return\n    return self.open()"),
        memory_provider("@property\nde\ndef name(self): return 'notes'"),
        memory_provider().replace("name = ", "label = name = "),
        memory_provider().replace("def is_available(self):", "def is_available(self"),
        memory_provider().replace("    def initialize", "x\n    def initialize"),
        "import tenacity\n" + memory_provider("@tenacity.retry\ndef sync_turn(self, a, b): pass"),
        memory_provider() + "class Store:" + indent(NO_SESSION, "    "),
        adapter("def send_typing(self, chat_id, metadata=None):\n    return self._typing(chat_id)"),
        OLD_ADAPTER.replace("class Pigeon", "class Bird")
        + "class Pigeon(Bird):\n    async def connect(self, **kwargs): pass\n"
        + REGISTER,
        "class BasePlatformAdapter: pass\n" + OLD_ADAPTER.partition("\n")[2] + REGISTER,
        ADAPTER + "class Half(BasePlatformAdapter):\n    pass\n" + REGISTER,
        "from birds import Wings\n" + ADAPTER + "class Pigeon(Wings, BasePlatformAdapter):\n    pass\n" + REGISTER,
        memory_provider().replace("Notes(MemoryProvider)", "Notes"),
        """
        from agent.web_search_provider import WebSearchProvider
        class Almanac(WebSearchProvider):
            name = "almanac"
            def is_available(self): return True
            async def extract(self, urls, **kwargs): return []
        def register(ctx):
            ctx.register_web_search_provider(Almanac())
        """,
    ],
)
def test_a_correct_provider_is_left_alone(text):
    assert found(text) == []


def test_a_keyword_is_demanded_only_from_the_release_that_passes_it():
    assert found(OLD_ADAPTER + REGISTER, "0.17.0") == []
    assert fault(OLD_ADAPTER + REGISTER, None)[1] == "error"


def test_kwargs_is_not_safe_where_it_would_swallow_a_misnamed_argument():
    (plain,) = found(memory_provider(NO_SESSION))
    (misnamed,) = found(memory_provider("def sync_turn(self, user, assistant, session=None): pass"))
    assert [fix.safe for fix in (*plain.fixes, *misnamed.fixes)] == [True, False]


@pytest.mark.parametrize("member", [name for name, member in CONTRACT.members.items() if member.takes])
def test_every_base_class_has_its_abstract_members_written(member):
    module, _, base = CONTRACT.members[member].takes.rpartition(".")
    code = f"from {module} import {base}\nclass Mine({base}):\n    pass\ndef register(ctx):\n    ctx.{member}(Mine())\n"
    with written(code, hermes="0.23.5") as (root, _):
        (finding,) = report(root, hermes="0.23.5").findings
        assert finding.rule == "missing-abstract-member"
        assert report(root, applied(finding.fixes[0], Files()), hermes="0.23.5").findings == []


def test_a_name_set_in_the_constructor_does_not_count():
    text = memory_provider().replace('    name = "notes"', '    def __init__(self):\n        self.name = "notes"')
    assert fault(text) == ("missing-abstract-member", "error", "Notes")


def test_an_adapter_made_by_a_factory_needs_its_abstract_members():
    text = ADAPTER.replace("get_chat_info", "chat_info") + REGISTER
    assert fault(text) == ("missing-abstract-member", "error", "Pigeon")


@pytest.mark.parametrize("given", ["Voice()", "Voice", "make", "{'name': 'voice'}", "Search()"])
def test_a_registrar_wants_an_instance_of_its_own_base_class(given):
    text = f"""
        from agent.web_search_provider import WebSearchProvider
        class Voice:
            name = "voice"
        class Search(WebSearchProvider):
            name = "search"
            def is_available(self): return True
        def make():
            return Voice()
        def register(ctx):
            ctx.register_tts_provider({given})
        """
    assert fault(text) == ("not-a-provider", "error", given)


def test_a_marker_past_the_window_is_missing():
    assert fault(f'"""{"Words. " * 1200}"""\n{memory_provider()}')[0] == "missing-provider-marker"
    assert found(f'"""{"Words. " * 1100}"""\n{memory_provider()}') == []


def test_the_marker_goes_below_a_coding_line():
    head = "#!/usr/bin/env python\n# coding: utf-8\n"
    (finding,) = found(f"{head}from .provider import register\n--- provider.py\n{memory_provider()}")
    assert finding.fixes[0].edits[0].span.start == len(head)


@pytest.mark.parametrize(
    ("script", "severity"),
    [
        ("raise SystemExit(1)", "error"),
        ("from setuptools import setup\nsetup(\n    name='notes',\n\n    version='1',\n)", "error"),
        ("import argparse\nargs = argparse.ArgumentParser().parse_args()\nprint(args)", "error"),
        ("import sys\ndef check():\n    sys.exit(0)\ncheck()", "error"),
        ("from sys import exit as leave\nleave(1)", "error"),
        ("import sys\ntry:\n    import rich\nexcept ImportError:\n    sys.exit('no rich')", "warning"),
        ("import click\n@click.command()\ndef cli():\n    pass\ncli()", "warning"),
        ("import sys\ndef run():\n    if sys.argv:\n        sys.exit(1)\nrun()", "warning"),
        ("import sys\nif __name__ != '__main__':\n    raise ImportError\nsys.exit(0)", None),
        ("def main():\n    print('hi')\nmain()", "warning"),
        ("import sys\nif __name__ == '__main__':\n    sys.exit(0)", None),
        ("import sys\nif __name__ == '__main__': sys.exit(0)", None),
        ("import sys\ndef main():\n    sys.exit(0)\nstop = lambda: sys.exit(1)", None),
        ("import sys\ntry:\n    sys.exit(0)\nexcept SystemExit:\n    pass", None),
        ("def setup():\n    pass\nsetup()\nNOTE = 'sys.exit(1)'", None),
    ],
)
def test_scripts_beside_a_memory_provider(script, severity):
    findings = found(f"{memory_provider()}--- tool.py\n{script}\n")
    assert [(each.rule, each.severity) for each in findings] == [("script-runs-on-load", severity)] * bool(severity)


def test_a_module_that_the_provider_imports_may_set_itself_up():
    assert found(f"from . import tool\n{memory_provider()}--- tool.py\ndef main(): pass\nmain()\n") == []


def test_only_the_provider_loaders_run_scripts_and_only_at_the_top():
    assert found("def register(ctx): pass\n--- tool.py\nraise SystemExit\n") == []
    assert found(f"{memory_provider()}--- scripts/tool.py\nraise SystemExit\n") == []


def test_an_exclusive_context_engine_follows_the_target():
    engine = "import lib\ndef register(ctx):\n    ctx.register_context_engine(lib.make())\n"
    text = f"{engine}--- plugin.yaml\nname: example\nkind: exclusive\n"
    assert fault(text) == ("exclusive-without-loader", "warning", "exclusive")
    assert found(f"{text}requires_hermes: '>=0.23.4'\n") == []


BIND = """
import importlib, inspect, json, sys
for dotted, name, positional, keywords, awaited in json.load(sys.stdin):
    module, _, base = dotted.rpartition(".")
    method = getattr(getattr(importlib.import_module(module), base), name)
    inspect.signature(method).bind(*range(positional + 1), **dict.fromkeys(keywords))
    assert awaited in (None, inspect.iscoroutinefunction(method)), name
"""


def test_every_listed_call_fits_the_base_class_of_real_hermes(tmp_path):
    version, calls = Version(0, 19, 0), []
    for dotted in CONTRACT.part("calls")["methods"]:
        if dotted in CONTRACT.base_classes and not CONTRACT.base_classes[dotted].availability.present(version):
            continue
        for name, listed in method_calls(CONTRACT, dotted).items():
            for shape, awaited, _ in (call for call in listed if call.shape.availability.present(version)):
                passed = [each for each in shape.parameters if each.required and each.availability.present(version)]
                keywords = [each.name for each in passed if each.passing.name == "KEYWORD_ONLY"]
                calls.append((dotted, name, len(passed) - len(keywords), keywords, awaited))
    environment = {"HOME": str(tmp_path), "HERMES_HOME": str(tmp_path)}
    command = [real_hermes().python, "-I", "-c", BIND]
    done = subprocess.run(command, input=json.dumps(calls), env=environment, capture_output=True, text=True)
    assert len(calls) > 100
    assert (done.returncode, done.stderr) == (0, "")


OLD_CONNECT = "    async def connect(self):\n        return True\n"
WEBHOOK = f"from gateway.platforms.webhook import WebhookAdapter\nclass Pigeon(WebhookAdapter):\n{OLD_CONNECT}"
HOMING = f"from .base import Pigeon\nclass Homing(Pigeon):\n{OLD_CONNECT}"
LAZY = """
def make(config):
    from .pigeon import Homing
    return Homing(config)

def register(ctx):
    ctx.register_platform("pigeon", "Pigeon", make, lambda: True)
"""
ENGINE = """
from agent.context_compressor import ContextCompressor

class Brief(ContextCompressor):
    def compress(self):
        return []

def register(ctx):
    ctx.register_context_engine(Brief("model"))
"""


@pytest.mark.parametrize(
    ("text", "method"),
    [
        (
            WEBHOOK + REGISTER,
            "connect",
        ),
        (
            f"{LAZY}--- base.py\n{ADAPTER}--- pigeon.py\n{HOMING}",
            "connect",
        ),
        (ENGINE, "compress"),
    ],
    ids=["Hermes's adapter", "own base imported late", "Hermes's engine"],
)
def test_override_in_a_class_that_inherits_through_another(text, method):
    assert fault(text) == ("incompatible-override", "error", method)


def test_adapter_of_another_library_is_not_hermess():
    assert not found(
        f"from requests.adapters import HTTPAdapter\nclass Retry(HTTPAdapter):\n{OLD_CONNECT}{ADAPTER}{REGISTER}"
    )


@pytest.mark.parametrize(
    ("script", "severities"),
    [
        ("import sys as system\nsystem.exit(1)", ["error"]),
        ("from setuptools import setup as build\nbuild(name='x')", ["error"]),
        ("import subprocess\nsubprocess.run(['make'])", ["warning"]),
        ("def migrate():\n    print('moved')\nmigrate()", ["warning"]),
        ("import typer\napp = typer.Typer()\napp()", ["warning"]),
        ("import fire\nfire.Fire(dict)", ["warning"]),
        ("SEEN = {}\ndef fill():\n    SEEN['a'] = 1\nfill()", []),
        ("import sys\nIS_MAIN = __name__ == '__main__'\nif IS_MAIN:\n    sys.exit(0)", []),
        ("from .elsewhere import screen\nscreen.exit()", []),
    ],
)
def test_more_kinds_of_script(script, severities):
    assert [each.severity for each in found(f"{memory_provider()}--- once.py\n{script}\n")] == severities


@pytest.mark.parametrize(
    ("code", "hermes", "keywords"),
    [
        ("profile = ProviderProfile(name='a', api_key='k')", "0.20.2", ["api_key"]),
        ("class Acme(ProviderProfile): ...\nprofile = Acme(name='a', url='u')", "0.20.2", ["url"]),
        (
            "profile = ProviderProfile(name='a', supports_prompt_cache_key=True)",
            "0.19.0",
            ["supports_prompt_cache_key"],
        ),
        ("profile = ProviderProfile(name='a', supports_prompt_cache_key=True)", "0.20.2", []),
        (
            "@dataclass\nclass Acme(ProviderProfile):\n    url: str = ''\nprofile = Acme(name='a', url='u')",
            "0.20.2",
            [],
        ),
        ("class Acme(ProviderProfile):\n    def __init__(self, url): ...\nprofile = Acme(url='u')", "0.20.2", []),
        ("profile = ProviderProfile(base_url='u')", "0.20.2", ["ProviderProfile"]),
        ("class Acme(ProviderProfile):\n    name = 'a'\nprofile = Acme()", "0.20.2", ["Acme"]),
        ("profile = ProviderProfile('a')", "0.20.2", []),
        ("profile = ProviderProfile(**{'name': 'a'})", "0.20.2", []),
        ("try:\n    profile = ProviderProfile(name='a', new=1)\nexcept TypeError:\n    profile = None", "0.20.2", []),
    ],
)
def test_profile_fields(code, hermes, keywords):
    head = "from dataclasses import dataclass\nfrom providers import ProviderProfile, register_provider\n"
    assert [each.span.text for each in found(f"{head}{code}\nregister_provider(profile)\n", hermes)] == keywords


@pytest.mark.parametrize(
    ("made", "reason"),
    [
        ("Notes('a', ctx)", "too few positional"),
        ("Notes('a', size=1)", "does not accept 'size'"),
        ("Notes(folder='a')", None),
        ("Notes(*ctx.folders)", None),
        ("__import__('functools').partial(Notes, 'a')()", None),
    ],
)
def test_constructor_arguments(made, reason):
    findings = found(memory_provider("def __init__(self, folder): ...", registered=made))
    assert [reason in each.message for each in findings] == ([True] if reason else [])


@pytest.mark.parametrize(
    ("code", "exits"),
    [
        ("import sys\nsys.exit(0)", ["sys.exit(0)"]),
        ("from . import tool\n--- tool.py\nraise SystemExit(1)", ["raise SystemExit(1)"]),
        ("import sys\nif sys.argv[1:]:\n    sys.exit(0)", []),
        ("def exit(): ...\nexit()", []),
        ("try:\n    from . import tool\nexcept SystemExit: ...\n--- tool.py\nraise SystemExit(1)", []),
        ("--- tool.py\nraise SystemExit(1)", []),
    ],
)
def test_an_ordinary_plugin_that_exits(code, exits):
    assert [each.span.text for each in found(f"def register(ctx): ...\n{code}\n")] == exits


@pytest.mark.parametrize(("more", "rules"), [("", ["wrong-constructor-arguments"]), (", 'pigeon'", [])])
def test_an_adapter_tells_its_base_class_the_platform(more, rules):
    text = adapter(f"def __init__(self, config):\n    super().__init__(config{more})")
    assert [each.rule for each in found(text)] == rules


def test_a_memory_provider_that_offers_tools_must_answer_them():
    offers = "def get_tool_schemas(self): return [{'name': 'note', 'description': 'Note.'}]\n"
    assert fault(memory_provider(offers))[0] == "missing-abstract-member"
    assert found(memory_provider(f"{offers}def handle_tool_call(self, name, args): return ''")) == []
