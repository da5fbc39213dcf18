"""Keyed digests of the removed secrets that are too random to guess. They never leave the machine.

They let such a secret be recognised where nothing labels it: in another chat, or in a learning.
"""

import os
from collections.abc import Callable, Collection
from functools import partial
from hashlib import blake2b

from pipeline.archive import ledger

PAGE = "secrets"


def recogniser() -> Callable[[str], bool] | None:
    """A test of whether a word is one of them, if there are any."""
    entries = ledger.read(PAGE)
    if not (known := frozenset(entries.get("digests", ()))):
        return None
    digest = partial(_digest, entries["key"])
    return lambda word: digest(word) in known


def keep(secrets: Collection[str]) -> None:
    """A new one is pending until it has been looked for in all that is stored."""
    if secrets:
        with ledger.editing(PAGE) as entries:
            key = entries.setdefault("key", os.urandom(32).hex())
            known = entries.setdefault("digests", [])
            new = sorted({_digest(key, secret) for secret in secrets}.difference(known))
            known += new
            entries["pending"] = entries.get("pending", []) + new


def pending() -> set[str]:
    return set(ledger.read(PAGE).get("pending", ()))


def digests_of(secrets: Collection[str]) -> set[str]:
    key = ledger.read(PAGE).get("key", "")
    return {_digest(key, secret) for secret in secrets}


def settle(digests: Collection[str]) -> None:
    with ledger.editing(PAGE) as entries:
        entries["pending"] = [each for each in entries.get("pending", ()) if each not in digests]


def _digest(key: str, secret: str) -> str:
    content = secret.encode(errors="replace")
    return blake2b(content, key=bytes.fromhex(key), digest_size=12).hexdigest()
