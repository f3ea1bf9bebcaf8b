import pytest

from hermes_plugin_lsp.analysis.discovery import find_plugins, plugin_root
from hermes_plugin_lsp.analysis.files import Files
from hermes_plugin_lsp.analysis.plugin import Loader, Plugin
from support.plugins import report
from support.walkthrough import write_plugin

REGISTER = "def register(ctx):\n    pass\n"
PROJECT = '[project]\nname = "x"\n\n[project.entry-points."hermes_agent.plugins"]\n'
HELM = {"plugin.yaml": 'name: diff\nversion: "1"\ncommand: $HELM_PLUGIN_DIR/diff.py\n', "diff.py": "print(1)\n"}


def plugin(folder, manifest="name: x\n", code=REGISTER):
    return write_plugin(folder, {"plugin.yaml": manifest, "__init__.py": code})


def found(top, *paths):
    return [one.root.relative_to(top).as_posix() for one in find_plugins(paths or [top], Files())]


def test_tree_gives_flat_and_nested_plugins_once_and_in_order(tmp_path):
    for name in ("b", "a", "category/c", "a/inner"):
        plugin(tmp_path / name)
    assert found(tmp_path) == ["a", "b", "category/c"]
    assert found(tmp_path, tmp_path / "b/__init__.py", tmp_path / "b", tmp_path / "a/inner") == ["b", "a/inner"]


def test_plugins_below_a_plugin_are_found_but_not_its_copy_or_its_fixtures(tmp_path):
    plugin(tmp_path, "name: top\n")
    plugin(tmp_path / "src/top", "name: top\n")
    for name in ("extra", "plugins/memory/notes", "tests/broken", "build/old", "node_modules/x"):
        plugin(tmp_path / name)
    write_plugin(tmp_path, {".gitignore": "build/\n"})
    assert found(tmp_path) == [".", "extra", "plugins/memory/notes"]


def test_search_skips_what_git_ignores_and_environments(tmp_path):
    for name in ("build/x", "env/lib/x", "node_modules/x", "sub/old", "sub/kept", "sub/private", "local"):
        plugin(tmp_path / name)
    ignores = {
        ".gitignore": "build/\nold\nkept\n\\\n",
        "sub/.gitignore": "!kept\n/private\n",
        ".git/info/exclude": "local",
    }
    write_plugin(tmp_path, {**ignores, "env/pyvenv.cfg": ""})
    assert found(tmp_path) == found(tmp_path, tmp_path / "sub") == ["sub/kept"]
    assert found(tmp_path, tmp_path / "build") == ["build/x"]


def test_linked_plugins_are_found_and_loops_end(tmp_path):
    plugin(tmp_path / "elsewhere/real")
    plugin(tmp_path / "top/own")
    (tmp_path / "top/linked").symlink_to(tmp_path / "elsewhere/real")
    (tmp_path / "top/again").symlink_to(tmp_path / "top")
    (tmp_path / "top/self").symlink_to(tmp_path / "top/self")
    assert found(tmp_path / "top") == ["linked", "own"]


def test_other_products_are_not_ours(tmp_path):
    write_plugin(tmp_path / "helm", HELM)
    write_plugin(tmp_path / "docs", {"plugin.yaml": "name: theme\n"})
    write_plugin(tmp_path / "bot", {"plugin.yaml": "name: greeter\nsettings_sections: []\n", "__init__.py": "X = 1\n"})
    write_plugin(tmp_path / "django", {"__init__.py": "def register(site):\n    pass\n"})
    assert found(tmp_path) == found(tmp_path, tmp_path / "helm") == []
    for path in ("helm/diff.py", "helm/plugin.yaml", "docs/plugin.yaml", "django/__init__.py"):
        assert plugin_root(tmp_path / path, Files()) is None


def test_named_folder_needs_no_manifest(tmp_path):
    write_plugin(tmp_path / "bare", {"__init__.py": REGISTER})
    assert found(tmp_path) == []
    assert found(tmp_path, tmp_path / "bare") == found(tmp_path, tmp_path / "bare/__init__.py") == ["bare"]


def test_portable_package_has_no_finding(tmp_path):
    schema = '{"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "x"}'
    write_plugin(tmp_path / "x", {"plugin.json": schema, "__init__.py": "not python at all"})
    assert found(tmp_path) == ["x"]
    assert report(tmp_path / "x").findings == []


def test_editor_finds_the_nearest_plugin_even_before_its_manifest_is_saved(tmp_path):
    write_plugin(tmp_path, {"a/__init__.py": REGISTER, "a/deep/er/x.py": "", "a/.venv/pyvenv.cfg": ""})
    files = Files()
    files.open(tmp_path / "a/plugin.yaml", "name: [")
    assert plugin_root(tmp_path / "a/deep/er/x.py", files) == tmp_path / "a"
    assert plugin_root(tmp_path / "a/.venv/lib/x.py", files) is None


@pytest.mark.parametrize(
    "project",
    [
        {"pyproject.toml": PROJECT + '# tally = "old"\ntally = "pkg.main"\n'},
        {"pyproject.toml": '[tool.poetry.plugins."hermes_agent.plugins"]\ntally = "pkg.main"\n'},
        {"setup.cfg": "[options.entry_points]\nhermes_agent.plugins =\n    tally = pkg.main\n"},
        {"setup.py": 'POINTS = {"hermes_agent.plugins": ["tally = pkg.main"]}\nsetup(entry_points=POINTS)\n'},
        {"setup.py": 'setup(name=NAME, entry_points={"hermes_agent.plugins": ["tally = pkg.main"]})\n'},
    ],
)
def test_pip_plugin_needs_no_manifest(tmp_path, project):
    write_plugin(tmp_path / "p", {**project, "src/pkg/__init__.py": "", "src/pkg/main.py": REGISTER})
    [one] = find_plugins([tmp_path], Files())
    assert (one.root, one.name, one.loader) == (tmp_path / "p", "tally", Loader.ENTRY_POINT)
    assert one.entry.path == tmp_path / "p/src/pkg/main.py"
    assert one.entry_point.span.text == "pkg.main"
    assert plugin_root(one.entry.path, Files()) == one.root
    assert report(one.root).findings == []


def test_project_with_several_plugins(tmp_path):
    write_plugin(tmp_path, {"pyproject.toml": PROJECT + 'a = "a"\nb = "b"\n', "src/a/__init__.py": REGISTER})
    plugin(tmp_path / "src/b")
    plugins = find_plugins([tmp_path], Files())
    assert [(one.root.name, [point.name for point in one.entry_points]) for one in plugins] == [
        ("a", ["a"]),
        ("b", ["b"]),
    ]


def test_installed_package_is_bounded_by_itself(tmp_path):
    files = {"pkg/__init__.py": REGISTER, "pkg-1.dist-info/entry_points.txt": "[hermes_agent.plugins]\ntally = pkg\n"}
    one = Plugin(write_plugin(tmp_path / "site-packages", files) / "pkg", Files())
    assert (one.name, one.repository) == ("tally", one.root)


@pytest.mark.parametrize(
    ("manifest", "code", "kind", "loader"),
    [
        ("name: x", REGISTER, "standalone", Loader.GENERAL),
        ("kind: ' Platform '", REGISTER, "platform", Loader.GENERAL),
        ("kind: toolbox", "# MemoryProvider", "standalone", Loader.GENERAL),
        ("name: x", "# MemoryProvider", "exclusive", Loader.MEMORY),
        ("name: x", "#" * 8192 + "MemoryProvider", "standalone", Loader.GENERAL),
        ("name: x", "\r\n" * 8000 + "# MemoryProvider", "exclusive", Loader.MEMORY),
        ("name: x", "register_provider(ProviderProfile(name='x'))", "model-provider", Loader.MODEL_PROVIDER),
        ("name: x", "class Cron(CronScheduler): ...", "standalone", Loader.CRON),
        ("name: x", "# unlike a CronScheduler", "standalone", Loader.GENERAL),
        ("kind: exclusive", "class Engine(ContextEngine): ...", "exclusive", Loader.CONTEXT_ENGINE),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_kind_and_loader(tmp_path, manifest, code, kind, loader):
    one = Plugin(plugin(tmp_path, manifest, code), Files())
    assert (one.kind, one.loader) == (kind, loader)


@pytest.mark.parametrize(
    ("marks", "root", "repository"),
    [
        (["home/code/.git/HEAD", "home/code/a/pyproject.toml"], "home/code/a/b", "home/code"),
        (["home/code/pyproject.toml"], "home/code/a/b", "home/code"),
        (["home/.git/HEAD", "home/pyproject.toml", ".git/HEAD"], "home/code/a", "home/code/a"),
        (["home/.hermes/.git/HEAD"], "home/.hermes/plugins/a", "home/.hermes/plugins/a"),
        (["data/.git/HEAD", "data/config.yaml", "data/auth.json"], "data/plugins/a", "data/plugins/a"),
        (["hermes/.git/HEAD", "hermes/hermes_cli/plugins.py"], "hermes/plugins/web/a", "hermes/plugins"),
    ],
)
def test_repository_never_takes_in_a_home(tmp_path, monkeypatch, marks, root, repository):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    write_plugin(tmp_path, dict.fromkeys(marks, ""))
    assert Plugin(plugin(tmp_path / root), Files()).repository == tmp_path / repository


def test_home_is_no_plugin_but_a_plugin_may_hold_a_scratch_home(tmp_path, monkeypatch):
    monkeypatch.setenv("HERMES_HOME", str(plugin(tmp_path) / "scratch"))
    assert found(tmp_path) == ["."]
    monkeypatch.setenv("HOME", str(tmp_path))
    assert found(tmp_path) == []


def test_sources_are_the_plugins_own(tmp_path):
    others = ["tests/a.py", "test_a.py", "conftest.py", "env/pyvenv.cfg", "env/a.py", ".tox/a.py", "lib/tools.py"]
    write_plugin(plugin(tmp_path), dict.fromkeys(others, ""))
    plugin(tmp_path / "nested")
    (tmp_path / "loop").symlink_to(tmp_path / "lib")
    assert Plugin(tmp_path, Files()).sources == [tmp_path / "__init__.py", tmp_path / "lib/tools.py"]


def test_workspace_folder_that_lacks_only_its_manifest(tmp_path):
    root = write_plugin(tmp_path / "notes", {"__init__.py": "from .main import register\n", "main.py": REGISTER})
    assert plugin_root(root / "main.py", Files()) is None
    assert plugin_root(root / "main.py", Files(), [root]) == root
    (root / "main.py").write_text("def register(user):\n    pass\n")
    assert plugin_root(root / "main.py", Files(), [root]) is None
