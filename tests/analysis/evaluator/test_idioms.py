import re
from pathlib import Path

import pytest

from hermes_plugin_lsp.analysis.files import Files
from support.plugins import report, written
from support.recording import evaluated, run

_, *PARTS = re.split(r"^=== (.*): (.*)\n", Path(__file__).with_name("idioms.txt").read_text(), flags=re.MULTILINE)
IDIOMS = [pytest.param(*PARTS[index + 1 : index + 3], id=PARTS[index]) for index in range(0, len(PARTS), 3)]


@pytest.mark.parametrize(("names", "text"), IDIOMS)
def test_the_evaluator_agrees_with_python(names, text):
    with written(text) as (root, _):
        evaluation, certain, conditional = evaluated(root)
        assert evaluation.complete, evaluation.gaps
        assert certain | {f"{name}?" for name in conditional} == set(names.split())
        for setting in ("", "1"):
            assert certain <= run(root, ON=setting) <= certain | conditional


@pytest.mark.parametrize(("names", "text"), IDIOMS)
def test_what_is_kept_between_analyses_changes_nothing(names, text):
    with written(text) as (root, _):
        files = Files()
        answers = [
            [(found.name, found.conditional) for found in report(root, files).analysis.evaluation.registrations]
            for _ in range(3)
        ]
        assert answers[0]
        assert answers[0] == answers[1] == answers[2]
