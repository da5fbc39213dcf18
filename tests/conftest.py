"""Every test runs in a scratch home, with a cleared environment."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support.embedder import serving_embeddings
from tests.support.user import DOWNLOAD_VARIABLES, PROGRAMS, User

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

CACHE = Path(os.environ.get("TEST_CACHE") or Path(__file__).parent.parent / ".cache")
SHARED = os.environ.get("TEST_DATA")
KEPT = ("SYSTEMROOT", "COMSPEC", "PATHEXT", "TEMP", "TMP", "PYTEST_", "TEST_", *DOWNLOAD_VARIABLES)


def pytest_collection_modifyitems(items):
    for item in items:
        if {"cheap_palace", "real_palace"} & set(item.fixturenames):
            item.add_marker("palace")
        if not (item.get_closest_marker("palace") or item.get_closest_marker("client")):
            item.add_marker("quick")


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    """A person with an empty home. This process has their environment, and is in their home."""
    search_path = os.pathsep.join([str(PROGRAMS), os.environ.get("PATH", os.defpath)])
    for name in list(os.environ):
        if not name.startswith(KEPT):
            monkeypatch.delenv(name)
    person = User(tmp_path.resolve() / "home")
    for name, value in (person.variables | {"PATH": search_path}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(person.home)
    return person


@pytest.fixture(scope="session")
def embedder():
    with serving_embeddings() as server:
        yield server


@pytest.fixture
def cheap_palace(embedder, user, monkeypatch):
    """The real MemPalace, with a quick stand-in for its model. `.texts` is all that it embedded."""
    for name, value in embedder.variables.items():
        monkeypatch.setenv(name, value)
    embedder.texts.clear()
    return embedder


@pytest.fixture(scope="session")
def model_folder():
    """MemPalace's default model, with its quantised twin, downloaded once."""
    folder = CACHE / "models"
    if not folder.exists():
        CACHE.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
            fetch = (
                "from pipeline.views.palace.model import *; "
                "provide(None); provide_quantised(None); print(folder())"
            )
            kept = {name: value for name, value in os.environ.items() if name.startswith(KEPT)}
            fetched = subprocess.check_output(
                [shutil.which("python", path=PROGRAMS), "-c", fetch],
                env=kept | User(Path(scratch)).variables,
                text=True,
            )
            if not folder.exists():
                Path(fetched.strip()).rename(folder)
    return folder


@pytest.fixture
def real_palace(model_folder, user, monkeypatch):
    """The real MemPalace with its real model."""
    monkeypatch.setenv("PALACE_KEEPER_MODEL_DIR", str(model_folder))


@pytest.fixture(scope="session")
def shared():
    """Other people's transcripts and data sets, which are not part of this repository."""
    if not SHARED:
        pytest.skip("TEST_DATA does not name a folder with samples/ and bench/")
    return Path(SHARED)
