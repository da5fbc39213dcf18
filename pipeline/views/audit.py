"""Comparing the archive with the index and the palace, and mending the gaps."""

from collections import Counter

from pipeline.archive import store
from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.base.terminal import counted
from pipeline.privacy import erasures
from pipeline.settings import Settings
from pipeline.views import index
from pipeline.views.palace import miner, record, segments, shelf, writer
from pipeline.views.palace.client import connect
from pipeline.views.palace.program import Palace, own_palace


def find_and_mend(settings: Settings) -> list[str]:
    """What was wrong, and is now mended. Raises `UserError` for what could not be."""
    damaged_before = set(folders.damaged().glob("*"))
    sessions = {session.key for session in store.sessions()}
    damaged = sorted(set(folders.damaged().glob("*")) - damaged_before)
    findings = [
        f"A damaged session was set aside as {path}. `palace-keeper reseed` makes it again if its "
        "transcript remains."
        for path in damaged
    ]
    if gaps := index.gaps():
        index.Index().discard()
        index.Index().update(None)
        findings.append(f"Made the index again, for {counted(len(gaps), 'gap')}. {gaps[0]}")
    if behind := record.unfiled(settings):
        findings.append(f"Filed {counted(len(behind), 'session')} that the palace did not have.")
    _mine(settings)
    if palace_findings := _reopen_gaps(own_palace(settings), sessions):
        _mine(settings)
    return findings + palace_findings


def _mine(settings: Settings) -> None:
    if errors := miner.mine(settings).errors:
        raise UserError(errors[0])


def _reopen_gaps(palace: Palace, sessions: set[str]) -> list[str]:
    """Retire each segment that is not whole in the palace, and delete drawers with no segment."""
    if not record.has_drawers(palace):
        return []
    with (
        writer.turn(),
        connect(palace, timeout=palace.settings.mine_timeout, read_only=False) as server,
    ):
        found: Counter[tuple[str, str]] = Counter()
        expected, strays = {}, []
        erased = erasures.read().sessions
        for drawer in server.drawers():
            facts = drawer["metadata"]
            if parsed := segments.parse_name(facts.get("source_file") or ""):
                place = (facts.get("extract_mode", "exchange"), facts["source_file"])
                found[place] += 1
                expected[place] = facts.get("chunk_total", 1)
                if parsed[0] in erased:
                    strays.append(drawer["drawer_id"])
        server.delete(strays)
        broken = {
            path: key
            for mode in ("exchange", "general")
            for key, paths in shelf.by_session(palace.shelf / mode).items()
            for path in paths
            # The general mode rightly finds nothing in many segments.
            if found[mode, path.name] < expected.get((mode, path.name), mode == "exchange")
            and path.suffix not in (shelf.HELD, shelf.WAITING)
            and key in sessions
        }
        record.reopen(palace, set(broken.values()))
        shelf.retire(list(broken), wanted={})
    findings = [f"Filed {path.name} again: drawers of it were missing." for path in sorted(broken)]
    if strays:
        findings.append(f"Deleted {counted(len(strays), 'drawer')} of erased sessions.")
    return findings
