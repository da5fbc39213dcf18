import shutil

import pytest

from pipeline import tasks
from pipeline.archive import store
from pipeline.base.git import find_repository, normalise_remote
from pipeline.ingest.job import Job
from tests.support.chats import Chat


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
