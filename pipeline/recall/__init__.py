"""The reading side. Start at `index`, `search`, `brief` or `prompt`.

index    keeps `database` in step with the archive: `rows` of `passages`, and `cards`
search   `query`, `ranking`, `exchanges`, `excerpts`; then `semantic`, `foreign` and `learned`
brief    `history` offers `statements`, `pins` corrects them, and `layout` fits them in
prompt   ranks as a search does, and gives a `quotation` or nothing
"""
