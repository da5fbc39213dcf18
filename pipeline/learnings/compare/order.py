"""Whether two decisions with the same words put them together differently.

"CI runs mypy" may be reworded as "Run mypy in CI". "Lint before tests" is not "Tests before lint".
"""

import re
from difflib import SequenceMatcher
from itertools import combinations

from pipeline.learnings.compare.wording import Word, Wording, is_number, normal_set

_RELATIONS = normal_set(
    "to from into onto before after over under above below than then until for in on at with by "
    "of as when if without except unless"
)
_DIRECTED = normal_set("from before after over above below than until without except unless")
_INTERCHANGEABLE = (
    normal_set("a an the every in on at for within inside during with by via through use as of"),
    normal_set("is are be must always every we use"),
    normal_set("is are be should always every we use"),
    normal_set("do does must not instead-of ,"),
    normal_set("do does is are should not"),
    normal_set("when whenever if"),
)
_LIST_JOINS = ("and", "or", ",", ";", ".")
_LONGEST = 60  # terms; beyond this, any other order counts as another meaning


def is_rearranged(old: Wording, new: Wording) -> bool:
    shared = old.terms & new.terms
    first, second = _sequence(old, shared), _sequence(new, shared)
    if _clauses_differ(old, new, shared) or _roles_differ(_roles(old), _roles(new), shared):
        return True
    if first == second and _is_passive(old) != _is_passive(new):
        return not {"with", "via", "through"} & {*old.texts, *new.texts}  # "A is called by B"
    if first == second:
        return _repeats(old, shared) != _repeats(new, shared) and _has_a_swap(old, new)
    if len(shared) > _LONGEST or _numbers(first) != _numbers(second):
        return True
    if _is_passive(old) != _is_passive(new):
        return False
    place = {term: position for position, term in enumerate(second)}
    mirrored = any(place[a] > place[b] > place[c] for a, b, c in combinations(first, 3))
    return (mirrored and not _is_a_list(old, new)) or _trade_places(old, new)


def swaps_one_small_word(old: Wording, new: Wording) -> bool:
    """Whether a single small word, ending or capital is all that differs, and so is the point."""
    changes = edits(old, new)
    if not changes:
        respelled = [pair for pair in zip(old.words, new.words, strict=True) if len({*pair}) > 1]
        return len(respelled) == 1 and _is_another_name(*respelled[0])
    if len(changes) > 1 or not all(changes[0]):
        return False
    return not any({*changes[0][0], *changes[0][1]} <= group for group in _INTERCHANGEABLE)


def _is_another_name(old: Word, new: Word) -> bool:
    """As `user` and `users` are, or `userId` and `userID`."""
    short, long = sorted((old.written, new.written), key=len)
    is_camel_case = any(re.match(r"[a-z]+[A-Z]", name) for name in (short, long))
    return old.is_term and short != long and (long == f"{short}s" or is_camel_case)


def edits(old: Wording, new: Wording) -> list[tuple[tuple[str, ...], tuple[str, ...]]]:
    a, b = old.texts, new.texts
    steps = SequenceMatcher(None, a, b).get_opcodes()
    return [(tuple(a[i:j]), tuple(b[k:m])) for step, i, j, k, m in steps if step != "equal"]


def _sequence(wording: Wording, shared: frozenset[str]) -> list[str]:
    return list(dict.fromkeys(_repeats(wording, shared)))


def _repeats(wording: Wording, shared: frozenset[str]) -> list[str]:
    return [word.text for word in wording.words if word.is_term and word.text in shared]


def _has_a_swap(old: Wording, new: Wording) -> bool:
    shared = old.terms & new.terms
    return any(shared & {*gone} and shared & {*come} for gone, come in edits(old, new))


def _numbers(sequence: list[str]) -> list[str]:
    return list(filter(is_number, sequence))


def _is_passive(wording: Wording) -> bool:
    return "by" in wording.texts


def _is_a_list(old: Wording, new: Wording) -> bool:
    """Whether both only name the same items, in another order."""
    alone = [
        {next(iter(part)) for part in _clauses(w, w.terms) if len(part) == 1} for w in (old, new)
    ]
    ordered = {"then", "order", "first"} & {*old.texts, *new.texts}
    return all(alone) and not ordered


def _trade_places(old: Wording, new: Wording) -> bool:
    """Whether two terms were exchanged and all else stayed, unless they are items of a list."""
    a, b = old.texts, new.texts
    moved = [position for position, pair in enumerate(zip(a, b, strict=False)) if len({*pair}) > 1]
    if len(a) != len(b) or len(moved) != 2 or sorted(a) != sorted(b):
        return False
    return not _is_a_list(old, new) and a[moved[0] + 1 : moved[1]] not in (["is"], ["and"], ["or"])


def _roles(wording: Wording) -> dict[str, str]:
    """For each term, the preposition that it stands under."""
    roles: dict[str, str] = {}
    role = ""
    for word in wording.words:
        if word.text in _RELATIONS or word.text in (",", ";", "."):
            role = word.text if word.text in _RELATIONS else ""
        elif word.is_term:
            roles.setdefault(word.text, role)
    return roles


def _roles_differ(old: dict[str, str], new: dict[str, str], shared: frozenset[str]) -> bool:
    moves = {(old[term], new[term]) for term in shared & old.keys() & new.keys()}
    if any((to, start) in moves for start, to in moves if start != to):
        return True
    directed = _DIRECTED & {*old.values()} & {*new.values()}
    return any((relation, relation) not in moves for relation in directed & {m[0] for m in moves})


def _clauses(wording: Wording, shared: frozenset[str]) -> set[frozenset[str]]:
    clauses: list[set[str]] = [set()]
    for word in wording.words:
        if word.text in _LIST_JOINS:
            clauses.append(set())
        elif word.is_term and word.text in shared:
            clauses[-1].add(word.text)
    return {frozenset(clause) for clause in clauses if clause}


def _clauses_differ(old: Wording, new: Wording, shared: frozenset[str]) -> bool:
    """As in "tabs for Go and spaces for C" against "Go gets spaces and C gets tabs"."""
    first, second = _clauses(old, shared), _clauses(new, shared)
    crosses = (
        a & b and a - b and b - a and any(a - b <= c and not c <= a for c in second)
        for a in first
        for b in second
    )
    all_pairs = all(len(clause) > 1 for clause in first | second)
    return len(first) == len(second) > 1 and all_pairs and any(crosses)
