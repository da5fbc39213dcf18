"""Three computers, and a sync tool that delivers some files and not others.

`TEST_MIRRORS=100` is the long form, and `TEST_SEED` picks other histories.
"""

import os
import random
from datetime import timedelta
from itertools import count, permutations

import pytest

from pipeline.archive import ledger
from pipeline.learnings import stored
from tests.faults.outcome import holding
from tests.mirror.computers import snapshot
from tests.support.chats import START

STEPS = 40


class History:
    """Every word is said once, so that it is plain which of them must remain."""

    def __init__(self, computers, chance):
        self.computers, self.chance, self.numbers = computers, chance, count(100)
        self.chats = {each: [] for each in computers}
        self.words = {}  # each with its chat, or None for a learning's
        self.erased = set()
        self.erased_chats = set()

    def word(self, chat=None):
        self.words[word := f"w{next(self.numbers)}x"] = chat
        return word

    def start_chat(self, computer):
        chat = computer.chat(start=START + timedelta(days=next(self.numbers) - 100))
        self.chats[computer].append(chat)
        self.say(computer, chat)

    def say(self, computer, chat=None):
        for each in [chat] if chat else self.some(self.chats[computer]):
            first, second = self.word(each), self.word(each)
            each.say(f"Is {first} near {second}?", f"Yes, {second} is near {first}.")

    def remember(self, computer):
        computer.do("remember", "--topic", self.word(), self.word())

    def replace(self, computer):
        for old in self.some(computer.ask("learnings")):
            computer.do("remember", "--topic", self.word(), self.word(), "--replaces", old["id"])

    def remove(self, computer):
        for old in self.some(computer.ask("learnings")):
            computer.do("learnings", "remove", old["id"])
            self.erased |= {old["topic"], old["decision"]}

    def pin(self, computer):
        for session in self.some(sorted(computer.sessions())):
            computer.do("brief", self.chance.choice(("--pin", "--hide", "--reset")), session)

    def erase_text(self, computer):
        known = repr((computer.sessions(), computer.ask("learnings", "--replaced")))
        for word in self.some([word for word in self.words if word in known]):
            computer.do("erase", "--text", word, "--yes")
            self.erased.add(word)

    def erase_session(self, computer):
        computer.sync()
        for session in self.some(sorted(computer.sessions())):
            computer.do("erase", "--session", session, "--yes")
            self.erased_chats.add(session)

    def erase_day(self, computer):
        for chat in self.some([chat for chats in self.chats.values() for chat in chats]):
            day = chat.time.date().isoformat()
            computer.do("erase", "--since", day, "--until", day, "--yes")
            self.erased_chats.add(chat.id)

    def run(self, computer):
        computer.sync()
        for other in (each for each in self.computers if each is not computer):
            share = self.chance.choice((0, 0.5, 1, 1))
            computer.deliver_to(other, only=lambda _, share=share: self.chance.random() < share)

    def some(self, things):
        return self.chance.sample(things, min(len(things), 1))


@pytest.mark.parametrize("seed", range(int(os.environ.get("TEST_MIRRORS", "2"))))
def test_they_end_the_same_with_nothing_lost_and_nothing_erased_left(computer, seed):
    chance = random.Random(f"{os.environ.get('TEST_SEED', '0')} {seed}")
    computers = [computer(name, view=True) for name in ("one", "two", "three")]
    history = History(computers, chance)
    weights = {"run": 10, "start_chat": 4, "say": 3, "remember": 2, "erase_text": 4}
    weights |= dict.fromkeys(("replace", "remove", "pin", "erase_session", "erase_day"), 1)
    for step in chance.choices(list(weights), list(weights.values()), k=STEPS):
        getattr(history, step)(chance.choice(computers))
    for turn in range(3):
        for each in computers:
            assert "arrived" not in each.sync().stderr or not turn
        for sender, receiver in permutations(computers, 2):
            sender.deliver_to(receiver)
    before = [snapshot(each.shared) for each in computers]
    for each in computers:
        each.sync()
    assert [snapshot(each.shared) for each in computers] == before
    first, *others = map(memory_of, computers)
    assert others == [first, first]
    for word, chat in history.words.items():
        if word in history.erased or (chat and chat.id in history.erased_chats):
            assert [holding(word, top) for c in computers for top in (c.data, c.shared)] == [[]] * 6
        else:
            assert word in repr(first)


def memory_of(computer):
    with computer.in_use():
        return computer.sessions(), sorted(stored.read()), ledger.read("brief")
