import pytest

from tests.recall.place import Place


@pytest.fixture
def shop(user):
    return Place(user, "shop")


@pytest.fixture
def blog(user):
    return Place(user, "blog")
