import pytest

from tests.hook.background import wait_until_idle


@pytest.fixture(autouse=True)
def nothing_left_running(user):
    yield
    wait_until_idle(user)


@pytest.fixture
def shop(user):
    return user.repository("my shop")
