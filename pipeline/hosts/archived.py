"""Our own archive's documents, from another machine, a container or `export`."""

import re
from collections.abc import Iterator
from pathlib import Path

from pipeline.model.session import Session

NAME = "archive"


def recognises(head: bytes) -> bool:
    return re.match(rb'[\s\[]*\{\s*"kind"\s*:\s*"palace-keeper-session"', head) is not None


def read(path: Path) -> Iterator[Session]:
    import json

    from pipeline.archive import document, migrations
    from pipeline.base import schema
    from pipeline.base.errors import UserError
    from pipeline.base.text import read_users_text

    try:
        loaded = json.loads(read_users_text(path))
    except (ValueError, RecursionError):
        raise UserError("it is an archived session that is cut short. Copy it again") from None
    for fields in loaded if isinstance(loaded, list) else [loaded]:
        try:
            fields = migrations.migrated("session", fields)
        except migrations.NewerFormat:
            raise UserError("it was written by a newer palace-keeper. Upgrade this one") from None
        except (ValueError, LookupError, TypeError, AttributeError):
            pass  # the schema says what is wrong with it
        schema.check(fields, "archive", source="it is a damaged archived session")
        yield document.decode(json.dumps(fields).encode())
