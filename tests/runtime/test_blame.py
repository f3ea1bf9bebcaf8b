"""A failure that the isolation caused is inconclusive, and any other is the plugin's."""

import socket
import textwrap

import pytest

from support.hermes import analyse, examine
from support.plugins import write

HEAD = "import json, os, shutil, socket, subprocess, sys\nfrom pathlib import Path\n"


def outcome(host, code, files=None, *, version="0.19.0"):
    """The status, and the message of the run's one finding."""
    text = f"{HEAD}\ndef register(ctx):\n{textwrap.indent(code, '    ')}\n"
    write(host.root, {"__init__.py": text, **(files or {})}, hermes=version)
    verdict = examine(host.doctor, analyse(host.root, host.hermes, version=version))
    [finding] = [finding for finding in verdict.report.findings if finding.source == "runtime"]
    assert (finding.severity == "error") == (verdict.status == "failed")
    return verdict.status, finding.message


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("os.environ['TOKEN']", "TOKEN is not set"),
        ("values = dict(os.environ)\nvalues['token']", "is not set"),
        ("int(os.getenv('PORT'))", "PORT is not set"),
        ("url = os.getenv('URL')\nbase = url\nbase.strip()", "URL is not set"),
        ("key = os.getenv('KEY', '').strip()\nif not key:\n    raise RuntimeError('not configured')", "KEY is not set"),
        ("if 'KEY' in os.environ:\n    pass\nelse:\n    sys.exit(1)", "KEY is not set"),
        ("def key():\n    return os.getenv('KEY')\nassert key()", "KEY is not set"),
        ("def key():\n    if k := os.getenv('KEY'):\n        return k\n    raise ValueError\nkey()", "KEY is not set"),
        ("(Path.home() / '.weather').read_text()", "~/.weather does not exist"),
        ("file = Path.home() / 'a'\nif not file.exists():\n    raise RuntimeError('run setup')", "~/a does not exist"),
        ("if not shutil.which('no-such-tool-1') and not (Path.home() / 't').exists():\n    sys.exit()", "~/t"),
        ("subprocess.run([sys.executable, '-c', 'exit(1)'], check=True)", "it starts"),
        ("subprocess.run(['no-such-tool-1'])", "it starts no-such-tool-1"),
        ("if not ctx.get_config('city'):\n    raise ValueError('no city')", "the setting city"),
        ("ctx.llm.complete([])", "has no `ctx.llm.complete`"),
        ("from agent.model_metadata import x", "lacks that part of agent.model_metadata"),
        ("from hermes_constants import is_wsl", "lacks that part of hermes_constants"),
        ("try:\n    import httpx_1\nexcept ImportError:\n    raise RuntimeError('install it')", "no library httpx_1"),
        ("if not shutil.which('no-such-tool-1'):\n    raise RuntimeError('install it')", "it starts no-such-tool-1"),
        ("input('Your city? ')", "no terminal"),
        ("import sqlite3\nsqlite3.connect(Path.home() / 'a.db').execute('select * from t')", "databases"),
        ("import configparser\nc = configparser.ConfigParser()\nc.read(Path.home() / 'a')\nc['main']", "~/a"),
        ("def host(url):\n    text = url\n    return text.strip()\nhost(os.getenv('URL'))", "URL is not set"),
        ("def key():\n    if k := os.getenv('KEY'):\n        return k\n    return {}['key']\nkey()", "KEY is not set"),
        ("try:\n    import httpx_1\nexcept ImportError:\n    import httpx_2", "no library httpx_1"),
        ("print('朝', 1, os.getenv('URL', '').split(':')[1])", "URL is not set"),
        ("print(\n    os.getenv('URL', '')\n    .index(':'))", "URL is not set"),
        ("key = os.getenv('KEY') or {}['key']", "KEY is not set"),
        ("ports = [int(each) for each in os.getenv('PORTS', '').split(',')]", "PORTS is not set"),
        ("os.environ['COPY'] = os.getenv('KEY')", "KEY is not set"),
        ("host, port = os.getenv('URL', '').split(':')", "URL is not set"),
        ("if os.getenv('KEY', 'changeme') == 'changeme':\n    raise ValueError('no key')", "KEY is not set"),
        ("key = os.getenv('KEY')\nif not key: raise ValueError('not configured')", "KEY is not set"),
        ("import hermes_plugins.other", "another plugin"),
        ("sys.path.append(str(Path.home() / 'lib'))\nimport shared_1", "sought in ~/lib"),
    ],
)
def test_what_the_run_lacks_makes_it_inconclusive(stand_in, code, cause):
    status, message = outcome(stand_in, code, version="0.20.2")
    assert status == "inconclusive"
    assert cause in message


@pytest.mark.parametrize(
    "code",
    [
        "debug = os.getenv('DEBUG')\nraise RuntimeError('boom')",
        "debug = os.getenv('DEBUG')\nif os.getenv('OFF'):\n    return\nraise RuntimeError('boom')",
        "debug = os.getenv('DEBUG')\nint('x')",
        "debug = os.getenv('DEBUG')\nprint(debug, undefined)",
        "debug = os.getenv('DEBUG')\njson.lods(debug)",
        "int(os.getenv('PORT', 'eighty'))",
        "m = [[os.getenv('DEBUG') or 1]]\n" + "m[0][0] * " * 45 + "1\nint('x')",
        "key = os.getenv('KEY')\ndict(key=key or '', check=lambda: key, schema=json.loads('{'))",
        "import argparse\nargparse.ArgumentParser().parse_args(['--unknown'])",
        "options = dict(name='朝', key=os.getenv('KEY'), timeout=int('ten'))",
        "key = os.getenv('KEY')\noptions = {\n    'key': key,\n    'rate': 1 / 0,\n}",
        "def connect(key):\n    return key, {}['timeout']\nconnect(os.getenv('KEY'))",
        "def setup():\n    os.getenv('DEBUG')\n    {}['key']\nsetup()",
        "Path(__file__).with_name('schema.json').read_text()",
        "open('schema.json')",
        "from json import nothing",
        "try:\n    (Path.home() / 'a').read_text()\nexcept OSError:\n    loger.info('first run')",
        "raise ImportError('needs weather.something')",
        "if not os.getenv('DEBUG'):\n    int('x')",
        "def setup():\n    if os.getenv('OFF'):\n        return\n    {}['key']\nsetup()",
        "def connect(key):\n    return {}['timeout']\nconnect(os.getenv('KEY'))",
        "def again(key):\n    again(key)\nagain(os.getenv('KEY'))",
    ],
)
def test_a_fault_of_its_own_stays_the_plugins(stand_in, code):
    assert outcome(stand_in, code)[0] == "failed"


def test_a_refused_connection_write_or_read_is_named(host, tmp_path):
    (file := tmp_path / "notes").write_text("x")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        for code, cause in {
            f"import urllib.request\nurllib.request.urlopen({url!r})": "refused a connection to 127.0.0.1",
            f"open({str(file)!r}, 'w')": f"refused a write to {file}",
            f"open({str(file)!r})": str(file),
        }.items():
            status, message = outcome(host, code)
            assert status == "inconclusive"
            assert cause in message.partition("because")[2]


def test_waiting_for_the_network_is_no_hang(impatient):
    code = "import time\nwhile True:\n    try:\n        socket.socket()\n    except OSError:\n        time.sleep(1)"
    write(impatient.root, f"{HEAD}\ndef register(ctx):\n{textwrap.indent(code, '    ')}\n")
    assert examine(impatient.doctor, analyse(impatient.root)).status == "inconclusive"


def test_a_missing_library_is_the_plugins_fault_only_if_undeclared(hermes):
    assert outcome(hermes, "import weatherlib_1")[0] == "failed"
    assert (
        outcome(hermes, "import weatherlib_1", {"requirements.txt": "httpx\npywin32; os_name == 'nt'\n"})[0] == "failed"
    )
    status, message = outcome(hermes, "import weatherlib_1", {"requirements.txt": "httpx\nWeather-Lib>=1\n"})
    assert (status, "not installed (weather_lib)" in message) == ("inconclusive", True)


def test_a_host_older_than_the_target_proves_nothing(hermes):
    status, message = outcome(hermes, "ctx.get_config('city')", version="0.20.2")
    assert (status, "older than the target" in message) == ("inconclusive", True)


def test_what_was_left_out_of_the_copy_is_not_called_missing(stand_in, tmp_path):
    (tmp_path / "shared.py").write_text("")
    stand_in.root.mkdir()
    (stand_in.root / "shared.py").symlink_to(tmp_path / "shared.py")
    assert outcome(stand_in, "from .shared import __name__")[0] == "inconclusive"
    assert outcome(stand_in, "open(Path(__file__).with_name('.env'))", {".env": "A=1\n"})[0] == "inconclusive"


def test_a_swallowed_import_of_a_missing_library_is_the_cause_of_a_missing_register(stand_in):
    write(
        stand_in.root,
        """
        try:
            from .adapter import register
        except ImportError:
            pass
        --- adapter.py
        import aiohttp_1
        def register(ctx): pass
        """,
    )
    assert examine(stand_in.doctor, analyse(stand_in.root)).status == "inconclusive"


def test_the_plugins_own_project_is_a_dependency(hermes):
    files = {"pyproject.toml": "[project]\nname = 'weather'\n", "src/weather_1/__init__.py": "\n"}
    assert outcome(hermes, "__import__('weather_1')", files)[0] == "inconclusive"


def test_the_record_of_its_own_project_is_not_in_the_run(hermes):
    code = "import importlib.metadata\nimportlib.metadata.version('weather-1')"
    assert outcome(hermes, code, {"pyproject.toml": "[project]\nname = 'weather-1'\n"})[0] == "inconclusive"
