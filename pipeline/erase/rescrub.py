"""Bringing the archive up to changed scrub rules."""

from collections import Counter
from dataclasses import dataclass, field

from pipeline import erase
from pipeline.archive import store
from pipeline.base import folders
from pipeline.base.errors import UserError
from pipeline.base.files import clear_partial_files
from pipeline.erase import damaged
from pipeline.learnings import stored
from pipeline.model.session import REDACTED
from pipeline.privacy import rules_in_force
from pipeline.privacy.admit import admit_scrubbed_again
from pipeline.scrub import fingerprint, scrub
from pipeline.views import prepared
from pipeline.views.table import Views, ask_for_purge

ASK_ABOVE = 0.02  # of the archive's text: a rule that takes more is probably a mistake


@dataclass
class Findings:
    """What the rules remove, by kind and never by value."""

    sessions: dict[str, Counter[str]] = field(default_factory=dict)
    removed_characters: int = 0
    characters: int = 0
    notes: list[str] = field(default_factory=list)  # of what a pass could not remove

    @property
    def share(self) -> float:
        return self.removed_characters / max(self.characters, 1)


class TooMuch(UserError):
    def __init__(self, findings: Findings) -> None:
        super().__init__(
            f"The scrub rules would remove {findings.share:.1%} of the archive, which may be the "
            "only copy, so nothing was changed. Look with `palace-keeper scrub --dry-run`, then "
            "correct the rule or go ahead with `palace-keeper scrub --yes`."
        )


def survey() -> Findings:
    """What a pass would remove. Writes nothing."""
    findings = Findings()
    for session in store.sessions():
        (cleaned,), kinds = admit_scrubbed_again(session)
        before, after = "".join(session.texts()), "".join(cleaned.texts())
        findings.characters += len(before)
        if before != after:
            findings.sessions[session.key] = kinds
            findings.removed_characters += _unredacted_length(before) - _unredacted_length(after)
    return findings


def bring_up_to_date(*, force: bool = False) -> Findings:
    rules = fingerprint()
    scrub("")  # broken rules must fail here, even while the archive is empty
    store.wait_for_writers()
    findings = survey()
    if findings.share > ASK_ABOVE and not force:
        raise TooMuch(findings)
    views = Views()
    for key in findings.sessions:
        with store.locked(key):
            if session := store.load(key):
                cleaned, _ = admit_scrubbed_again(session)
                with views.removing(session, cleaned.session):
                    store.save(cleaned)
    clear_partial_files(folders.home(), and_below=True)
    damaged.scrub_all()
    views.remove_orphans(lambda text: scrub(text) != text)
    stored.rewrite(scrub)
    if prepared.folder().exists():
        ask_for_purge()  # a prepared brief may quote a learning or identity.txt
    findings.notes = erase.names_that_keep(scrub)
    rules_in_force.record(rules)
    return findings


def _unredacted_length(text: str) -> int:
    return len(text) - text.count(REDACTED) * len(REDACTED)
