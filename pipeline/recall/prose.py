"""Taking a statement that can stand alone out of a chat's Markdown."""

import re

from pipeline.recall.spelling import is_unspaced


def blocks(text: str) -> list[str]:
    """Its paragraphs, without code, tables and rules."""
    if "```" in text:
        text = re.sub(r"(?ms)^[ \t]*```.*?(?:^[ \t]*```[^\n]*|\Z)", "\n", text)
    text = re.sub(r"(?m)^[ \t]*(?:\|.*|[-=*_─]{3,}[ \t]*)$", "", text.replace("\r\n", "\n"))
    return [block.strip() for block in re.split(r"\n\s*\n", text) if block.strip()]


def plain(text: str) -> str:
    """One line, without Markdown's emphasis, headings and links."""
    text = re.sub(r"(?m)^[ \t]*#{1,6} +|\*\*(?=\w|`)|(?<=[^\s/*])\*\*|`", "", text)
    text = re.sub(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)", r"\1", text)
    return " ".join(text.split())


def sentences(line: str) -> list[str]:
    return re.split(
        r"(?<!e\.g\.)(?<!i\.e\.)(?<!\svs\.)(?<!\s\d\.)(?<=[.!?]) +|(?<=[。！？]) *(?=.)", line
    )


def opening(line: str, length: int) -> str:
    """As many whole sentences as fit. Empty if the first does not."""
    end = 0
    for sentence in sentences(line[: length + 2]):
        if (reach := line.index(sentence, end) + len(sentence)) > length:
            break
        end = reach
    return line[:end]


def shortened(line: str, length: int) -> str:
    """Whole sentences, or else the first one up to a word, with a mark where it was cut."""
    if whole := opening(line, length):
        return whole
    start = line[: length - 1]
    return (start.rpartition(" ")[0] if " " in start[length // 2 :] else start).rstrip(",;:") + "…"


def word_count(text: str) -> int:
    """Two characters count as a word where there are no spaces."""
    unspaced = 0 if text.isascii() else sum(map(is_unspaced, text))
    return len(text.split()) + unspaced // 2
