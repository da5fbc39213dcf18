"""What was scrubbed, private, excluded or erased is nowhere, and all else is there."""

import io
import json
import shutil
import time
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from itertools import count

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, rule, run_state_machine_as_test

from pipeline import cli
from pipeline.base import times
from tests.faults.outcome import holding
from tests.hook.background import taken
from tests.hook.calls import context_of, fire
from tests.page.visiting import Visitor
from tests.support.chats import Chat
from tests.support.made_up import random_text
from tests.test_mcp import call

ESCAPES = "\x1b]0;title\x07 \x9b2J \u202eright \u2066isolate"
ACTIVE = set("\x1b\x07\x9b\u202e\u2066")


def command(*words):
    """All that it prints. It runs in this process, since the tests run hundreds."""
    output = io.StringIO()
    with redirect_stdout(output), redirect_stderr(output):
        assert cli.main(list(map(str, words))) == 0, output.getvalue()
    return output.getvalue()


def ways_out(user, folder, query):
    """What each of them gives in a project, by its name."""
    visitor, sessions = Visitor(), json.loads(command("sessions", "--json"))
    commands = [
        *(["sessions"], ["status"], ["export"], ["export", "--json"], ["brief"], ["learnings"]),
        *(["recall", query, "--keywords"], ["recall", query, "--keywords", "--json"]),
        *(["show", session["id"]] for session in sessions),
    ]
    project = sessions[0]["project"] if sessions else ""
    pages = ["/", "/health", *(("/sessions", "/brief", "/learnings") if project else ())]
    pages += [f"/sessions/claude-code/{session['id']}" for session in sessions]
    with taken("capture"):
        reply = fire(user, "SessionStart", Chat(user, folder))
    return {
        **{" ".join(words): command(*words) for words in commands},
        **{page: visitor.open(page, project=project).text for page in pages},
        "hook": context_of(reply) + reply.get("systemMessage", ""),
        "recall tool": call(folder, "recall", query=query, keywords=True),
        **{
            f"read {session['id']}": "".join(
                call(folder, "read_session", session=session["id"], exchange=number)
                for number in range(session["exchanges"])
            )
            for session in sessions
        },
    }


@dataclass
class Followed:
    """A chat, and the words of it that must be remembered."""

    chat: Chat
    is_barred: bool = False
    words: list[str] = field(default_factory=list)


class Person(RuleBasedStateMachine):
    """Someone who chats, and takes things back, in any order."""

    some = st.integers(0, 20)

    def __init__(self, user, shop, secret_project):
        super().__init__()
        self.user, self.shop, self.secret_project = user, shop, secret_project
        self.chats, self.hidden, self.secrets, self.ruled_out = [], [], [], []
        self.numbers = count(1000)
        for folder in (user.data, user.home / ".claude"):
            shutil.rmtree(folder, ignore_errors=True)
        user.configure(exclude=[secret_project])

    def word(self):
        return f"quoll{next(self.numbers)}"

    def hide(self, text=None):
        self.hidden.append(text or self.word())
        return self.hidden[-1]

    def say(self, which, prompt="", answer=""):
        followed = self.chats[which % len(self.chats)]
        asked, answered = self.word(), self.word()
        followed.chat.say(f"Explain {asked}. {prompt}", f"We chose {answered} for it. {answer}")
        (self.hidden if followed.is_barred else followed.words).extend([asked, answered])
        return followed

    def bar(self, followed):
        self.hidden += followed.words
        followed.words, followed.is_barred = [], True

    def take_a_word(self, which):
        words = self.chats[which % len(self.chats)].words
        return self.hide(words.pop(which % len(words))) if words else None

    @initialize()
    def begin(self):
        self.start_a_chat(is_excluded=False)

    @rule(is_excluded=st.booleans())
    def start_a_chat(self, is_excluded):
        folder = self.secret_project if is_excluded else self.shop
        self.chats.append(Followed(Chat(self.user, folder), is_barred=is_excluded))
        self.say(-1)

    @rule(which=some)
    def type_something_private(self, which):
        self.say(which, f"<private>{self.hide()}</private>", "It logs <private> there.")

    @rule(which=some)
    def paste_a_secret(self, which):
        secret = self.hide(random_text(next(self.numbers), 30))
        if not self.say(which, f"API_KEY={secret}", f"{secret} works.").is_barred:
            command("reseed", "--convert-only")
            self.secrets.append(secret)

    @rule(which=some)
    def repeat_a_secret_bare(self, which):
        for secret in self.secrets[-1:]:
            self.say(which, f"It says {secret} there.")
            command("remember", f"The gate {self.word()} opens with {secret}", "--private")

    @rule(which=some)
    def paste_the_marker(self, which):
        self.say(which, "\n```\n<no-memory>\n```")

    @rule(which=some)
    def type_the_marker(self, which):
        self.bar(self.say(which, "<no-memory>"))

    @rule(which=some)
    def dictate(self, which):
        followed = self.chats[which % len(self.chats)]
        followed.chat.say(f"remember this: we deploy with {(word := self.word())}")
        (self.hidden if followed.is_barred else followed.words).append(word)

    @rule(which=some)
    def chat_in_a_pause(self, which):
        chat = self.chats[which % len(self.chats)].chat
        command("pause")
        chat.append("user", self.hide(), timestamp=times.now())
        chat.append("assistant", [{"type": "text", "text": self.hide()}], timestamp=times.now())
        time.sleep(0.002)
        command("resume")

    @rule(which=some)
    def erase_a_text(self, which):
        if word := self.take_a_word(which):
            command("erase", "--text", word, "--yes")

    @rule(which=some)
    def erase_a_session(self, which):
        followed = self.chats[which % len(self.chats)]
        if not followed.is_barred:
            command("reseed", "--convert-only")
            command("erase", "--session", followed.chat.id, "--yes")
            self.bar(followed)

    @rule(which=some)
    def add_a_rule(self, which):
        if word := self.take_a_word(which):
            self.ruled_out.append(word)
            rules = [{"kind": "Name", "text": text} for text in self.ruled_out]
            self.user.write(self.user.data / "rules.yaml", json.dumps({"rules": rules}))
            command("scrub", "--yes")

    @rule(options=st.sampled_from([(), ("--rebuild",), ("--reread",)]))
    def reseed(self, options):
        command("reseed", "--convert-only", *options)

    def teardown(self):
        command("reseed", "--convert-only")
        given = ways_out(self.user, self.shop, " ".join(["explain chose", *self.hidden[:9]]))
        for text in self.hidden:
            assert {path.name for path in holding(text, self.user.data)} <= {"rules.yaml"}
            assert [way for way, output in given.items() if text in output] == [], text
        for followed in self.chats:
            whole = [way for way in given if followed.chat.id in way or way == "export"]
            for word in followed.words:
                assert [way for way in whole if word not in given[way]] == [], word


def test_in_any_order_of_events(user, monkeypatch):
    monkeypatch.chdir(shop := user.repository())
    secret_project = user.repository("client")
    run_state_machine_as_test(
        lambda: Person(user, shop, secret_project),
        settings=settings(max_examples=6, stateful_step_count=16, phases=[Phase.generate]),
    )


@pytest.fixture
def shop(user, monkeypatch):
    monkeypatch.chdir(folder := user.repository())
    return folder


def test_no_way_out_gives_an_escape_sequence_or_turns_the_text(user, shop):
    chat = Chat(user, shop, branch=f"fix{ESCAPES}")
    chat.say(f"Why are the refunds {ESCAPES} wrong?", f"We changed refunds {ESCAPES} to round up.")
    command("reseed", "--convert-only")
    command("remember", f"Refunds {ESCAPES} round up")
    given = ways_out(user, shop, "refunds")
    assert "round up" in given["hook"]
    assert [way for way, output in given.items() if ACTIVE & set(output)] == []
    for read_back in (user.json("show", chat.id), user.json("export")[0]):
        assert ESCAPES in read_back["exchanges"][0]["prompt"]


def test_a_new_rule_holds_at_once_for_learnings(user, shop):
    Chat(user, shop).say("How do we deploy?", "We deploy to Okapi first.")
    command("reseed", "--convert-only")
    command("remember", "We deploy to Okapi first", "--private")
    user.write(user.data / "rules.yaml", "rules: [{kind: Name, text: Okapi}]")
    given = ways_out(user, shop, "deploy")
    given["check"] = call(shop, "check_learning_exists", topic="", decision="We deploy to first")
    assert "[REDACTED] first" in given["learnings"]
    assert [way for way, output in given.items() if "Okapi" in output] == []
