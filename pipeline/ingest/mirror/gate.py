"""Between projects here and their names in the mirror. A closed project passes in no direction."""

from collections.abc import Iterable
from functools import cached_property

from pipeline.ingest.mirror import naming
from pipeline.ingest.mirror.closed import Closed
from pipeline.ingest.mirror.files import Fields
from pipeline.ingest.mirror.naming import EVERYWHERE, Description
from pipeline.learnings.stored import Record
from pipeline.model.session import Session


class Gate:
    def __init__(self, described: Iterable[Fields] = (), *, dry_run: bool = False) -> None:
        """It records the projects that the other computers describe."""
        if not dry_run:
            naming.name_new_projects()
        self.closed, self.projects = Closed(), naming.descriptions()
        self._ids: dict[str, str] = {}
        for fields in described:
            theirs = Description(fields["wing"], fields["remotes"], fields["names"])
            key = naming.id_here(theirs, self.projects)
            if not theirs.all_names or self.closed.has_project(theirs, key):
                continue
            is_known = key and set(theirs.all_names) <= set(self.projects[key].all_names)
            if not (is_known or dry_run):
                key = naming.adopt(theirs, key)
                self.projects = naming.descriptions()
            self._ids |= dict.fromkeys(theirs.all_names, key or theirs.all_names[0])
        known = self.projects.items()
        self.open = {key: each for key, each in known if not self.closed.has_project(each, key)}
        own = {name: key for key, each in reversed(self.open.items()) for name in each.all_names}
        self._ids |= own
        if not dry_run:
            self.closed.remember()

    @cached_property
    def checksum(self) -> str:
        """It changes when something that was refused may pass, or the other way round."""
        return self.closed.checksum()[:8]

    def id_of(self, name: str) -> str:
        """Empty if it may not come in."""
        return self._ids.get(name, "")

    def wing_of(self, key: str) -> str:
        return self.projects[key].wing if key in self.projects else key

    def lets_in(self, sent: Session) -> bool:
        return bool(self.id_of(sent.project)) and not self.closed.has_folder(sent.folder)

    def lets_out(self, session: Session) -> bool:
        return session.project in self.open and not self.closed.has_folder(session.folder)

    def as_sent(self, session: Session) -> Session:
        return session._replace(project=self.open[session.project].all_names[0])

    def learnings_sent(self, records: Iterable[Record]) -> list[Record]:
        going = (each for each in records if each.project in self.open)
        return [each._replace(project=self.open[each.project].all_names[0]) for each in going]

    def described(self) -> list[Fields]:
        return [each._asdict() for key, each in self.open.items() if key not in EVERYWHERE]
