"""The Session Learnings Log, a Markdown table in a repository's instruction file."""
