import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from pipeline import tasks
from pipeline.archive import projects, store
from pipeline.base.git import find_repository, normalise_remote
from pipeline.ingest.job import Job
from pipeline.privacy import erasures
from pipeline.privacy.erasures import Span
from pipeline.privacy.scope import scope_of, visible_projects
from pipeline.views.team.membership import wing_of as team_wing_of
from tests.support.chats import Chat

FIXTURES = Path(__file__).parent.parent / "fixtures"
SHOP = "git@example.com:acme/shop.git"


def wings_of(user, *folders):
    chats = [Chat(user, folder).say("hello") for folder in folders]
    for chat in chats:
        assert not tasks.run(Job(sources=(chat.path,), mine=False)).has_failed
    return [store.find(chat.id).wing for chat in chats]


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:Acme/Shop.git",
        "https://example.com/acme/shop/",
        "https://someone:some@thing@example.com/acme/shop.git",
        "ssh://git@example.com:2222/acme/shop.git",
        "example.com/acme/shop",
    ],
)
def test_a_remote_is_the_same_however_it_was_cloned(url):
    assert normalise_remote(url) == "example.com/acme/shop"


@pytest.mark.parametrize(
    "url", ["/srv/git/shop.git", "../shop", "C:\\git\\shop", "file:///srv/shop"]
)
def test_a_local_path_is_no_remote(url):
    assert normalise_remote(url) == ""


@pytest.mark.parametrize(
    "config",
    [
        '[remote "fork"]\n\turl = git@example.com:me/shop\n[remote "origin"]\n\turl = URL\n',
        '[Remote  "upstream"] # theirs\r\n  pushurl = x.org/y\r\n  URL="URL" ; note\r\n',
        '[submodule "lib"]\nurl = git@example.com:acme/lib\n[remote "origin"]\nurl =\nurl = URL',
    ],
)
def test_the_remote_is_origins_or_else_the_first(user, config):
    url = "git@example.com:acme/shop.git"
    user.write("shop/.git/config", config.replace('"URL"', url).replace("= URL", f"= {url}"))
    assert find_repository(user.home / "shop").remote == "example.com/acme/shop"


def test_clones_worktrees_and_subfolders_are_one_project(user):
    shop = user.repository("My Shop-API", remote="git@example.com:acme/shop.git")
    clone = user.repository("elsewhere", remote="https://example.com/acme/shop")
    user.git(shop, "commit", "--allow-empty", "-m", "start")
    user.git(shop, "worktree", "add", "../tree")
    (shop / "src").mkdir()
    assert set(wings_of(user, user.home / "tree", shop, clone, shop / "src")) == {"my_shop_api"}


def test_two_repositories_of_one_name_are_two_projects(user):
    first, second, third = wings_of(
        user, user.repository("a/api"), user.repository("b/api"), user.repository("general")
    )
    assert first == "api"
    assert second.startswith("api_")
    assert third.startswith("general_")


def test_a_folder_outside_git_is_general_even_below_a_home_that_is_in_git(user):
    user.git(user.home, "init")
    assert wings_of(user, user.write("notes/a.txt", "").parent) == ["general"]


def test_a_project_keeps_its_wing_when_it_gets_a_remote_moves_and_is_deleted(user):
    shop = user.repository()
    wings = wings_of(user, shop)
    user.git(shop, "remote", "add", "origin", "git@example.com:acme/shop.git")
    wings += wings_of(user, shop)
    moved = shop.rename(user.home / "moved")
    wings += wings_of(user, moved)
    shutil.rmtree(moved)
    assert wings + wings_of(user, moved / "src") == ["shop"] * 4


def test_a_repository_without_a_remote_is_known_when_moved_but_its_copy_is_not(user):
    shop, other = user.repository(), user.repository("other")
    wings = wings_of(user, shop)
    user.git(shop, "commit", "--allow-empty", "-m", "start")
    user.git(other, "commit", "--allow-empty", "-m", "something else")
    wings += wings_of(user, shop)
    moved = shop.rename(user.home / "moved")
    wings += wings_of(user, other, moved, shutil.copytree(moved, user.home / "copy"))
    assert wings == ["shop", "shop", "other", "shop", "copy"]


def test_a_folder_that_is_reused_for_another_repository_is_another_project(user):
    work = user.repository("work", remote="git@example.com:client/one.git")
    (first,) = wings_of(user, work)
    user.git(work, "remote", "set-url", "origin", "git@example.com:other/two.git")
    assert wings_of(user, work) != [first]


def test_a_setting_renames_the_wing_of_what_is_already_archived(user):
    wings_of(user, user.repository())
    user.configure(projects={"~/shop": {"wing": "store"}})
    assert [session["wing"] for session in user.json("sessions")] == ["store"]


def started(user, path, remote=SHOP):
    folder = user.repository(path, remote)
    user.git(folder, "commit", "--allow-empty", "-m", "start")
    return folder


def reseed():
    assert not tasks.run(Job(mine=False)).has_failed


def ids_of(user, *urls):
    return [scope_of(user.repository(f"clone{n}", url)).project.id for n, url in enumerate(urls)]


@pytest.mark.parametrize(
    "urls",
    [
        ("https://github.com/acme/shop", "ssh://git@ssh.github.com:443/acme/shop.git"),
        ("https://gitlab.com/scm/a/shop", "ssh://git@altssh.gitlab.com:443/scm/a/shop.git"),
        (
            "https://acme@dev.azure.com/acme/Our%20Web/_git/shop",
            "git@ssh.dev.azure.com:v3/acme/Our%20Web/shop",
            "https://acme.visualstudio.com/DefaultCollection/Our%20Web/_git/shop",
            "acme@vs-ssh.visualstudio.com:v3/acme/Our Web/shop",
        ),
        ("https://dev.azure.com/acme/_git/shop", "git@ssh.dev.azure.com:v3/acme/shop/shop"),
        (
            "https://git.example.com/scm/web/shop.git",
            "ssh://git@git.example.com:7999/web/shop.git",
            "https://git.example.com/bitbucket/scm/web/shop.git",
        ),
        ("https://github.com/acme/shop", "gh:acme/shop", "git@work:acme/shop", "me.git:acme/shop"),
    ],
)
def test_every_address_of_a_repository_is_one_project(user, urls):
    user.write(".gitconfig", "[include]\n\tpath = ~/.config/more\n")
    user.write(".config/more", '[url "git@work:"]\n\tinsteadOf = gh:\n')
    user.write(".ssh/config", "Include conf.d/*\nHost *.git !x.git\n  HostName=ssh.github.com\n")
    user.write(".ssh/conf.d/a", "\ufeffHost play work # two\r\n\thostname github.com\r\n")
    assert len(set(ids_of(user, *urls))) == 1


def test_addresses_that_only_look_alike_are_not(user):
    user.write(".ssh/config", "Host a.example.com b.example.com\n HostName 127.0.0.1\n")
    urls = (
        *("https://gitlab.com/scm/web/shop", "https://gitlab.com/web/shop"),
        *("https://dev.azure.com/acme/one/_git/shop", "https://dev.azure.com/acme/two/_git/shop"),
        *("git@a.example.com:web/shop", "git@b.example.com:web/shop"),
    )
    assert len(set(ids_of(user, *urls))) == len(urls)


@pytest.mark.parametrize(
    "condition",
    [
        *("gitdir:~/work/", "gitdir:~/play/", "gitdir/i:~/WORK/", "gitdir:work/**/.git"),
        *("gitdir:./work/shop/.git", "onbranch:ma*", "onbranch:next"),
    ],
)
def test_a_remote_is_resolved_as_git_does(user, condition):
    shop = user.repository("work/shop", "corp:web/shop")
    rule = '[url "https://{}.example.com/"]\ninsteadOf = {}\n'.format
    user.write("extra", rule("long", '"corp:web/" ; the longest wins'))
    user.write(".gitconfig", rule("short", "corp:") + f'[includeIf "{condition}"]\npath = extra\n')
    theirs = user.git(shop, "ls-remote", "--get-url").strip()
    assert find_repository(shop).remote == normalise_remote(theirs)


CHANGES = {
    "url": [("set-url", "origin", "git@example.org:other/store.git")],
    "removed": [("remove", "origin")],
    "fork": [("rename", "origin", "upstream"), ("add", "origin", "git@example.com:me/shop.git")],
}


@pytest.mark.parametrize("is_moved", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_a_project_keeps_its_names_and_privacy_when_its_remote_changes(user, change, is_moved):
    shop = started(user, "shop")
    wings_of(user, shop)
    before, team_wing = scope_of(shop).project, team_wing_of(scope_of(shop))
    for command in CHANGES[change]:
        user.git(shop, "remote", *command)
    user.git(shop, "commit", "--allow-empty", "-m", "more")
    user.git(shop, "reflog", "delete", "HEAD@{1}")
    shop = shop.rename(user.home / "moved") if is_moved else shop

    assert (scope_of(shop).project.id, wings_of(user, shop)) == (before.id, ["shop"])
    assert team_wing_of(scope_of(shop)) == team_wing
    user.configure(projects={"example.com/acme/shop": {"isolated": True}})
    assert scope_of(shop).settings.isolated


def test_a_new_clone_from_either_address_finds_the_project(user):
    wings_of(user, shop := started(user, "shop"))
    user.git(shop, "remote", *CHANGES["url"][0])
    reseed()
    clones = user.repository("new", CHANGES["url"][0][2]), user.repository("old", SHOP)
    assert wings_of(user, *clones) == ["shop", "shop"]


@pytest.mark.parametrize("first", [SHOP, None])
@pytest.mark.parametrize("second", ["git@example.com:other/shop.git", None])
def test_two_repositories_that_had_one_folder_in_turn_share_nothing(user, first, second):
    wings_of(user, shop := started(user, "shop", first))
    earlier = scope_of(shop).project.id
    shutil.rmtree(shop)
    user.git(user.repository("shop", second), "commit", "--allow-empty", "-m", "another")
    assert wings_of(user, shop) != ["shop"]
    assert earlier not in visible_projects(scope_of(shop))


def test_clones_of_a_template_that_get_their_own_remotes_part(user):
    one, two = started(user, "one"), started(user, "two")
    wings_of(user, one, two)
    for folder in (one, two):
        user.git(folder, "remote", "set-url", "origin", f"git@example.com:me/{folder.name}")
        wings_of(user, folder)
    assert not visible_projects(scope_of(one)) & visible_projects(scope_of(two))


@pytest.mark.parametrize("hashes", ["sha1", "sha256"])
def test_a_reftable_is_read_as_git_reads_it(user, hashes):
    options = ("--ref-format=reftable", f"--object-format={hashes}", "--initial-branch=trunk")
    if subprocess.run(["git", "init", *options, "shop"], capture_output=True).returncode:
        pytest.skip("this git is older than 2.45")
    shop = user.home / "shop"
    assert find_repository(shop).branch() == "trunk"
    for number in range(3):
        user.git(shop, "commit", "--allow-empty", "-m", f"{number} " + "long " * 500)
    user.git(shop, "worktree", "add", "-b", "feature/ü", "../tree")
    steps = ("switch -c next", "pack-refs", "switch --detach", "reflog delete HEAD@{4}", "switch -")
    for step in steps:
        user.git(shop, *step.split())
        repository = find_repository(shop)
        assert repository.branch() == user.git(shop, "branch", "--show-current").strip()
        assert repository.beginning().commit == user.git(shop, "reflog", "--format=%H").split()[-1]
    assert find_repository(user.home / "tree").branch() == "feature/ü"


def test_a_reftable_that_git_wrote_is_read_and_a_damaged_one_is_empty(user):
    shutil.copytree(FIXTURES / "reftable", tables := user.home / "shop/.git/reftable")
    user.write("shop/.git/HEAD", "ref: refs/heads/.invalid\n")
    repository = find_repository(user.home / "shop")
    assert (repository.branch(), repository.beginning().commit[:7]) == ("refunds", "799d42e")
    for table in tables.glob("*.ref"):
        table.write_bytes(table.read_bytes()[:30])
    assert (repository.branch(), repository.beginning().commit) == ("", "")


class TestADataFolderOfTheFirstRelease:
    """It split `shop` by its address and `api` by its remote's changes. `work` held two in turn."""

    @pytest.fixture(autouse=True)
    def upgraded(self, user):
        home = json.dumps(f"{user.home}{os.sep}")[1:-1]
        for file in (source := FIXTURES / "projects-1").rglob("*.json"):
            text = file.read_text().replace("/home/made-up/", home)
            user.write(user.data / "archive" / file.relative_to(source), text)
        user.write(".ssh/config", "Host work\n HostName example.com\n")
        user.repository("shop", "git@github.com:acme/shop.git")
        user.repository("shop-443", "ssh://git@ssh.github.com:443/acme/shop.git")
        user.repository("second-tool", "https://example.com/acme/tool")
        started(user, "work", "git@example.com:other/two.git")
        started(user, "api", "git@example.com:acme/gateway.git")
        os.utime(user.home / "api/.git/description", (1.7e9, 1.7e9))  # made before its chats
        self.wings = {session.id: (session.project, session.wing) for session in store.sessions()}
        reseed()

    def recalled(self, user, folder, *options):
        hits = user.json("recall", "okapi heron lemur tapir", "--keywords", *options, cwd=folder)
        return sorted(int(hit["session"][-1]) for hit in hits)

    def test_each_repository_sees_all_of_its_chats_and_no_other(self, user):
        seen = {
            "shop": [1, 2],
            "shop-443": [1, 2],
            "api": [3, 4, 5],
            "work": [7],
            "second-tool": [8],
        }
        assert {name: self.recalled(user, user.home / name) for name in seen} == seen
        assert len(user.json("sessions", "--project", "api")) == 3

    def test_ids_and_wings_stay(self, user):
        assert {each.id: (each.project, each.wing) for each in store.sessions()} == self.wings
        assert wings_of(user, user.home / "shop-443", user.home / "second-tool") == [
            "shop_443",
            "tool",
        ]
        assert team_wing_of(scope_of(user.home / "shop-443")) == "shop_5323dd48"

    @pytest.mark.parametrize("name", ["ssh.github.com/acme/shop", "~/shop-443"])
    @pytest.mark.parametrize("guard", ["exclude", "isolated"])
    def test_what_was_closed_stays_closed(self, user, name, guard):
        user.configure(projects={name: {guard: True}, "example.com/acme/api": {guard: True}})
        assert {2, 3, 4, 5}.isdisjoint(self.recalled(user, user.home / "work", "--all-projects"))
        if guard == "exclude":
            assert 2 not in self.recalled(user, user.home / "shop")

    def test_erasing_a_project_takes_the_chats_under_all_of_its_ids(self, user):
        user.run("erase", "--project", "github.com/acme/shop", "--yes")
        assert user.files_holding("okapi") == []
        assert len(store.stamps()) == 6

    def test_a_span_that_was_erased_under_one_id_stays_out_under_another(self, user):
        chat = Chat(user, user.home / "api").say("the zebra plan")
        erasures.record(erasures.Erasures(spans=(Span("2026", "2026-04", "example.com/acme/api"),)))
        reseed()
        assert projects.identify(str(chat.folder)).id != "example.com/acme/api"
        assert user.files_holding("zebra") == []
