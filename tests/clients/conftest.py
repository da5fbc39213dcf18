import pytest

from tests.hook.conftest import no_miner, nothing_left_running

__all__ = ["no_miner", "nothing_left_running"]


@pytest.fixture
def shop(user):
    return user.repository("my shop")
