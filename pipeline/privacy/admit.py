"""What is taken out of a learning before it is stored, shown or given an id."""

from pipeline.model.learning import Learning
from pipeline.privacy.markers import without_private
from pipeline.scrub import scrub_together


def admit_learning(learning: Learning) -> Learning:
    """A secret that is recognised in one field goes from the others too."""
    texts = [without_private(_as_unicode(text)) for text in learning]
    return Learning(*map(str.strip, scrub_together(texts).texts))


def _as_unicode(text: str) -> str:
    """In an ASCII locale, the UTF-8 of a command line arrives as stray bytes."""
    try:
        return text.encode(errors="surrogateescape").decode()
    except UnicodeError:
        return text.encode(errors="replace").decode()
