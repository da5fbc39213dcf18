"""All that a run leaves behind, in a form in which two runs can be compared."""

import json
import re
from pathlib import Path

from pipeline.base import folders
from pipeline.base.files import PARTIAL_SUFFIX
from pipeline.views import index, vectors
from pipeline.views.index import database
from tests.support.palace import drawers, palace_folder

INDEX_QUERIES = (
    "SELECT * FROM sessions",
    "SELECT * FROM statements",
    "SELECT key, position, project, words.* FROM passages JOIN words ON words.rowid = number",
)


def outcome(*, with_palace=False):
    found = {
        "archive": _files(folders.archive(), _without_clock),
        "segments": _files(folders.segments(), _segment),
        "index": _index(),
        "vectors": _vectors(),
        "mirror": _mirror(),
        "user's files": users_files(),
        "leftovers": list(Path.home().rglob(f"*{PARTIAL_SUFFIX}")),
    }
    return found | {"palace": drawers() if with_palace else None}


def mirror_folder():
    return Path.home() / "mirror"


def _mirror():
    """Whoever sent them: a subfolder's name is random, and a ledger's revision counts the runs."""
    sessions = mirror_folder().glob("*/sessions/*/*.json")
    ledgers = (json.loads(path.read_bytes()) for path in mirror_folder().glob("*/ledger.json"))
    return (
        sorted(str(json.loads(path.read_bytes())["session"]) for path in sessions),
        sorted(str(each | {"revision": 0, "erased": each["erased"]["erased"]}) for each in ledgers),
    )


def users_files():
    others = (mirror_folder(), folders.home(), palace_folder().parent, Path.home() / ".mempalace")
    return {
        path: (path.read_bytes(), path.stat().st_mode)
        for path in Path.home().rglob("*")
        if path.is_file()
        and {".git", ".cache"}.isdisjoint(path.relative_to(Path.home()).parts)
        and path.suffix != PARTIAL_SUFFIX
        and not any(map(path.is_relative_to, others))
    }


def _files(folder, read):
    paths = (path for path in folder.rglob("*") if path.is_file() and path.name != "filed.json")
    return {
        str(path.relative_to(folder)): read(path)
        for path in paths
        if path.parent.name != "damaged" and path.suffix != PARTIAL_SUFFIX
    }


def _without_clock(path):
    """Some pages of the ledger note when a command ran."""
    text = path.read_text(encoding="utf-8")
    if path.parent.name != "ledger":
        return text
    entries = json.loads(text)["entries"]
    if path.stem == "secrets":  # its key is random
        return len(entries["digests"]), entries["pending"]
    if path.stem == "erased-text":
        return set(entries)
    if path.stem == "mirror":
        return entries["folder"], len(entries["computers"])
    if path.stem == "erased":
        return entries | {"spans": {(since, project) for since, _, project in entries["spans"]}}
    return set(entries) if path.stem == "learning-logs" else entries


def _segment(path):
    """MemPalace dates a drawer by its file."""
    return path.read_bytes(), round(path.stat().st_mtime, 3)


def _index():
    assert index.gaps() == []
    if not database.path().exists():
        return []
    with database.reading() as connection:
        return [sorted(map(repr, connection.execute(query))) for query in INDEX_QUERIES]


def _vectors():
    assert vectors.behind() == []
    return list(vectors.database.rows(sorted(vectors.database.stamps())))


def holding(text, folder):
    """The files below a folder that have this text in their bytes or name, in any letter case."""
    wanted = re.compile(re.escape(text).encode(), re.IGNORECASE)
    return [
        path
        for path in folder.rglob("*")
        if wanted.search(bytes(path.relative_to(folder)))
        or (path.is_file() and wanted.search(path.read_bytes()))
    ]
