"""The reading side: the keyword index, search, the brief, and recall for a prompt."""
