"""Cutting a session into segments, the small text files that MemPalace mines."""

import re
from typing import NamedTuple
from zlib import crc32

from pipeline.base import times
from pipeline.model.session import Exchange, Session

# MemPalace embeds a changed file whole, so a growing session redoes its last segment: at four
# exchanges that wastes a tenth, and fewer would cost more in MemPalace's overhead for each file.
EXCHANGES = 4
MINED_NOTES = {"plan": "Approved plan", "choice": "Decided", "commit": "Commit", "observation": ""}


class Segment(NamedTuple):
    name: str
    text: str
    mtime: float  # follows the text, since MemPalace tells a change by the mtime alone


def cut(session: Session, *, first: int = 0, shared: bool = False) -> list[Segment]:
    """The segments of a session's exchanges from position `first` on.

    A `shared` one is read without our archive. So its name has the chat's time, which MemPalace
    does not keep, and a prompt's further lines start with a tab, which tells them from the answer.
    """
    segments = []
    for start in range(0, len(session.exchanges), EXCHANGES):
        exchanges = session.exchanges[max(start, first) : start + EXCHANGES]
        # Anything in the palace can reach a model through MemPalace's own server.
        if shown := [each for each in exchanges if "sensitive" not in each.marks]:
            segments.append(_segment(session, start, shown, shared))
    return segments


def parse_name(name: str) -> tuple[str, range] | None:
    """The session's key and the exchanges' positions, if this is the name of a segment."""
    if match := re.fullmatch(r"([a-z0-9-]+)\.([a-z0-9_-]+)\.(\d{5,})(?:\.\d{8}T\d{6})?\.txt", name):
        return f"{match[1]}/{match[2]}", range(int(match[3]), int(match[3]) + EXCHANGES)
    return None


def time_in(name: str) -> str:
    """The time in a shared segment's name, or nothing."""
    digits = re.search(r"\.(\d{4})(\d\d)(\d\dT\d\d)(\d\d)(\d\d)\.txt$", name)
    return times.normalise("{}-{}-{}:{}:{}".format(*digits.groups())) if digits else ""


def without_origin(text: str) -> str:
    """A segment's or a drawer's text, without the lines that we add at its end."""
    return re.sub(r"(?:^|\n)\[session .*, part \d+, [\d-]*\][\s>]*$", "", text)


def grows_into(earlier: str, later: str) -> bool:
    """Whether a segment's later text takes nothing away from its earlier text."""
    return later.startswith(earlier.rpartition("\n[session ")[0] or earlier)


def _segment(session: Session, start: int, exchanges: list[Exchange], shared: bool) -> Segment:
    time = exchanges[0].time or session.started
    # The last line also keeps MemPalace from skipping a segment as the double of another.
    origin = f"[session {' '.join(session.id.split())}, part {start // EXCHANGES + 1}, {time[:10]}]"
    # With fewer than three prompts MemPalace would cut by paragraph, between prompt and answer.
    padding = ">\n" * (3 - len(exchanges))
    text = "\n\n".join(_exchange_text(each, shared) for each in exchanges)
    text += f"\n{origin}\n{padding}"
    seconds = max(times.parse(time).timestamp() if time else 0, 1e9)
    mtime = min(seconds, 4e9) - crc32(text.encode()) % 2_000_000 * 0.002
    date = "." + re.sub("[-:]", "", time[:19]) if shared and time else ""
    return Segment(f"{session.key.replace('/', '.')}.{start:05}{date}.txt", text, mtime)


def _exchange_text(exchange: Exchange, shared: bool) -> str:
    notes = {
        kind: [
            f"{label}: {text}" if label else text for each, text in exchange.notes if each == kind
        ]
        for kind, label in MINED_NOTES.items()
    }
    opening = exchange.prompt.strip() or "\n".join(notes.pop("plan") + notes.pop("observation"))
    opening = re.sub(r"\r\n?|\n", "\n\t", opening) if shared else opening
    rest = (exchange.answer, *(note for kind in notes.values() for note in kind))
    separator = "\n\n" if "\n" in opening else "\n"
    text = opening + separator + "\n".join(filter(None, rest))
    lines = re.sub(r"\r\n?", "\n", f"> {text}".rstrip())
    # To MemPalace any line that starts with ">" begins an exchange.
    return re.sub(r"(\n[^\S\n]*)>", r"\1\\>", lines)
