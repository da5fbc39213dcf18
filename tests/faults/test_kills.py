"""`kill -9` at seeded moments. `TEST_KILLS=200` is the long form, and `TEST_SEED` picks others.

Add `-rP` to see each moment. One kill in ten is of a command that runs the real MemPalace,
and one in ten of a command that keeps vectors.
"""

import os
import random
import signal
import subprocess
import sys
from itertools import pairwise

import pytest

from pipeline import settings
from pipeline.views.palace.client import connect
from pipeline.views.palace.program import own_palace
from tests.faults import scenarios
from tests.faults.trial import Trial
from tests.support.chats import Chat
from tests.support.palace import drawers, palace_folder

KILLS = int(os.environ.get("TEST_KILLS", "31"))
SEED = os.environ.get("TEST_SEED", "0")
WITH_PALACE = WITH_VECTORS = KILLS // 10


def shares(kills, among):
    """Each scenario with its number of kills. Two at least, to be worth preparing."""
    among = among[: max(kills // 2, 1)]
    return [
        pytest.param(scenario, len(range(place, kills, len(among))), id=scenario.__name__)
        for place, scenario in enumerate(among)
    ]


def gaps(trial):
    return [later - earlier for earlier, later in pairwise(trial.moments)]


def kill(trial, step, delay, victim):
    """Whether the command was still running."""
    trial.reset()
    process = trial.start(step, delay, victim)
    _, errors = process.communicate()
    is_hit = process.returncode == -signal.SIGKILL
    print(f"{'Hit' if is_hit else 'Missed'}: {victim}, {delay:.4f} s after step {step}")
    assert is_hit or process.returncode == 0, errors
    trial.check_recovery()
    return is_hit


def kill_among(trial, candidates, kills, chance):
    """Half of the kills come just before one of these steps, and half on the way to the next."""
    waits = gaps(trial)
    steps = chance.sample(candidates, min(kills, len(candidates)))
    steps += chance.choices(candidates, k=kills - len(steps))
    hits = [
        kill(trial, step + 1, number % 2 * chance.uniform(0, waits[step]), "alone")
        for number, step in enumerate(steps)
    ]
    assert sum(hits) >= kills / 2


@pytest.mark.parametrize(
    ("scenario", "kills"), shares(KILLS - WITH_PALACE - WITH_VECTORS, scenarios.ALL)
)
def test_a_killed_command_is_made_good(user, idle_palace, scenario, kills):
    trial, chance = Trial(user, scenario), random.Random(f"{SEED} {scenario.__name__}")
    kill_among(trial, range(len(gaps(trial))), kills, chance)


@pytest.mark.parametrize(("scenario", "kills"), shares(WITH_VECTORS, scenarios.WRITING_VECTORS))
def test_a_kill_while_vectors_are_written_is_made_good(user, real_palace, scenario, kills):
    user.configure(mempalace_command=["true"])
    trial, chance = Trial(user, scenario), random.Random(f"{SEED} {scenario.__name__}")
    assert trial.expected["vectors"]
    steps = [step for step, place in enumerate(trial.places) if "vectors.sqlite3" in place]
    kill_among(trial, steps, kills, chance)


@pytest.mark.timeout(3600)
@pytest.mark.parametrize(
    ("scenario", "kills"), shares(WITH_PALACE, scenarios.WRITING_TO_THE_PALACE)
)
def test_a_kill_while_mempalace_works_is_made_good(user, cheap_palace, scenario, kills):
    """In turn with MemPalace, and without it, so that it runs on beside the next command."""
    trial = Trial(user, scenario, with_palace=True)
    waits, chance = gaps(trial), random.Random(f"{SEED} {scenario.__name__}")
    for number, step in enumerate(chance.choices(range(len(waits)), weights=waits, k=kills)):
        # MemPalace spends the first half of its time on imports.
        delay = chance.uniform(0.5, 0.95) * waits[step]
        kill(trial, step + 1, delay, ("group", "alone")[number % 2])


def test_a_palace_that_was_killed_in_the_middle_of_a_commit_is_written_again(user, cheap_palace):
    """The moment is too short for a seeded kill to find it every time."""
    half_a_commit = (
        "import os, sqlite3, sys; file = sqlite3.connect(sys.argv[1]);"
        "file.executescript('PRAGMA cache_size = 1; BEGIN; CREATE TABLE half (text);"
        "INSERT INTO half VALUES (randomblob(500000))'); os._exit(0)"
    )
    Chat(user, user.repository()).say("Why is the wombat slow?")
    assert scenarios.run("reseed") == 0
    user.run("-c", half_a_commit, palace_folder() / "chroma.sqlite3", program=sys.executable)
    assert (palace_folder() / "chroma.sqlite3-journal").exists()
    assert scenarios.run("erase", "--text", "wombat", "--yes") == 0
    assert [text[:26] for *_, text in drawers()] == ["> Why is the [ERASED] slow"]


HALF_MADE = {
    "no tables": "open(sys.argv[1] + '/chroma.sqlite3', 'w')",
    "empty tables": "import chromadb; chromadb.PersistentClient(sys.argv[1])",
}


@pytest.mark.parametrize("making", HALF_MADE.values(), ids=HALF_MADE)
def test_a_palace_that_was_killed_before_it_had_a_collection_is_filled(user, cheap_palace, making):
    palace_folder().mkdir(parents=True)
    user.run("-c", f"import sys; {making}", palace_folder(), program=sys.executable)
    Chat(user, user.repository()).say("Why is the wombat slow?")
    assert scenarios.run("reseed") == 0
    assert [text[:24] for *_, text in drawers()] == ["> Why is the wombat slow"]


def test_a_purge_that_is_killed_with_the_palace_emptied_loses_no_drawer(
    user, cheap_palace, monkeypatch
):
    """MemPalace embeds all into a spare collection, deletes the real one, and embeds all again."""

    class Fatal(list):
        def __iadd__(self, texts):
            self.extend(texts)
            if self.count(foreign) == 2:
                os.killpg(purge.pid, signal.SIGKILL)
            return self

    foreign = "A drawer that somebody else filed, and that we cannot make again."
    Chat(user, user.repository()).say("Why is the wombat slow?")
    assert scenarios.run("reseed") == 0
    with connect(own_palace(settings.load()), timeout=120, read_only=False) as server:
        server.call("add_drawer", wing="notes", room="general", content=foreign)
    with monkeypatch.context() as patched:
        patched.setattr(cheap_palace, "texts", Fatal())
        purge = subprocess.Popen(["palace-keeper", "erase", "--purge"], start_new_session=True)
        assert purge.wait() == -signal.SIGKILL
    assert scenarios.run("erase", "--purge") == scenarios.run("reseed") == 0
    assert [text[:24] for *_, text in drawers()] == [foreign[:24], "> Why is the wombat slow"]
    assert not os.path.exists(f"{palace_folder()}.backup")
