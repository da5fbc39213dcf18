import pytest

from tests.hook.conftest import no_miner, no_worker, nothing_left_running

__all__ = ["no_miner", "no_worker", "nothing_left_running"]

collect_ignore = ["test_more_hosts.py"]  # .ci/run-more-hosts names it

pytest.register_assert_rewrite("tests.clients.scenario")


@pytest.fixture
def shop(user):
    return user.repository("my shop")
