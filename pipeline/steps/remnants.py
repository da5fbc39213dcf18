"""Text of ours that is in no archived session: what damage or a killed run has left."""

import re
from pathlib import Path

from pipeline import folders
from pipeline.archive import store
from pipeline.files import clear_partial_files, write_private
from pipeline.palace import shelf
from pipeline.scrub import scrub
from pipeline.steps import traces

_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", '"': '"', "\\": "\\"}


def scrub_all() -> None:
    """What the rules find nothing in stays as it is, since it may be a chat's last copy."""
    clear_partial_files(folders.home(), and_below=True)
    for path in store.damaged_folder().glob("*"):
        # The rules know text, and would miss a secret that follows JSON's `\n`.
        text = re.sub(r"\\(.)", lambda match: _ESCAPED.get(match[1], match[0]), _text_of(path))
        if (cleaned := scrub(text)) != text:
            traces.ask_for_purge()
            write_private(path, cleaned)
    shelved = shelf.by_session(folders.segments())
    for key in shelved.keys() - store.stamps().keys():
        if tainted := [path for path in shelved[key] if scrub(text := _text_of(path)) != text]:
            traces.ask_for_purge()
            shelf.retire(tainted, wanted={})


def _text_of(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")
