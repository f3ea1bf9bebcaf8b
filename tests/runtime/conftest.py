import pytest

from hermes_plugin_lsp.runtime.doctor import Doctor
from hermes_plugin_lsp.runtime.run import Limits
from support.hermes import analyse, examine, real_hermes
from support.plugins import assert_marked, write


class Host:
    """Either host, as Hermes 0.19.0 unless a test says otherwise."""

    def __init__(self, doctor, hermes, root):
        self.doctor = doctor
        self.hermes = hermes
        self.root = root

    def run(self, text, *, version="0.19.0", at="", **asked):
        """The verdict on a plugin, whose marks must be exactly the run's own findings."""
        marks = write(self.root, text, hermes=version)
        verdict = examine(self.doctor, analyse(self.root / at, self.hermes, version=version), **asked)
        assert_marked(self.root, [found for found in verdict.report.findings if found.source == "runtime"], marks)
        return verdict


def _host(hermes, tmp_path, seconds=300):
    with Doctor(hermes, spare=False, limits=Limits(seconds=seconds)) as doctor:
        yield Host(doctor, hermes, tmp_path.resolve() / "example")


@pytest.fixture(params=["hermes", "stand-in"])
def host(request, tmp_path):
    yield from _host(real_hermes() if request.param == "hermes" else None, tmp_path)


@pytest.fixture
def hermes(tmp_path):
    yield from _host(real_hermes(), tmp_path)


@pytest.fixture
def stand_in(tmp_path):
    yield from _host(None, tmp_path)


@pytest.fixture
def impatient(tmp_path):
    """Only for what never ends. A busy machine could turn any other run into a hang."""
    yield from _host(None, tmp_path, seconds=4)
