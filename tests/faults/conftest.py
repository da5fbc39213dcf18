import sys

import pytest

pytest.register_assert_rewrite("tests.faults.trial", "tests.faults.outcome")

if sys.platform != "linux":  # these tests need its signals, mounts and /proc
    collect_ignore_glob = ["test_*.py"]


@pytest.fixture
def idle_palace(user, monkeypatch):
    """A MemPalace that agrees to everything at once. Segments are still cut, staged and retired."""
    monkeypatch.setenv("MEMPALACE_EMBEDDING_MODEL", "openai-compat")
    user.configure(mempalace_command=["true"])
