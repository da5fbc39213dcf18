"""Eight sessions of three hosts fire hooks together during a bulk import, with `recall` running."""

import json
import re
import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from pipeline import health
from pipeline.archive import store
from pipeline.hook import queue
from pipeline.views import index
from tests.faults import processes
from tests.faults.scenarios import FILLER
from tests.hook.calls import send
from tests.hosts import formats
from tests.support.chats import START, Chat
from tests.support.palace import palace_text

OLD_CHATS, TURNS = 60, 3
HOSTS = ["claude-code", "copilot-cli", "vscode-transcript"] * 3


class LiveChat:
    def __init__(self, user, folder, number):
        self.user, self.folder, self.number = user, folder, number
        self.id, self.format = str(uuid.UUID(int=number + 1)), formats.FORMATS[HOSTS[number]]
        place = self.format.place.replace(formats.ID, self.id)
        self.path = user.home / place.replace("Code/", ".config/Code/")
        self.prompts = [f"Tell me of ticket{number}x{turn}." for turn in range(TURNS)]

    def live(self):
        self.fire("SessionStart")
        for count, prompt in enumerate(self.prompts, 1):
            self.fire("UserPromptSubmit", prompt=prompt)
            self.write(self.prompts[:count])
            self.fire("Stop")
        self.fire("SessionEnd")

    def write(self, prompts):
        records = self.format.records([formats.Turn(p, "Looking.", FILLER) for p in prompts])
        text = "".join(f"{json.dumps(record)}\n" for record in records)
        text = text.replace(formats.ID, self.id).replace(formats.FOLDER, str(self.folder))
        text = re.sub(r'"(prompt|event)-', rf'"\1-{self.number}-', text)  # or they pass for forks
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a") as file:
            file.write(text[file.tell() :])

    def fire(self, event, **fields):
        place = {"cwd": str(self.folder), "transcript_path": str(self.path)}
        payload = {"hook_event_name": event, "session_id": self.id, **place, **fields}
        assert "failed" not in send(self.user, payload, event).get("systemMessage", "")


def most_at_work(user, until):
    """The most processes of each kind at once. One that finds its lane taken only exits."""
    most = Counter()
    while not until.wait(0.05):
        kinds = (
            found[0]
            for pid, command in processes.running(user).items()
            if (found := re.search(r"pipeline\.capture \w+|mempalace mine", command))
            and ("mempalace" in found[0] or processes.holds_a_lock(pid))
        )
        most |= Counter(kinds)
    return most


def test_nothing_is_lost_or_doubled_and_nothing_stays_running(user, cheap_palace):
    shop = user.repository()
    old = [f"Tell me of ticket{number}old." for number in range(OLD_CHATS)]
    for number, prompt in enumerate(old):
        Chat(user, shop, start=START - timedelta(hours=number)).say(prompt, FILLER)
    chats = [LiveChat(user, shop, number) for number in range(8)]
    hooks_done, all_done = threading.Event(), threading.Event()

    def keep_recalling():
        while not hooks_done.is_set():
            assert isinstance(user.json("recall", "invoices", "--keywords", cwd=shop), list)

    with ThreadPoolExecutor(len(chats) + 3) as pool:
        census = pool.submit(most_at_work, user, all_done)
        others = [pool.submit(user.run, "reseed"), pool.submit(keep_recalling)]
        try:
            list(pool.map(LiveChat.live, chats))
        finally:
            hooks_done.set()
            failures = [each.exception() for each in others]
            processes.wait_until_none(user)
            all_done.set()

    assert failures == [None, None]
    assert census.result()["pipeline.capture capture"] == max(census.result().values()) == 1
    assert health.last_error() is None
    assert not any(map(queue.waiting, queue.LANES))
    sessions = list(store.sessions())
    said = sorted([*old, *(prompt for chat in chats for prompt in chat.prompts)])
    assert sorted(each.prompt for session in sessions for each in session.exchanges) == said
    assert {session.host for session in sessions} == {"claude-code", "copilot-cli", "vscode"}
    assert index.gaps() == []
    assert sorted(re.findall(r"Tell me of \w+\.", palace_text())) == said
