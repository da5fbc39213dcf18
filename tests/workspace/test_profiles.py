"""`--user` gives the tools to every profile of VS Code."""

import json

import pytest

from pipeline.doctor.servers import servers_list_tools
from pipeline.hosts import editors
from tests.workspace.driving import hosts, install, read, snapshot, uninstall


@pytest.fixture
def folder(user):
    return editors.application_data() / "Code" / "User"


def test_each_profile_with_servers_of_its_own_gets_ours_until_the_uninstall(user, folder):
    listed = [
        {"location": "-1a", "name": "Work"},
        {"location": {"$mid": 1, "path": f"{folder.as_posix()}/profiles/2b"}, "name": "Older"},
        {"location": "3c", "name": "Shares", "useDefaultFlags": {"mcp": True}},
        {"location": "gone", "name": "Deleted"},
    ]
    user.write(folder / "globalStorage/storage.json", json.dumps({"userDataProfiles": listed}))
    for name in ("-1a", "2b", "3c", "unlisted"):
        user.write(folder / "profiles" / name / "settings.json", "{}")
    user.write(folder / "profiles/in-a-browser/mcp.json", '{"servers": {"mine": {}}} // kept')
    before = snapshot(user)
    install(None, *hosts("vscode"))
    served = {path.parent.name: read(path)["servers"] for path in folder.rglob("mcp.json")}
    assert served.keys() == {"User", "-1a", "2b", "in-a-browser"}
    assert all("palace-keeper" in servers for servers in served.values())
    uninstall(None)
    assert snapshot(user) == before


@pytest.mark.parametrize("state", ["{", "[]", '{"userDataProfiles": [null]}'])
def test_doctor_names_a_profile_that_was_made_after_the_install(user, folder, state):
    user.write(folder / "globalStorage/storage.json", state)
    install(None, *hosts("vscode"))
    user.write(folder / "mcp.json", "{}")  # so that no server is started
    later = user.write(folder / "profiles/4d/mcp.json", "{}")
    assert any(str(later) in finding.message for finding in servers_list_tools(user.home))
