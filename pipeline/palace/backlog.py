"""What the palace lacks, worked out without starting MemPalace."""

from collections.abc import Collection

from pipeline.archive import store
from pipeline.palace import record, shelf
from pipeline.palace.intake import Intake
from pipeline.palace.program import own_palace
from pipeline.palace.record import Filed
from pipeline.settings import Settings


def unfiled(settings: Settings, keys: Collection[str] | None = None) -> list[str]:
    """The keys of the sessions, of these or of all, that the palace does not have in full."""
    palace = own_palace(settings)
    modes = record.load(palace).modes
    # Someone who mines with `--extract general` alone is not behind for lack of the other mode.
    filed = modes.get(settings.extract) or next(iter(modes.values()), {})
    return outdated(filed, store.stamps(keys), palace.intake())


def is_current(settings: Settings, keys: Collection[str] | None = None) -> bool:
    palace = own_palace(settings)
    modes, stamps = record.load(palace).modes, store.stamps(keys)
    return not shelf.tombstones(palace.shelf) and not any(
        work_by_mode(modes, settings.extract, stamps, palace.intake()).values()
    )


def undecided_doubles(settings: Settings) -> int:
    """How many sessions wait for the user to keep or replace drawers that others filed."""
    known = record.load(own_palace(settings))
    return 0 if known.keeps_foreign else len(known.left_to_others)


def work_by_mode(
    modes: dict[str, dict[str, Filed]],
    chosen: str,
    stamps: dict[str, str],
    intake: Intake,
) -> dict[str, list[str]]:
    """Every session goes into the chosen mode, and another mode keeps up the ones that it has."""
    modes = {chosen: {}, **modes}
    return {
        mode: [key for key in outdated(filed, stamps, intake) if mode == chosen or key in filed]
        for mode, filed in modes.items()
    }


def outdated(filed: dict[str, Filed], stamps: dict[str, str], intake: Intake) -> list[str]:
    def is_outdated(key: str, known: Filed | None) -> bool:
        if known is None or known.stamp != stamps[key]:
            return True
        return intake.wing_of(key, known.project, known.wing) != known.wing

    return [key for key in stamps if is_outdated(key, filed.get(key))]
