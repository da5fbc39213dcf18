"""Homes in which a command has much to do. Each function prepares one, and returns the command."""

from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from pipeline import cli
from pipeline.hook import queue
from tests.faults.outcome import mirror_folder
from tests.mirror.computers import Computer
from tests.support.chats import START, Chat
from tests.support.claude_mem import ClaudeMem
from tests.support.first_release import restore_home
from tests.support.made_up import random_text

WORD = "zq" + random_text("word", 10).lower()  # no bundled rule takes it for a secret
FILLER = "The invoices are sent from a queue, and a failed one is tried again at night. " * 4


class Command(NamedTuple):
    arguments: tuple[str, ...]
    removes: str = ""  # a text that must then be in none of our files


def run(*arguments):
    """In this process, which saves Python's start."""
    return cli.main(list(map(str, arguments)))


def history(user):
    """Three chats in one project. `WORD` is in the first, in its fork and in a learning from it."""
    shop = user.repository("shop", remote="https://example.com/acme/shop.git")
    user.write(shop / ".github" / "copilot-instructions.md", "# Shop\r\n\r\nBe brief.\r\n")
    first = Chat(user, shop).say(f"Remember this: the staging host is called {WORD} from now on.")
    fork = Chat(user, shop, start=START + timedelta(hours=1))
    fork.path.write_text(first.path.read_text().replace(first.id, fork.id))
    fork.say("And what if we bill monthly?", FILLER)
    for number in range(5):
        first.say(f"What about invoice {number}?", FILLER)
    first.say("Which host was it?", f"It was {WORD}, as you said.")
    other = Chat(user, shop, start=START + timedelta(days=1)).say("Why is the wombat slow?", FILLER)
    return first, fork, other


def imported_history(user):
    chats = history(user)
    assert run("reseed") == 0
    return chats


def add_rule(user):
    user.write(user.data / "rules.yaml", "rules:\n  - kind: Host\n    pattern: 'zq\\w{10}'\n")


def reseed(user):
    history(user)
    return Command(("reseed",))


def rebuild(user):
    imported_history(user)
    return Command(("reseed", "--rebuild"))


def capture(user):
    """One chat grew and dictates a row of the repository's log; another asks to be forgotten."""
    first, _, other = imported_history(user)
    assert run("install-workspace", "--workspace", first.folder, "--no-import") == 0
    first.time = datetime.now(timezone.utc)
    first.say("Remember this: we always round prices half to even.").say("Thanks.", FILLER)
    other.say("<no-memory> please")
    for chat in (first, other):
        queue.add(
            "capture", queue.Note("Stop", "claude-code", "", str(chat.path), str(chat.folder))
        )
    return Command(("capture",), removes="wombat")


def scrub(user):
    first, _, _ = imported_history(user)
    first.path.unlink()
    add_rule(user)
    return Command(("scrub", "--yes"), removes=WORD)


def erase_session(user):
    first, _, _ = imported_history(user)
    return Command(("erase", "--session", first.id, "--yes"), removes=WORD)


def erase_text(user):
    imported_history(user)
    return Command(("erase", "--text", WORD, "--yes"), removes=WORD)


def erase_day(user):
    imported_history(user)
    day = START.date().isoformat()
    return Command(("erase", "--since", day, "--until", day, "--yes"), removes=WORD)


def upgrade(user):
    """The first release's data folder, in which a chat has grown and is saved in the new format."""
    restore_home(user)
    transcript = next(user.home.glob(".claude/projects/shop/*1.jsonl"))
    earlier = transcript.read_bytes()
    transcript.unlink()
    chat = Chat(user, user.home / "shop", transcript.stem, start=START + timedelta(days=400))
    chat.path.write_bytes(earlier)
    chat.records = earlier.count(b"\n")
    chat.say("And?")
    return Command(("reseed",), removes="Okapi")


def migration(user):
    first, _, _ = imported_history(user)
    database = ClaudeMem(user.home / ".claude-mem" / "claude-mem.db")
    for name in (first.id, "only-in-claude-mem", "also-only-there"):
        database.session(name, "shop")
        for number in range(3):
            database.prompt(name, f"How do refunds work, part {number}?")
            database.observation(name, "shop", title=f"Refunds {number}", narrative=FILLER)
    database.connection.execute("PRAGMA journal_mode = DELETE")
    database.close()
    return Command(("migrate-claude-mem",))


def with_another_computer(user):
    """It has all of the history, a chat and a learning of its own, and has erased `WORD`."""
    first, _, _ = imported_history(user)
    assert run("mirror", mirror_folder()) == 0
    other = Computer(user.home.with_name("other"), mirror_folder())
    other.chat(start=START + timedelta(days=2)).say("Remember this: okapis are shy.", FILLER)
    other.join()
    other.do("brief", "--pin", first.id)
    other.do("erase", "--text", WORD, "--yes")
    first.say("And refunds?", FILLER)
    return other


def mirror(user):
    with_another_computer(user)
    return Command(("reseed",), removes=WORD)


def restore(user):
    other = Computer(user.home.with_name("other"), mirror_folder())
    history(other)
    other.join()
    return Command(("mirror", str(mirror_folder())))


def erase_mirrored(user):
    with_another_computer(user)
    return Command(("erase", "--text", "okapis", "--yes"), removes="okapis")


def forget(user):
    name = with_another_computer(user).subfolder.name
    return Command(("mirror", "--forget", name), removes=WORD)


def install(user):
    shop = history(user)[0].folder
    user.write(shop / ".vscode" / "mcp.json", '{\n  // ours\n  "servers": {"db": {"url": "x"}},\n}')
    user.write(shop / ".claude" / "settings.json", '{"permissions": {"allow": ["Bash(ls)"]}}\n')
    hosts = ("--host", "claude-code", "--host", "vscode", "--host", "codex")
    return Command(("install-workspace", "--workspace", str(shop), *hosts, "--no-import"))


def uninstall(user):
    assert run(*install(user).arguments) == 0
    return Command(("uninstall-workspace", "--workspace", str(user.home / "shop")))


WRITING_TO_THE_PALACE = (
    *(reseed, capture, scrub, erase_session),
    *(migration, erase_text, rebuild, erase_day),
)
MIRRORING = (mirror, forget, restore, erase_mirrored)
WRITING_VECTORS = (reseed, erase_text, scrub, rebuild)
ALL = (*WRITING_TO_THE_PALACE, *MIRRORING, upgrade, install, uninstall)
