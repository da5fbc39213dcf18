"""Searching what is remembered. Start at `recall`.

A `query` is `ranking`-ed over the index, and the best `exchanges` become `hits` with `excerpts`.
`semantic` adds what the palace finds, `foreign` the drawers of others, and `learnings` the log.
"""
