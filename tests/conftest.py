import os
import shutil

import pytest

pytest.register_assert_rewrite("support")


@pytest.fixture(scope="session", autouse=True)
def isolated_user(tmp_path_factory):
    """No test sees the user's home, caches or Hermes. A test that changes its home sets one of its own."""
    home = tmp_path_factory.mktemp("home")
    folders = os.environ.get("PATH", os.defpath).split(os.pathsep)
    path = [_without_hermes(folder, tmp_path_factory) for folder in folders]
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("HERMES_", "XDG_")) and not name.startswith("HERMES_TEST_"):
                patch.delenv(name)
        for name in ("HOME", "USERPROFILE", "LOCALAPPDATA"):
            patch.setenv(name, str(home))
        patch.setenv("PATH", os.pathsep.join(path))
        yield home


def _without_hermes(folder, tmp_path_factory):
    """The folder may hold programs that tests need, so it is replaced by links to all the others."""
    if not (folder and shutil.which("hermes", path=folder)):
        return folder
    links = tmp_path_factory.mktemp("bin")
    for entry in os.scandir(os.path.abspath(folder)):
        if os.path.splitext(entry.name)[0] != "hermes":
            (links / entry.name).symlink_to(entry.path)
    return str(links)
