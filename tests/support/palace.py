"""Looking into the palace with MemPalace's own server, and stand-ins for one that misbehaves."""

import sys

from pipeline import settings
from pipeline.views.palace.client import connect
from pipeline.views.palace.program import own_palace


def drawers():
    """Every drawer as (wing, source's name, mode, position, text), sorted."""
    with connect(own_palace(settings.load()), timeout=120) as server:
        ids = [drawer["drawer_id"] for drawer in server.drawers()]
        batches = (ids[start : start + 100] for start in range(0, len(ids), 100))
        found = [d for b in batches for d in server.call("get_drawers", drawer_ids=b)["results"]]
    fields = ("wing", "source_file", "extract_mode", "chunk_index")
    return sorted(
        (*(drawer["metadata"].get(name, "") for name in fields), drawer["content"])
        for drawer in found
        if drawer["metadata"].get("ingest_mode") != "registry"
    )


def palace_text():
    return "\n".join(drawer[-1] for drawer in drawers())


def palace_folder():
    return own_palace(settings.load()).folder


def stand_in(user, code):
    """A `mempalace_command` that runs this Python code instead."""
    return [sys.executable, str(user.write("stand_in.py", code))]
