"""A text that a person named, for a rule or an erase, as a pattern."""

import re
import unicodedata


def pattern_for(text: str) -> str:
    """It matches however the text is wrapped, and whether or not its accents are composed."""
    forms = dict.fromkeys([text, *(unicodedata.normalize(form, text) for form in ("NFC", "NFD"))])
    return "|".join(r"\s+".join(map(re.escape, form.split())) for form in forms)
