"""Made-up secrets, drawn at run time so that none is in the repository."""

import base64
import random
import re
import string
import uuid
from pathlib import Path

from pipeline.model.session import REDACTED

ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "letters": string.ascii_letters,
    "digits": string.digits,
    "lower": string.ascii_lowercase + string.digits,
    "upper": string.ascii_uppercase + "234567",
    "hex": "0123456789abcdef",
    "url": ALNUM + "-_",
    "base64": ALNUM + "+/",
    "symbols": ALNUM + "!#$%&*+-?@^_~",
}
WORDS = ["maple", "otter", "violin", "canyon", "tundra", "walnut", "ember", "falcon", "quartz"]


def fill(template, seed=0):
    """Replace `{hex:8}` and its like with random characters."""
    lot = random.Random(f"{seed} {template}")

    def draw(match):
        name, length = match[1], int(match[2] or 0)
        if name == "uuid":
            return str(uuid.UUID(int=lot.getrandbits(128), version=4))
        if name == "basic":
            return base64.b64encode(f"ann:{''.join(lot.choices(ALNUM, k=12))}".encode()).decode()
        if name == "words":
            return " ".join(lot.choices(WORDS, k=length))
        return "".join(lot.choices(ALPHABETS[name], k=length))

    return re.sub(rf"\{{({'|'.join(ALPHABETS)}|uuid|basic|words)(?::(\d+))?\}}", draw, template)


def expand(template, seed=0):
    """A text, and the same without what the template marks with «»."""
    filled = fill(template, seed)
    return re.sub("[«»]", "", filled), re.sub("«[^»]*»", REDACTED, filled)


def cases(name):
    """The templates in one of the text files of this folder."""
    lines = Path(__file__).with_name(name).read_text(encoding="utf-8").splitlines()
    kept = (line for line in lines if line and not line.startswith("# "))
    return [line.replace("⏎", "\n").replace("␛", "\x1b") for line in kept]
