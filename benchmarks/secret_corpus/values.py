"""The random parts of a template: runs of an alphabet, and values such as people choose."""

import json
from base64 import b64encode, urlsafe_b64encode
from collections.abc import Callable
from random import Random
from string import ascii_letters, ascii_lowercase, ascii_uppercase, digits
from uuid import UUID

ALPHABETS = {
    "digits": digits,
    "lower": ascii_lowercase,
    "letters": ascii_letters,
    "hex": digits + "abcdef",
    "HEX": digits + "ABCDEF",
    "B32": ascii_uppercase + "234567",
    "b36": ascii_lowercase + digits,
    "B36": ascii_uppercase + digits,
    "b58": "".join(c for c in ascii_letters + digits if c not in "0OIl"),
    "b62": ascii_letters + digits,
    "b64": ascii_letters + digits + "+/",
    "url": ascii_letters + digits + "-_",
    "BECH32": "QPZRY9X8GF2TVDW0S3JN54KHCE6MUA7L",
}
WORDS = (
    "walrus", "copper", "meadow", "falcon", "pickle", "harbor", "velvet", "tundra", "mango",
    "lantern", "otter", "saffron", "glacier", "biscuit", "comet", "juniper", "marble", "thunder",
)  # fmt: skip


def draw(field: str, rng: Random) -> str:
    """A value for what stands between the single angle quotes: `hex:32` or `password`."""
    name, _, length = field.partition(":")
    if length:
        return "".join(rng.choices(ALPHABETS[name], k=int(length)))
    return SORTS[name](rng)


def _opaque(rng: Random) -> str:
    return draw(rng.choice(("hex:32", "hex:64", "b62:24", "b62:40", "url:43", "uuid")), rng)


def _password(rng: Random) -> str:
    """One that needs no quoting in a shell, a URL or a configuration file."""
    return draw(rng.choice(("b62:12", "b62:20", "b36:10", "memorable", "memorable")), rng)


def _memorable(rng: Random) -> str:
    first, second = rng.sample(WORDS, 2)
    return first.title() + rng.choice(("", "_", "-", second.title())) + str(rng.randint(10, 2030))


def _punctuated(rng: Random) -> str:
    runs = (draw(f"b62:{rng.randint(2, 4)}", rng) + rng.choice("!@#$%^&*()+=?;,") for _ in range(4))
    return draw("letters:1", rng) + "".join(runs) + draw("b62:9", rng)


def _quotable(rng: Random) -> str:
    """Any password that can stand between quotes."""
    return draw(rng.choice(("password", "password", "punctuated", "letters:11")), rng)


def _claims(rng: Random) -> str:
    claims = {"sub": draw("uuid", rng), "exp": rng.randint(17 * 10**8, 19 * 10**8)}
    return urlsafe_b64encode(json.dumps(claims).encode()).decode().rstrip("=")


def _key_lines(rng: Random) -> str:
    return "\n".join(draw("b64:64", rng) for _ in range(rng.randint(3, 12)))


def _wrapped_pem(rng: Random) -> str:
    label = "RSA PRIVATE KEY"
    return _base64(f"-----BEGIN {label}-----\nMIIE{_key_lines(rng)}\n-----END {label}-----\n")


def _base64(text: str) -> str:
    return b64encode(text.encode()).decode()


SORTS: dict[str, Callable[[Random], str]] = {
    "uuid": lambda rng: str(UUID(int=rng.getrandbits(128), version=4)),
    "opaque": _opaque,
    "password": _password,
    "memorable": _memorable,
    "punctuated": _punctuated,
    "quotable": _quotable,
    "passphrase": lambda rng: " ".join(rng.sample(WORDS, 4)),
    "mnemonic": lambda rng: " ".join(rng.sample(WORDS, 12)),
    "password64": lambda rng: _base64(_password(rng)),
    "login64": lambda rng: _base64(f"deploy:{_password(rng)}"),
    "claims": _claims,
    "key-lines": _key_lines,
    "wrapped-pem": _wrapped_pem,
}
