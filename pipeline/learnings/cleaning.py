"""What is taken out of a learning before it is stored, shown or given an id."""

from pipeline.learnings.learning import Learning
from pipeline.privacy.markers import without_private
from pipeline.scrub import scrub_together


def cleaned(learning: Learning) -> Learning:
    """A secret that is recognised in one field goes from the others too."""
    texts = [without_private(text.encode(errors="replace").decode()) for text in learning]
    return Learning(*map(str.strip, scrub_together(texts).texts))
