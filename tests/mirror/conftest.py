import pytest

from tests.mirror.computers import Computer


@pytest.fixture
def folder(tmp_path):
    return tmp_path.resolve() / "shared"


@pytest.fixture
def computer(tmp_path, folder):
    """Makes one. With a `view`, it has its own copy of the folder, and files take their time."""

    def make(name, *, view=False, join=True):
        made = Computer(
            tmp_path.resolve() / name, folder.with_name(f"{name}-view") if view else folder
        )
        if join:
            made.join()
        return made

    return make


@pytest.fixture
def laptop(computer):
    return computer("laptop")


@pytest.fixture
def desktop(computer):
    return computer("desktop")
