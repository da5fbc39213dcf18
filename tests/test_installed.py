"""The built package, outside the checkout. Its dependencies are borrowed from this environment."""

import shutil
import site
import sys
from pathlib import Path

import pytest

from tests.support.chats import Chat
from tests.support.made_up import github_token
from tests.support.palace import palace_text

CHECKOUT = Path(__file__).parent.parent
PACKAGED = (
    "palace_keeper.py",
    "pipeline",
    "configs",
    "schemas",
    "pyproject.toml",
    "README.md",
    "LICENSE",
    ".gitignore",
)


@pytest.fixture
def clone(user):
    clone = user.repository("clone")
    for name in PACKAGED:
        copy = shutil.copytree if (CHECKOUT / name).is_dir() else shutil.copy
        copy(CHECKOUT / name, clone / name)
    user.git(clone, "add", ".")
    user.git(clone, "commit", "-m", "release")
    return clone


@pytest.mark.parametrize("form", ["wheel", "git"])
def test_it_runs_beside_a_users_own_pipeline_and_doit_files(user, clone, cheap_palace, form):
    def python(*arguments, program=sys.executable):
        return user.run(*arguments, program=str(program)).stdout.strip()

    package = f"git+{clone.as_uri()}"
    if form == "wheel":
        python("-m", "build", "--no-isolation", "--outdir", "dist", clone)  # by way of the sdist
        (package,) = user.home.glob("dist/*.whl")
    python("-m", "venv", "--without-pip", "a venv")
    programs = user.home / "a venv" / ("Scripts" if sys.platform == "win32" else "bin")
    own_python = shutil.which("python", path=programs)
    packages = python(
        "-c", "import sysconfig as s; print(s.get_path('purelib'))", program=own_python
    )
    user.write(Path(packages, "borrowed.pth"), "\n".join(site.getsitepackages()))
    options = ("--no-deps", "--no-build-isolation", "--ignore-installed", "--no-index")
    python("-m", "pip", "install", *options, package, program=own_python)
    shutil.rmtree(clone / "configs")

    shop = user.repository()
    for name in ("dodo.py", "pipeline/__init__.py", "mempalace/__init__.py"):
        user.write(shop / name, "raise SystemExit('the wrong code ran')")
    user.write(shop / "pyproject.toml", '[tool.doit]\nloader = "theirs"\n')
    Chat(user, shop).say(f"The queue is zebra-jobs, and {github_token()} opens it.")
    installed = shutil.which("palace-keeper", path=programs)
    assert user.json("reseed", program=installed, cwd=shop)["filed"] == 1
    assert "The queue is zebra-jobs, and [REDACTED] opens it." in palace_text()
