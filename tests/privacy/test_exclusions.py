"""An exclusion or isolation works however it is written, or is refused by name."""

import json
import os
import shutil
import sys

import pytest

from pipeline import settings, tasks
from pipeline.archive import store
from pipeline.base.errors import UserError
from pipeline.ingest.job import Job
from pipeline.privacy.scope import known_scopes, scope_of
from tests.hosts.formats import ID, clock, event, rollout_line
from tests.support.chats import Chat

REMOTE = "https://github.com/acme/shop.git"
FILE = ".palace-keeper.yaml"
GUARDS = {"exclude": "excluded", "isolated": "isolated"}
WORKING = [
    *("$HOME/clients", "${HOME}/clients/", "%USERPROFILE%\\clients", "$CLIENTS/My Shop"),
    *("~/other, ~/clients", "other,my shop", "~/other;~/clients", "~/other ~/clients"),
    *("clients", "clients/my shop", " ~/clients ", "~/clients/My Shop/**", "~/**/clients"),
    *("acme/shop", "shop", "shop.git", "https://github.com/acme/shop/tree/main", "github.com/acme"),
    *("gh:acme/shop", "git@work:acme/shop.git", "git@github.com:acme/*", "ssh.github.com/acme"),
    *("https://github.com/acme/shop,~/other", "~/clients/My\\ Shop"),
]


@pytest.fixture
def shop(user):
    folder = user.repository("clients/My Shop", REMOTE)
    user.git(folder, "commit", "--allow-empty", "-m", "start")
    return folder


def reseed():
    report = tasks.run(Job(mine=False))
    assert not report.has_failed, report
    return report


def is_closed(folder, guard):
    return getattr(scope_of(folder).settings, GUARDS[guard])


def commit_file(user, folder, text, name=FILE):
    user.write(folder / name, text)
    user.git(folder, "add", name)
    user.git(folder, "commit", "-m", "settings")


@pytest.mark.parametrize("way", ["file", "section", "variable", "variable of sections"])
def test_a_project_is_closed_however_it_is_named(user, shop, monkeypatch, way):
    user.write(".gitconfig", '[url "https://github.com/"]\ninsteadOf = gh:\n')
    user.write(".ssh/config", "Host work\n  HostName github.com\n")
    monkeypatch.setenv("CLIENTS", str(shop.parent))
    bystander = user.repository("play/shopping", "https://github.com/acmes/shopping")
    guard = "isolated" if "section" in way else "exclude"
    for pattern in WORKING:
        sections = {pattern: {"isolated": True}}
        if way == "variable":
            monkeypatch.setenv("PALACE_KEEPER_EXCLUDE", f"/nowhere{os.pathsep}{pattern}")
        elif way == "variable of sections":
            monkeypatch.setenv("PALACE_KEEPER_PROJECTS", json.dumps(sections))
        else:
            user.configure(**{"exclude": pattern} if way == "file" else {"projects": sections})
        assert (is_closed(shop, guard), is_closed(bystander, guard)) == (True, False), pattern


@pytest.mark.parametrize(
    "pattern", ["./clients", "~/a, ../b", ".", "$UNSET/x", "$PWD", "~/{a,b}", "~nobody9/x", "true"]
)
def test_what_cannot_work_is_refused_by_name_and_nothing_is_stored(user, shop, pattern):
    if pattern.startswith("~nobody") and sys.platform == "win32":
        pytest.skip("Windows makes up a home for any name")
    Chat(user, shop).say("the okapi plan")
    user.configure(exclude=[pattern])
    with pytest.raises(UserError, match="`exclude`"):
        tasks.run(Job(mine=False))
    assert not store.stamps()


@pytest.mark.parametrize("name", ["EXCLUDES", "ISOLATE", "ISOLATED", "EXCLUDE"])
def test_a_variable_that_would_do_nothing_is_refused(monkeypatch, name):
    monkeypatch.setenv(f"PALACE_KEEPER_{name}", "1")
    with pytest.raises(UserError, match=f"PALACE_KEEPER_{name}: "):
        settings.load()


def test_no_list_of_exclusions_replaces_another(user, shop):
    user.write(user.data / "config.yml", "exclude: [~/clients]")
    user.configure(exclude=["~/other"])
    assert is_closed(shop, "exclude")
    user.write(user.data / "config.yaml", "exclude: [a]\nExclude: [b]")
    with pytest.raises(UserError, match="`exclude` is set twice"):
        settings.load()


@pytest.mark.parametrize("guard", GUARDS)
@pytest.mark.parametrize(
    "name", [".palace-keeper.yml", "palace-keeper.yaml", ".Palace_Keeper.yaml.txt", f"../{FILE}"]
)
def test_a_settings_file_counts_under_a_near_name_and_in_a_folder_above(user, shop, name, guard):
    user.write(shop / name, f"{guard}: true")
    assert is_closed(shop, guard)


@pytest.mark.parametrize("guard", GUARDS)
@pytest.mark.parametrize("named_by", ["file", "github.com/acme/shop", "my shop"])
def test_a_submodule_is_as_private_as_its_superproject(user, shop, guard, named_by):
    library = user.repository("library")
    user.git(library, "commit", "--allow-empty", "-m", "start")
    user.git(shop, "-c", "protocol.file.allow=always", "submodule", "add", library, "vendor/lib")
    if named_by == "file":
        user.write(shop / FILE, f"{guard}: true")
    else:
        user.configure(projects={named_by: {guard: True}})
    assert (is_closed(shop / "vendor/lib", guard), is_closed(library, guard)) == (True, False)


@pytest.mark.parametrize("url", ["gh:acme/shop", "git@work:acme/shop.git"])
@pytest.mark.parametrize("pattern", ["github.com/acme", "ITSELF"])
def test_a_remote_is_excluded_under_its_alias_and_its_real_name(user, url, pattern):
    user.write(".gitconfig", '[url "https://github.com/"]\ninsteadOf = gh:\n')
    user.write(".ssh/config", "Host work\n  HostName github.com\n")
    user.configure(exclude=[pattern.replace("ITSELF", url)])
    assert is_closed(user.repository("checkout", url), "exclude")


@pytest.mark.parametrize("change", ["set-url origin git@example.com:me/x", "remove origin"])
def test_a_project_that_is_excluded_by_its_remote_stays_out_when_that_changes(user, shop, change):
    user.configure(exclude=["github.com/acme"])
    user.run("hook", "SessionStart", stdin=json.dumps({"cwd": str(shop), "session_id": "chat-1"}))
    user.git(shop, "remote", *change.split())
    Chat(user, shop).say("the okapi plan")
    assert "stays excluded" in " ".join(reseed().notices)
    assert user.files_holding("okapi") == user.files_holding("acme/shop") == []
    user.configure(exclude=["github.com/else"])
    reseed()
    assert len(store.stamps()) == 1


@pytest.mark.parametrize("was_seen", [True, False])
@pytest.mark.parametrize("checkout", ["switch old", "switch --detach old"])
def test_an_older_branch_without_the_file_is_excluded_too(user, shop, checkout, was_seen):
    user.git(shop, "branch", "old")
    commit_file(user, shop, "exclude: true")
    chat = Chat(user, shop).say("the okapi plan")
    if was_seen:
        reseed()
    user.git(shop, *checkout.split())
    assert is_closed(shop, "exclude") or not was_seen
    chat.say("the okapi budget")
    assert "`exclude: false`" in " ".join(reseed().notices)
    assert is_closed(shop, "exclude") and user.files_holding("okapi") == []
    user.write(shop / FILE, "exclude: false")
    reseed()
    assert len(store.find(chat.id).exchanges) == 2


def test_deleting_the_file_lets_the_project_in_although_an_old_branch_has_it(user, shop):
    commit_file(user, shop, "exclude: true")
    user.git(shop, "switch", "-c", "stale")
    commit_file(user, shop, "", name="other")
    user.git(shop, "switch", "main")
    Chat(user, shop).say("hello")
    reseed()
    user.git(shop, "rm", FILE)
    user.git(shop, "commit", "-m", "let it in")
    assert not is_closed(shop, "exclude")
    reseed()
    assert len(store.stamps()) == 1


@pytest.mark.parametrize("guard", GUARDS)
@pytest.mark.parametrize("loss", ["older branch", "deleted", "replaced"])
def test_stored_chats_stay_closed_when_the_file_is_out_of_sight(user, shop, loss, guard):
    Chat(user, shop).say("hello")
    reseed()
    user.git(shop, "branch", "old")
    commit_file(user, shop, f"{guard}: true")
    reseed()
    if loss == "older branch":
        user.git(shop, "switch", "old")
    else:
        shutil.rmtree(shop)
    if loss == "replaced":
        assert not is_closed(user.repository(shop, "git@example.com:other/x"), guard)
    reseed()
    assert getattr(known_scopes()["github.com/acme/shop"].settings, GUARDS[guard])


def claude_visit(user, start, entered):
    chat = Chat(user, start)
    for folder, words in ((start, "before"), (entered, "okapi"), (start, "after")):
        chat.folder = folder
        chat.say(words)


def claude_visit_by_the_assistant(user, start, entered):
    chat = Chat(user, start).say("before").say("Look next door", answer="")
    chat.append("assistant", [{"type": "text", "text": "okapi"}], cwd=str(entered))
    chat.say("after")


def claude_edit(user, start, entered):
    chat = Chat(user, start).say("before").say("okapi")
    edit = {"file_path": str(entered / "new/a.py")}
    chat.append("assistant", [{"type": "tool_use", "id": "1", "name": "Write", "input": edit}])
    chat.say("after")


def copilot_visit(user, start, entered):
    events = [event("session.start", sessionId=ID, context={"cwd": str(start), "gitRoot": ""})]
    for n, (folder, words) in enumerate(((start, "before"), (entered, "okapi"), (start, "after"))):
        events += [event("session.context_changed", cwd=str(folder))]
        events += [event("user.message", clock(n), content=words)]
    user.write(f".copilot/session-state/{ID}/events.jsonl", "\n".join(map(json.dumps, events)))


def codex_visit(user, start, entered):
    lines = [rollout_line("session_meta", clock(0), id=ID, cwd=str(start))]
    for n, (folder, words) in enumerate(((start, "before"), (entered, "okapi"), (start, "after"))):
        lines += [rollout_line("turn_context", clock(n), cwd=str(folder))]
        lines += [rollout_line("event_msg", clock(n), type="user_message", message=words)]
    text = "\n".join(json.dumps(line, separators=(",", ":")) for line in lines)
    user.write(f".codex/sessions/2026/03/02/rollout-{ID}.jsonl", text)


@pytest.mark.parametrize(
    "visit", [claude_visit, claude_visit_by_the_assistant, claude_edit, copilot_visit, codex_visit]
)
def test_what_a_chat_does_in_an_excluded_folder_is_left_out_and_said(user, shop, visit):
    user.configure(exclude=["github.com/acme/shop"])
    (shop / "src").mkdir()
    visit(user, user.repository("blog"), shop / "src")
    assert f"went into {shop}, which is excluded" in " ".join(reseed().notices)
    assert not user.files_holding("okapi")
    (session,) = store.sessions()
    assert [each.prompt for each in session.exchanges] == ["before", "after"]
    assert not reseed().notices
    user.configure(exclude=[])
    reseed()
    assert "okapi" in store.load(session.key).texts()


@pytest.mark.parametrize(("edited", "is_kept"), [(".claude/plans", True), ("diary/2026", False)])
def test_outside_repositories_only_a_folder_that_is_named_bars_a_visit(user, edited, is_kept):
    for folder in (user.home, user.home / "diary"):
        user.write(folder / FILE, "exclude: true")
    user.write(user.home / edited / "new/a.py", "")
    claude_edit(user, user.repository("blog"), user.home / edited)
    reseed()
    assert bool(user.files_holding("okapi")) == is_kept


def test_a_visit_stays_out_when_the_folder_that_excluded_itself_is_deleted(user, shop):
    user.write(shop / FILE, "exclude: true")
    claude_visit(user, user.repository("blog"), shop)
    reseed()
    shutil.rmtree(shop)
    assert not tasks.run(Job(mine=False, reread=True)).has_failed
    assert not user.files_holding("okapi")


def aliases(file):
    lines = (f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]" for n in range(1, 12))
    file.write_text("\n".join(("k0: &k0 [x]", *lines)))


BROKEN = {
    "aliases": aliases,
    "an alias of itself": lambda file: file.write_text("a: &a {b: *a}"),
    "brackets": lambda file: file.write_text("[" * 16_000),
    "huge": lambda file: os.truncate(file.touch() or file, 1 << 31),
    "a wrong tag": lambda file: file.write_text("exclude: !!bool perhaps"),
    "a folder": lambda file: file.mkdir(),
    "a pipe": lambda file: os.mkfifo(file),
    "a device": lambda file: file.symlink_to("/dev/zero"),
    "a loop": lambda file: file.symlink_to(file),
}


@pytest.mark.skipif("sys.platform == 'win32'")
@pytest.mark.parametrize("kind", BROKEN)
def test_a_broken_file_closes_its_own_project_and_no_other(user, shop, kind):
    chats = [Chat(user, folder).say("hello") for folder in (shop, user.repository("other"))]
    reseed()
    BROKEN[kind](shop / FILE)
    for chat in chats:
        chat.say("and again")
    (skipped,) = tasks.run(Job(mine=False)).skipped
    assert str(shop / FILE) in skipped.reason
    assert [len(store.find(chat.id).exchanges) for chat in chats] == [1, 2]
    assert known_scopes()["github.com/acme/shop"].settings.excluded


def test_a_hook_names_a_broken_file_and_parses_it_once(user, shop):
    aliases(shop / FILE)
    payload = json.dumps({"cwd": str(shop), "session_id": "chat-1"})
    options = {"stdin": payload, "env": {"PYTHONPROFILEIMPORTTIME": "1"}}
    first, second = (user.run("hook", "SessionStart", **options) for _ in range(2))
    assert "nest too far" in first.stdout and first.stdout == second.stdout
    assert "settings.parsing" in first.stderr and "settings.parsing" not in second.stderr


def test_a_few_aliases_are_fine(user, shop):
    text = "projects:\n  a: &closed {isolated: true}\n  my shop: {<<: *closed, brief_tokens: 5}"
    user.write(user.data / "config.yaml", text)
    assert is_closed(shop, "isolated")
