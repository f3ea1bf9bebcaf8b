import pytest

from hermes_plugin_lsp.analysis.contract import Contract, Version
from hermes_plugin_lsp.analysis.contract.surveys import absorb

CONTRACT = Contract.builtin()


def surveyed(version, *, members=None, **names):
    found = {"version": version, "names": names, "members": members or {}, "base_classes": {}}
    return Contract(absorb(CONTRACT, found))


def test_every_row_of_the_data_can_be_read_and_refers_to_what_exists():
    for hook in (*CONTRACT.hooks.values(), *CONTRACT.middleware.values()):
        assert hook.doc and hook.returns and all(key.doc for key in hook.payload.values())
    for member in CONTRACT.members.values():
        assert member.doc
        assert member.takes is None or CONTRACT.base_classes[member.takes].abstract
    assert all(facts.get("use", "name") in CONTRACT.manifest_keys for facts in CONTRACT.inert_keys.values())


def test_payload_keys_know_their_call_sites_and_dates():
    payload = CONTRACT.hooks["on_session_end"].payload
    assert (payload["session_id"].always, payload["failed"].always) == (True, False)
    assert str(payload["failed"].availability) == "since Hermes 0.19.1"


def test_builtin_names_come_from_the_nearest_surveyed_release():
    assert "postinstall" in CONTRACT.builtin_names(Version(0, 19, 1)).cli_commands
    assert "postinstall" not in CONTRACT.builtin_names(Version(0, 22)).cli_commands
    assert CONTRACT.builtin_names(Version(0, 13)).version == (0, 19, 0)


@pytest.mark.parametrize(
    ("source", "kind"),
    [
        ("# a MemoryProvider", "exclusive"),
        ("register_provider(ProviderProfile())", "model-provider"),
        ("register_provider(x)", None),
        ("#\n" * 4090 + "MemoryProvider", None),
        ("#\r\n" * 4080 + "MemoryProvider", "exclusive"),
    ],
    ids=range(5),
)
def test_kind_detection(source, kind):
    assert (CONTRACT.detect_kind(source) or [None])[0] == kind


def test_a_survey_adds_names_and_narrows_dates():
    contract = surveyed("0.21.1", hooks=["on_new", "agent_loop_stopped", "pre_verify"], tools=["fresh"])
    assert not contract.hooks["on_new"].described
    assert contract.hooks["on_new"].availability == (None, (0, 20, 2), (0, 21, 1))
    assert contract.hooks["agent_loop_stopped"].availability == (None, (0, 21, 0), (0, 21, 1))
    assert contract.hooks["pre_verify"] == CONTRACT.hooks["pre_verify"]
    assert contract.builtin_names(Version(0, 21, 1)).tools == {"fresh"}
    assert "chat" in contract.builtin_names(Version(0, 21, 1)).cli_commands
    assert "on_new" not in CONTRACT.hooks


def test_a_surveyed_signature_keeps_the_parameters_of_later_releases():
    contract = surveyed("0.21.0", members={"register_hook": "register_hook(hook_name, callback, order=0, **extra)"})
    assert contract.part("context")["members"]["register_hook"]["is"] == (
        "register_hook(hook_name, callback, order=0 @0.20.2..0.21.0, *, hold_stream=False @0.21.3..0.23.1, "
        "**extra @0.20.2..0.21.0)"
    )
