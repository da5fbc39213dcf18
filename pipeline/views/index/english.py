"""What the stemmer does not know about English: function words, light ones and irregular forms."""

import re

_FUNCTION_WORDS = """
    a about after again all also am an and any are as at be because been before being between both
    but by can could did do does doing done during each for from had has have having he her here
    hers herself him himself his how i if in into is it its itself just me might more most much
    must my myself no nor not of off on once only or other our ours out over own same shall she
    should so some such than that the their theirs them themselves then there these they this those
    through to too under until up us very was we were what when where whether which while who whom
    whose why will with would you your yours may many
"""
_LIGHT_WORDS = """
    best better good great way ways make makes making made thing things stuff get gets getting got
    use uses using used need needs want know like really please tell something anything someone
    new long time one go going take give
"""
_IRREGULAR = """
    begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught
    child/children choose/chose/chosen come/came draw/drew/drawn drive/drove/driven eat/ate/eaten
    fall/fell/fallen feel/felt find/found fly/flew/flown forget/forgot/forgotten freeze/froze/frozen
    get/got/gotten give/gave/given go/went/gone grow/grew/grown hang/hung hear/heard hide/hid/hidden
    hold/held index/indices keep/kept know/knew/known lead/led leave/left lose/lost make/made
    mean/meant meet/met override/overrode/overridden overwrite/overwrote/overwritten pay/paid
    person/people rebuild/rebuilt rewrite/rewrote/rewritten run/ran say/said see/saw/seen sell/sold
    send/sent show/shown sleep/slept speak/spoke/spoken spend/spent steal/stole/stolen stick/stuck
    take/took/taken teach/taught tell/told think/thought throw/threw/thrown understand/understood
    wake/woke/woken win/won write/wrote/written
"""

FUNCTION_WORDS = frozenset(_FUNCTION_WORDS.split())
LIGHT_WORDS = frozenset(_LIGHT_WORDS.split())  # which a question on any subject may have
_FORMS = {form: forms.split("/") for forms in _IRREGULAR.split() for form in forms.split("/")}


def is_function_word(word: str) -> bool:
    return word.lower() in FUNCTION_WORDS


def forms_of(word: str) -> list[str]:
    return _FORMS.get(word, [word])


def without_contractions(text: str) -> str:
    if "'" not in text and "’" not in text:
        return text
    return re.sub(r"(?i)\b[a-z]+n['’]t\b|(?<=\w)['’](?:s|re|ve|ll|d|m)\b", " ", text)
