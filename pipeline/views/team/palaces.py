"""The team's palace, as MemPalace is to see it: all of it for search, our own part for filing."""

import json
import os
from functools import partial
from hashlib import sha256
from pathlib import Path

from pipeline.base import folders
from pipeline.base.files import write_private
from pipeline.views.palace import program
from pipeline.views.palace.program import Palace
from pipeline.views.team import connection
from pipeline.views.team.choices import Shared
from pipeline.views.team.membership import Team

COLLECTION = "mempalace_drawers"
LONGEST_NAME = 63  # of a table, in PostgreSQL


def own_part(team: Team, installation: str) -> Palace:
    """What one installation filed. Only `opened` adds what MemPalace needs to reach it."""
    return _palace(team, installation, own_namespace(team), _folder(team) / installation)


def whole(team: Team, folder: Path | None = None) -> Palace:
    return _palace(team, "palace-keeper", team.namespace, folder or _folder(team) / "whole")


def opened(team: Team, palace: Palace, *, exists: bool = True) -> Palace:
    if exists:
        _write_pointers(palace)
    address = connection.for_mempalace(team, application_name=palace.name)
    variables = {**palace.variables, "MEMPALACE_PGVECTOR_DSN": address}
    return palace._replace(variables=variables, unset=connection.diversions(team))


def own_namespace(team: Team) -> str:
    return f"{team.namespace}_own_view"


def table_of(namespace: str) -> str:
    """MemPalace's name for a shared namespace's drawers."""
    name = f"{_prefix(namespace)}_{COLLECTION}"
    return name if len(name) <= LONGEST_NAME else f"{name[:50]}_{_digest(name, 12)}"


def model() -> str:
    """Vectors from two models cannot be compared, even if they are of one length."""
    name = program.users_choice("embedding_model") or "minilm"
    served = program.users_choice("embedding_api_model") if name == "openai-compat" else ""
    return f"{name}:{served}" if served else name


def _palace(team: Team, name: str, namespace: str, folder: Path) -> Palace:
    # Of the person's MemPalace settings only the model counts. Others would change the table.
    embedding = {
        f"MEMPALACE_{key.upper()}": str(value)
        for key, value in program.users_config().items()
        if key.startswith("embedding") and value is not None
    }
    variables = {key: value for key, value in embedding.items() if not os.environ.get(key)} | {
        "MEMPALACE_CONFIG_DIR": str(folder.parent),
        "MEMPALACE_PALACE_PATH": str(folder),
        "MEMPALACE_BACKEND": "pgvector",
        "MEMPALACE_BACKEND_EXPLICIT": "pgvector",
        "MEMPALACE_PGVECTOR_NAMESPACE": "",
        "MEMPALACE_PGVECTOR_SHARED_NAMESPACE": namespace,
        "MEMPALACE_CLI_WRITE_ROUTING": "direct",
        "MEMPALACE_KG_HALLWAY_MIN_COUNT": str(2**31),  # none: they would outlast an erase
    }
    settings = team.settings._replace(palace=None, extract="exchange")
    return Palace(name, folder, variables, settings, partial(Shared, team), team.author)


def _write_pointers(palace: Palace) -> None:
    """Without one MemPalace reads nothing until it has filed; without the other it counts all."""
    namespace = palace.variables["MEMPALACE_PGVECTOR_SHARED_NAMESPACE"]
    target = {
        "host": "",
        "port": 5432,
        "dbname": "",
        "namespace": None,
        "shared_namespace": namespace,
        "palace_hash": _digest(str(palace.folder), 16),
        "table_prefix": _prefix(namespace),
    }
    embedder = {"model_name": model().partition(":")[0], "dimension": 0}
    pointers = {
        "pgvector_backend.json": {"backend": "pgvector", "schema_version": 1, "pgvector": target},
        "mempalace_embedder.json": {COLLECTION: embedder},
    }
    for name, content in pointers.items():
        write_private(palace.folder / name, json.dumps(content), durable=False)


def _folder(team: Team) -> Path:
    return Path(os.path.realpath(folders.derived())) / "team" / team.namespace


def _prefix(namespace: str) -> str:
    return f"mempalace_{namespace}_{_digest(chr(0) + namespace, 12)}"


def _digest(text: str, length: int) -> str:
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:length]
