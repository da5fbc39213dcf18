"""Places: which archived exchange each turn of a chat is, and where a correction has moved it."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from pipeline.archive.merge import (
    answers_agree,
    at_one_moment,
    could_be_one,
    is_copy_of,
    split_at_gaps,
)
from pipeline.model.session import Exchange, Session
from pipeline.model.turns import BY_HOST, ORIGINAL, RECOVERED, discarded


def places_of(stored: Sequence[Exchange], turns: Sequence[Exchange]) -> dict[int, int]:
    """For each turn that is archived, its position there. The person's turns choose first."""
    places: dict[int, int] = {}
    order = sorted(range(len(turns)), key=lambda n: BY_HOST in turns[n].marks)

    def place_by(
        key: Callable[[Exchange], object], fits: Callable[[Exchange, Exchange], bool]
    ) -> None:
        free: dict[object, list[int]] = defaultdict(list)
        for place in sorted(set(range(len(stored))) - set(places.values())):
            free[key(stored[place])].append(place)
        for position in (n for n in order if n not in places):
            turn, candidates = turns[position], free[key(turns[position])]
            found = next((each for each in candidates if fits(stored[each], turn)), None)
            if found is not None:
                candidates.remove(found)
                places[position] = found

    place_by(lambda each: each.id or object(), _is_of)
    place_by(lambda each: (each.time, each.id), _is_of)
    place_by(lambda each: None, _is_of)
    place_by(lambda each: each.prompt or object(), _is_the_other_stores)
    return places


def _is_the_other_stores(stored: Exchange, turn: Exchange) -> bool:
    """A host that was slow to start dates a prompt far apart in its two stores."""
    return bool(stored.id) != bool(turn.id) and answers_agree(stored, turn)


def _is_of(stored: Exchange, turn: Exchange) -> bool:
    if not could_be_one(stored, turn):
        return False
    if stored.time != turn.time and not "".join(split_at_gaps(stored.prompt)).strip():
        return False  # nothing is left to tell it by
    is_timed = stored.time != turn.time and stored.time and turn.time
    if is_timed and not (_may_be_redated(turn) or at_one_moment(stored, turn)):
        return False  # the same words, said again
    prompts = ["" if BY_HOST in turn.marks else turn.prompt, turn.prompt, *discarded([turn])]
    return any(is_copy_of(stored.prompt, prompt) for prompt in prompts)


def _may_be_redated(turn: Exchange) -> bool:
    """Whether an earlier reader may have given this turn another time."""
    return bool({BY_HOST, RECOVERED}.intersection(turn.marks)) or ORIGINAL in dict(turn.notes)


def moved_positions(before: Session, after: Session) -> dict[int, int]:
    """Where each exchange went. One that was joined to another is where that one is."""
    turns = after.exchanges
    places = {old: new for new, old in places_of(before.exchanges, turns).items()}
    free = [n for n in range(len(turns)) if n not in places.values()]
    for old, exchange in enumerate(before.exchanges):
        if old not in places:  # its prompt was cut down, or it is gone
            latest = places.get(old - 1, -1)
            same = (n for n in free if n > latest and _is_at(turns[n], exchange))
            places[old] = next(same, latest)
    return {old: new for old, new in places.items() if new >= 0}


def _is_at(one: Exchange, other: Exchange) -> bool:
    return (one.id, one.time) == (other.id, other.time) and one.prompt.lstrip("!") in other.prompt
