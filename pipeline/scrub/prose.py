"""Values in places where an ordinary word or sentence can stand too."""

from pipeline.scrub.model import Value, regex
from pipeline.scrub.vocabulary import FOREIGN, MESSAGE, ORDINARY, TECHNICAL
from pipeline.scrub.words import is_drawn, is_generated, is_mixed, words_of

_INFLECTED = (
    r"(?i)[a-z-]{2,}(?:ed|ing|ly|[ai]ble|less|ive|tions?|ment|ous|ory|ful|al|ent|ity|'t"
    r"|tori[ao]|sari[ao]|[ai]d[ao]|ect[aoe]|oire|lich|falsch|laufen)"
)
_LISTED = r"(?!(?:and|but|for|from|the|that|then|when|which|with) )[A-Za-z][a-z]{2,11}"
WORD_LIST = rf"{_LISTED}(?P<gap>[-_. ]){_LISTED}(?:(?P=gap){_LISTED}){{1,22}}"
_NAME = r"[a-z][A-Za-z0-9]*(?:[_./-][A-Za-z][A-Za-z0-9]*)+|[A-Z][A-Z0-9_.]+_[A-Z]+|Test[A-Z]\w+"
_SYNTAX = r"--.*|-[a-z]\w?|#\w+|[a-z_-]+=.*|\S+@\w+\.[a-z.]+"
_POINTER_AFTER = r",? (?:(?:which |that )?is|as) (?:the|my|our|your) "
_DIGIT_FOR_A_LETTER = r"(?<![0-9])[013457][a-z]{2}"
_NUMBERED_WORD = (
    r"(?!rfc|iso|sha|aes)[A-Za-z01][a-z01345]{2,}(?:[A-Z][a-z]+)?[0-9]{3,}(?P<tail>[a-z]{3,})?"
    r"|[a-z]{9,}[0-9]{2}"
)
_POINTER = (
    r"(?i)(?:\b(?:is|was|it's|now|to|be|or|nor|not|use|used|using|try|tried|trying|with|typed|typing"
    r"|type|enter|gives|prints|returns"
    r"|entered|pasted|one|here|again|me|key|lautet|ist|es|est)|[:.!?=>/→—–-]) \(?$"
    r"|^[\s>*•-]*$|[=:]$| -[a-z]{1,2} ?$"
)
_NO_PASSWORD = (
    r"^[0-9a-f]+$|^[$#@%-]|^[a-z][a-z-]*(?:#[0-9]+|@v?[0-9]{1,2}|@[a-z]+-?[0-9]*)$|%[0-9A-F]{2}"
    r"|[a-z](?:128|192|256|384|512|1024|2048|4096|25519|365|8601)$"
)
_SENTENCE_GOES_ON = r" +(?:is|are|was|to|the|of|in|flag|option)\b"
_CLAUSE_ENDS = r"\s*$|[.,!`\"')]|\s+(?:[#|(–—-]|(?:and|but|so|if) (?:it|I|the|my|you)\b)"
_LINE_ENDS = r"\s*$|\s+#|\s+\w+: |[`\"']|\.(?: |$)"


def is_plain_word(text: str) -> bool:
    """A common word, or one that is formed like `expired` or `optional`."""
    return text.lower() in ORDINARY or (len(text) < 16 and bool(regex(_INFLECTED).fullmatch(text)))


def looks_made(value: Value) -> bool:
    """Whether the value can be neither a word of the sentence nor the name of something."""
    text = value.text
    if regex(_SYNTAX).fullmatch(text) or regex(_NAME).fullmatch(text):
        return (len(text) >= 10 and is_generated(text)) or bool(regex(r"\w.*\d\d").fullmatch(text))
    return (len(text) >= 5 and is_mixed(text)) or is_generated(text)


def is_pointed_at(value: Value) -> bool:
    """As in "the new one is X" and "try X", but not in "it fails for order X"."""
    pointer = regex(_POINTER).search(value.lead[-24:]) or regex(_POINTER_AFTER).match(value.rest)
    return bool(value.quote or pointer)


def looks_like_a_password(value: Value) -> bool:
    """As `blue!Sky7` and `Harb0urs` do, and no version, address, hash or name in code."""
    text = value.text.removesuffix("\\r").removesuffix("\\n")
    if not regex(r"[\w!#$%&*+?@^~-]{8,64}").fullmatch(text) or regex(_NO_PASSWORD).search(text):
        return False
    has_digit, has_both_cases = regex(r"\d").search(text), text not in (text.lower(), text.upper())
    if regex(r"[!#$%&*?@^]").search(text):
        return is_mixed(text) if has_digit else has_both_cases and is_drawn(text)
    if not text.isalnum():
        return False
    if has_both_cases and (regex(_DIGIT_FOR_A_LETTER).search(text) or is_drawn(text)):
        return bool(has_digit) or len(text) >= 12
    # `Summer2024` is a password, but `backup2024` need not be.
    numbered = regex(_NUMBERED_WORD).fullmatch(text)
    return bool(numbered and (numbered["tail"] or is_pointed_at(value)))


def is_unusual_word(value: Value) -> bool:
    """Whether a word of letters alone is the password, as in "the password is swordfish."."""
    text, words = value.text, words_of(value.text)
    if len(text) < 4 or text.lower() in ORDINARY or not text[0].isalpha():
        return False
    if len(words) > 1 and _is_compound_term(text, words):
        return False
    if value.quote or len(words) >= 3 or len(text) >= 16:
        return True
    if is_plain_word(text):
        return False
    if value.setting == "loose":
        return not regex(_SENTENCE_GOES_ON).match(value.rest)
    return bool(regex(_CLAUSE_ENDS if value.setting == "stated" else _LINE_ENDS).match(value.rest))


def is_passphrase(value: Value) -> bool:
    """Whether several words are a secret, and not a message or a label."""
    text, words = value.text, value.text.lower().split()
    if MESSAGE.intersection(words_of(text)) and not any(map(is_mixed, words)):
        return False
    if value.quote:
        is_between_strings = text[0] in " ,)+" or text[-1] in " :(=+"
        return not is_between_strings and (value.setting != "nearby" or len(words) > 2)
    if words[:2] == ["correct", "horse"]:  # the best-known passphrase starts like a sentence
        return True
    is_sentence = is_plain_word(words[0]) or sum(w in ORDINARY for w in words) > len(words) // 6
    return len(words) > 2 and not is_sentence and FOREIGN.isdisjoint(words)


def is_word_list(text: str) -> bool:
    """Whether the text is unrelated words, as in a passphrase: no sentence and no name in code."""
    listed = regex(WORD_LIST).fullmatch(text)
    if not listed:
        return False
    words = text.lower().split(listed["gap"])
    if listed["gap"] == " " and (len(words) < 4 or not (ORDINARY | FOREIGN).isdisjoint(words)):
        return False
    # A name tends to end in what it names, and lists of words for passphrases hold inflected ones.
    expected = sum(1 if word in TECHNICAL else is_plain_word(word) / 2 for word in words)
    return expected + (words[-1] in TECHNICAL) / 2 < 0.4 * len(words) and MESSAGE.isdisjoint(words)


def _is_compound_term(text: str, words: list[str]) -> bool:
    """As `newPassword`, `user_input`, `case-sensitive` and `out-of-date` are."""
    common = sum(map(is_plain_word, words))
    if len(words) >= 4 and "_" not in text:
        return common > len(words) // 2
    return "_" in text or words[-1] in ORDINARY or ("-" in text and common > len(words) // 3)
