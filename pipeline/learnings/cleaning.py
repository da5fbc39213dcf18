"""What is taken out of a learning before it is stored, shown or given an id."""

from pipeline.learnings.learning import Learning
from pipeline.privacy.markers import without_private
from pipeline.scrub import scrub


def cleaned(learning: Learning) -> Learning:
    return learning.with_texts(clean)


def clean(text: str) -> str:
    encodable = text.encode(errors="replace").decode()
    return scrub(without_private(encodable)).strip()
