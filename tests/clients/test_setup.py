"""What the installer and `doctor` believe about a host, checked on the real one."""

import json

import pytest

from pipeline.doctor.host_settings import codex_trusts_the_hooks
from tests.clients.clients import Codex, Gemini
from tests.learnings.workspace import save
from tests.workspace.driving import install

pytestmark = [pytest.mark.client, pytest.mark.usefixtures("no_miner")]


def append(path, text):
    path.write_text(path.read_text() + text)


@pytest.mark.parametrize("is_for_user", [True, False])
def test_codex_waits_for_our_server(user, shop, is_for_user):
    codex = Codex(user)
    append(user.home / ".codex/config.toml", f'[projects."{shop}"]\ntrust_level = "trusted"\n')
    install(None if is_for_user else shop, "--host", "codex", "--mempalace-server", "none")
    launcher = user.home / ".palace-keeper/launcher"  # slow, even on a fast machine
    launcher.write_text(launcher.read_text().replace("\n", '\n[ "$1" != mcp ] || sleep 1\n', 1))
    assert "palace_keeper" in json.dumps(codex.chat(shop, "Hello.").requests[0]["tools"])


def test_doctor_and_codex_agree_on_which_hooks_are_trusted(user, shop):
    codex = Codex(user)
    install(None, "--host", "codex")
    for hook in codex.hooks(shop):
        assert [finding.status for finding in codex_trusts_the_hooks(shop)] == ["warning"]
        record = f'[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n'
        append(user.home / ".codex/config.toml", record)
    assert [hook["trustStatus"] for hook in codex.hooks(shop)] == ["trusted"] * 5
    assert [finding.status for finding in codex_trusts_the_hooks(shop)] == ["ok"]
    append(user.home / ".codex/config.toml", "enabled = false\n")
    assert [finding.status for finding in codex_trusts_the_hooks(shop)] == ["warning"]


@pytest.mark.parametrize("layout", ["plain", "renamed", "linked"])
def test_gemini_gets_the_log_once(user, shop, layout):
    gemini = Gemini(user)
    user.write(shop / "AGENTS.md", "Run the tests.\n")
    if layout == "renamed":
        user.write(shop / ".gemini/settings.json", '{"context": {"fileName": "AGENTS.md"}}')
    if layout == "linked":
        (shop / "GEMINI.md").symlink_to("AGENTS.md")
    install(shop, "--host", "gemini", "--mempalace-server", "none")
    save(shop, "Queues", "Name queues after zebras")
    assert gemini.chat(shop, "Hello.").sent.count("Name queues after zebras") == 1
    assert (shop / "AGENTS.md").read_text() == "Run the tests.\n"
