from pathlib import Path

from hermes_plugin_lsp.analysis.rules.reference import REFRESH, reference


def test_committed_reference_is_current():
    committed = (Path(__file__).parents[3] / "docs/rules.md").read_text(encoding="utf-8")
    assert committed == reference(), f"run: {REFRESH}"
