"""A whole home as the first release left it. In the fixture, a leading dot is spelt `dot.`."""

from pathlib import Path

from tests.support.user import PROGRAMS

FIXTURE = Path(__file__).parent.parent / "fixtures" / "home-1"


def restore_home(user):
    """Returns the repository in which palace-keeper is installed."""
    places = {b"/home/user": bytes(user.home), b"/opt/tools/bin": bytes(Path(PROGRAMS))}
    for name in ("shop", "blog"):
        user.repository(name, remote=f"https://example.com/acme/{name}.git")
    for path in filter(Path.is_file, FIXTURE.rglob("*")):
        content = path.read_bytes()
        for neutral, here in () if content.startswith(b"SQLite") else places.items():
            content = content.replace(neutral, here)
        user.write(path.relative_to(FIXTURE).as_posix().replace("dot.", "."), content).chmod(0o700)
    return user.home / "shop"
