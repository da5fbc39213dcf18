"""How well a new learning is told from a saved one, beside Canon Keeper's rule.

Each pair is a saved learning, a new one and a label. All pairs are model-written and
model-labelled, and hard on purpose: the figures are no rate of errors in the field.
"""

import csv
import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pipeline.learnings.compare import Verdict, compare
from pipeline.model.learning import Learning

OWN_PAIRS = Path(__file__).parent / "learning_pairs"
HELD_OUT = OWN_PAIRS / "held_out.tsv"  # adjust no rule to these
THRESHOLD = 0.6


class Pair(NamedTuple):
    old: Learning
    new: Learning
    label: str  # duplicate, conflict or distinct


def read_pairs(path: Path) -> list[Pair]:
    with path.open(encoding="utf-8", newline="") as file:
        _, *rows = csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
    return [Pair(Learning("", *row[:2]), Learning("", *row[2:4]), row[4]) for row in rows]


def ours(pair: Pair) -> Verdict:
    return compare(pair.old, pair.new, THRESHOLD)


def canon_keeper(pair: Pair) -> Verdict:
    """Release 0.1.6: a duplicate shares 0.6 of the topic's words and 0.5 of the decision's."""

    def jaccard(*texts: str) -> float:
        a, b = (set(re.sub(r"[^\w\s]", "", text.lower()).split()) for text in texts)
        return len(a & b) / len(a | b) if a and b else 0

    decision = jaccard(pair.old.decision, pair.new.decision)
    is_duplicate = jaccard(pair.old.topic, pair.new.topic) >= 0.6 and decision >= 0.5
    return Verdict("duplicate" if is_duplicate else "new", decision)


MEASURES: dict[str, tuple[tuple[str, ...], Callable[[Verdict], bool]]] = {
    "Changed or distinct, dropped": (("conflict", "distinct"), lambda v: v.outcome == "duplicate"),
    "Rewordings caught": (("duplicate",), lambda v: v.outcome == "duplicate"),
    "Rewordings flagged": (("duplicate",), lambda v: v.outcome == "changed"),
    "Changes flagged": (("conflict",), lambda v: v.outcome == "changed"),
    "Changes replaced unasked": (("conflict",), lambda v: v.is_sure),
    "Distinct, flagged": (("distinct",), lambda v: v.outcome == "changed"),
    "Distinct, replaced": (("distinct",), lambda v: v.is_sure),
}


def score(pairs: list[Pair], rule: Callable[[Pair], Verdict]) -> dict[str, tuple[int, int]]:
    """For each measure, how many pairs met it, and of how many."""
    scores = {}
    for name, (labels, holds) in MEASURES.items():
        verdicts = [rule(pair) for pair in pairs if pair.label in labels]
        scores[name] = sum(map(holds, verdicts)), len(verdicts)
    return scores


def main() -> None:
    files = sorted(set(OWN_PAIRS.glob("*.tsv")) - {HELD_OUT})
    if shared := os.environ.get("TEST_DATA"):
        files.insert(0, Path(shared, "bench", "learning_pairs.tsv"))
    print("| Pairs | Rule | " + " | ".join(MEASURES) + " |")
    print("|---" * (len(MEASURES) + 2) + "|")
    tuned_on = [pair for path in files for pair in read_pairs(path)]
    for part, pairs in (("held out", read_pairs(HELD_OUT)), ("tuned on", tuned_on)):
        for name, rule in (("palace-keeper", ours), ("Canon Keeper", canon_keeper)):
            cells = (f"{met}/{of}" for met, of in score(pairs, rule).values())
            print(f"| {part} | {name} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
