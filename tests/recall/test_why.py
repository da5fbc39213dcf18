"""`why`, on a real repository in which made-up chats do the work."""

from datetime import timedelta

import pytest

from pipeline.base.errors import UserError
from pipeline.ingest.convert import Converter
from pipeline.memory import Memory
from pipeline.privacy.scope import scope_of
from tests.support.chats import START, Chat
from tests.test_mcp import call


class Shop:
    """A repository whose clock moves on by an hour with each step."""

    def __init__(self, user):
        self.user, self.folder, self.time, self.chats = user, user.repository(), START, []
        self.commit("Start", "README.md")

    def git(self, *arguments, at=None):
        self.time += timedelta(hours=1)
        date = (at or self.time).isoformat()
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        dates = {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date}
        return self.user.run(
            *identity, *arguments, program="git", cwd=self.folder, env=dates
        ).stdout

    def add_line(self, file, line):
        path = self.folder / file
        self.user.write(path, (path.read_bytes() if path.exists() else b"") + f"{line}\n".encode())
        self.user.git(self.folder, "add", ".")

    def commit(self, subject, file):
        """By the person, outside any chat."""
        self.add_line(file, subject)
        self.git("commit", "-m", subject)

    def chat(self, subject, file, *, commits=True):
        self.time += timedelta(hours=1)
        chat = Chat(self.user, self.folder, start=self.time).say(f"Please: {subject}", "")
        chat.edit(file).append("assistant", f"I did {subject}, since it was slow.")
        self.add_line(file, subject)
        if commits:
            chat.say("Commit it", "")
            output = self.git("commit", "-m", subject, at=chat.time + timedelta(seconds=45))
            chat.run(f'git commit -m "{subject}"', output).append("assistant", "Committed.")
        self.chats.append(chat)
        return chat

    def head(self):
        return self.git("rev-parse", "HEAD").strip()

    def why(self, target, audience="person", folder=None):
        for chat in self.chats:
            list(Converter().convert(chat.path))
        return Memory(scope_of(folder or self.folder), audience).why(target)

    def ids(self, target):
        return [reason.id for reason in self.why(target).reasons]


@pytest.fixture
def shop(user):
    return Shop(user)


def test_the_command_and_the_tool_lead_from_a_commit_to_its_exchange(user, shop):
    chat = shop.chat("Cache the rates", "src/rates.py")
    commit = shop.head()
    shop.chat("Round the rates", "src/rates.py")
    user.run("reseed", "--convert-only")
    (found,) = user.json("why", commit, cwd=shop.folder)
    assert (found["session"], found["exchange"], found["certain"]) == (chat.id, 1, True)
    assert commit[:7] in found["evidence"]
    shown = user.run("why", "rates.py:1", cwd=shop.folder / "src").stdout
    assert chat.id in shown
    assert "I did Cache the rates, since it was slow." in shown
    assert f"{chat.id} exchange 1] It made commit" in call(shop.folder, "why", target=commit[:9])
    nothing = user.run("why", "HEAD~2", "--json", cwd=shop.folder)
    assert (nothing.stdout.strip(), nothing.stderr[:11]) == ("[]", "Cannot tell")


def rebase(shop):
    shop.git("switch", "main")
    shop.commit("Unrelated", "other.py")
    shop.git("switch", "work")
    shop.git("rebase", "main")


def squash(*message):
    def merge(shop):
        shop.git("switch", "main")
        shop.git("merge", "--squash", "work")
        shop.git("commit", *(("-m", "\n\n".join(message)) if message else ("--no-edit",)))

    return merge


@pytest.mark.parametrize("is_pruned", [False, True])
@pytest.mark.parametrize(
    ("rewrite", "evidence"),
    [
        (lambda shop: shop.git("commit", "--amend", "--no-edit"), "same subject and author time"),
        (lambda shop: shop.git("commit", "--amend", "-m", "Other"), "same author time and files"),
        (rebase, "same subject and author time"),
        (squash(), "a hash that the message names"),
        (squash("Rates (#7)", "* Cache the rates"), "a subject that the message lists"),
        (squash("Cache the rates (#7)"), "same subject and files"),
        (squash("Something else"), "edited 1 of its 1 file"),
    ],
)
def test_a_rewritten_commit_is_still_found(shop, rewrite, evidence, is_pruned):
    shop.git("switch", "-c", "work")
    chat = shop.chat("Cache the rates", "rates.py")
    rewrite(shop)
    if is_pruned:  # as in a fresh clone
        shop.git("switch", "-C", "work")
        shop.git("reflog", "expire", "--expire=all", "--all")
        shop.git("gc", "--prune=now")
    (reason,) = shop.why(shop.head()).reasons
    assert (reason.id, reason.is_certain) == (chat.id, False)
    assert evidence in reason.evidence


def test_each_line_of_a_squash_leads_to_the_chat_that_wrote_its_file(shop):
    shop.git("switch", "-c", "work")
    first, second = shop.chat("Add rates", "rates.py"), shop.chat("Add taxes", "taxes.py")
    squash()(shop)
    assert set(shop.ids("HEAD")) == {first.id, second.id}
    assert (shop.ids("rates.py:1")[0], shop.ids("taxes.py:1")[0]) == (first.id, second.id)


def test_the_persons_own_commit_is_not_laid_on_an_earlier_chat(shop):
    shop.chat("Fix the rates", "rates.py")
    shop.commit("Fix the rates", "rates.py")
    assert shop.ids("HEAD") == []


def test_work_that_the_person_commits_is_found_by_its_files(shop):
    chat = shop.chat("Cache the rates", "rates.py", commits=False)
    assert "not committed" in shop.why("rates.py:1").reasons[0].evidence
    shop.git("commit", "-m", "Speed")
    later = shop.chat("Round the rates", "rates.py", commits=False)
    assert (shop.ids("HEAD"), shop.ids("rates.py:2")) == ([chat.id], [later.id])


def test_a_file_is_followed_through_a_renaming(shop):
    first, second = shop.chat("Add rates", "tarifs été.py"), shop.chat("More", "tarifs été.py")
    shop.git("mv", "tarifs été.py", "rates.py")
    shop.git("commit", "-m", "Rename")
    assert shop.ids("rates.py") == shop.ids(str(shop.folder / "rates.py")) == [second.id, first.id]
    assert shop.ids("rates.py:1") == [first.id]


def test_a_hash_that_git_lacks_is_found_in_its_own_project_or_from_outside_any(user, shop):
    chat = shop.chat("Cache the rates", "rates.py", commits=False)
    chat.run("git commit -m Cache", "[main 0abc123] Cache\n 1 file changed")
    assert shop.ids("0ABC123" + "d" * 33) == [chat.id]
    assert not shop.why("0abc123", folder=user.repository("blog")).reasons
    assert shop.why("0abc123", folder=user.home).reasons
    assert not shop.why("0abc123", "model", folder=user.home).reasons
    user.write(shop.folder / ".palace-keeper.yaml", "isolated: true")
    assert not shop.why("0abc123", folder=user.home).reasons


def test_without_activity_a_commit_is_found_by_its_subject(user, shop):
    chat = shop.chat("Cache the rates", "rates.py")
    user.configure(activity=False)
    (reason,) = shop.why("HEAD").reasons
    assert (reason.id, reason.is_certain) == (chat.id, False)


@pytest.mark.parametrize(
    "target", ["rates.py:99", "rates.py:0", "--output=x", "main..HEAD", "none.py", "../x:1", "*"]
)
def test_it_says_when_it_cannot_tell(shop, target):
    shop.chat("Cache the rates", "rates.py")
    reasons, notice = shop.why(target)
    assert (reasons, notice[:11]) == ([], "Cannot tell")
    assert shop.git("status", "--short") == ""


@pytest.mark.parametrize("target", [" ", ".", "a\0b", "a" * 5000])
def test_what_cannot_be_traced_is_refused(shop, target):
    with pytest.raises(UserError, match="Name a"):
        shop.why(target)
