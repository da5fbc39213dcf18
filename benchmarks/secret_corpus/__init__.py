"""Made-up secrets and harmless look-alikes as they stand in coding chats, generated from a seed.

The text files here hold one `name: template` a line, under `[family]` headings:

    tokens.txt        values known by their shape; each is put in several of token_contexts.txt
    labelled.txt      values known only by what is around them
    traps.txt         secrets that are split, escaped, repeated or cut short
    harmless.txt      text that must not change
    chat_contexts.txt the messages around the last three

`batches/` holds whole messages instead: see `messages.py`.

A `*` after a name marks a kind that the minimum patterns are meant to cover. In a template:

    ‹hex:32›    32 random characters of an alphabet; ‹password› is a value of that sort (values.py)
    «...»       a secret: its random parts must go, the rest of it may, and all else must stay
    «=»         the previous secret again
    §           in a context, where the case goes
    ↵ ␍ ⇥ ␛     line feed, carriage return, tab and escape
    ∅ ␀ ⍰       zero-width space, NUL and a lone surrogate

The cases were written by a model that had not seen the scrubber's rules. To keep the held-out
half worth its name, write rules from `--misses` and not from these files.
"""  # noqa: RUF002
