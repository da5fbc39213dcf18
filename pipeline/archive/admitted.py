"""What the archive's writer accepts. The import linter lets only `privacy.admit` make one."""

from typing import NamedTuple

from pipeline.model.session import Session


class Admitted(NamedTuple):
    session: Session
