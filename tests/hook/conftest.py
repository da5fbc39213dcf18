import pytest

from tests.hook.background import taken, wait_until_idle
from tests.support.chats import Chat


@pytest.fixture(autouse=True)
def nothing_left_running(user):
    yield
    wait_until_idle(user)


@pytest.fixture
def no_miner(nothing_left_running):
    with taken("miner"):
        yield


@pytest.fixture
def no_worker(no_miner):
    with taken("capture"):
        yield


@pytest.fixture
def shop(user):
    return user.repository("shop")


@pytest.fixture
def chat(user, shop):
    return Chat(user, shop)


@pytest.fixture
def history(user, shop):
    """An earlier chat, archived and indexed, for a brief to tell of."""
    from pipeline import tasks
    from pipeline.ingest.job import Job

    earlier = Chat(user, shop).say(
        "We decided to call the invoice queue zebra-jobs, because billing owns that prefix.",
        "Done. The invoice queue is now called zebra-jobs.",
    )
    assert tasks.run(Job(mine=False, background=True)).converted == 1
    return earlier
