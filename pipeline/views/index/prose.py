"""Lines and sentences out of a chat's Markdown."""

import re
from collections.abc import Iterator

from pipeline.views.index.spelling import is_unspaced

CODE = "[code]"  # the block that stands where a fenced one or a table was
LIST_MARK = r"(?:[-*+•]|\d{1,2}[.)]) +"


def blocks(text: str) -> Iterator[str]:
    """Its paragraphs, headings and list items, each with its own marks."""
    paragraph, is_code = "", False
    for line in text.splitlines():
        start = line.lstrip()
        is_fence = start.startswith("```")
        if is_code:
            is_code = not is_fence
            continue
        is_gap = not start.strip("-=*_─ ")
        is_alone = is_fence or start.startswith("|") or is_heading(line)
        if paragraph and (is_gap or is_alone or start.startswith("**") or is_item(line)):
            yield paragraph
            paragraph = ""
        if is_alone:
            is_code = is_fence and start.count("```") == 1
            yield line if start[0] in "#*" else CODE
        elif not is_gap:
            paragraph = f"{paragraph} {start}".rstrip() if paragraph else line.rstrip()
    if paragraph:
        yield paragraph


def is_heading(block: str) -> bool:
    return re.fullmatch(r"\s*(?:#{1,6} .*|\*\*[^*]{1,60}[^*.!?]\*\*:?)", block) is not None


def is_item(block: str) -> bool:
    return re.match(rf"\s*{LIST_MARK}", block) is not None


def plain(block: str) -> str:
    """One line, without Markdown's marks or control codes."""
    block = re.sub(rf"^\s*(?:#{{1,6}} +|> ?|{LIST_MARK})+", "", block)
    if "**" in block:
        block = re.sub(r"(?<![\w/*])\*\*(?=\S)(.+?)(?<=[^\s/])\*\*(?![\w*])", r"\1", block)
    if "](" in block:
        block = re.sub(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)", r"\1", block)
    return one_line(block.replace("`", ""))


def one_line(text: str) -> str:
    text = text if text.isprintable() else re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
    return " ".join(text.split())


def sentences(line: str) -> list[str]:
    stop = r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\svs\.)(?<!\s\d\.)(?<!\.\.\.) +"
    return re.split(rf"{stop}|(?<=[。！？]) *(?=\S)", line)


def opening(line: str, length: int) -> str:
    """As many whole sentences as fit. Empty if the first does not."""
    if len(line) <= length:
        return line
    end = 0
    for sentence in sentences(line[: length + 2]):
        if (reach := line.index(sentence, end) + len(sentence)) > length:
            break
        end = reach
    return line[:end]


def shortened(line: str, length: int) -> str:
    """Whole sentences, or else the first one up to a clause, with a mark where it was cut."""
    if whole := opening(line, length):
        return whole
    start = line[: length - 1]
    clauses = re.finditer(r"[,;:，；] ?| (?:and|but|so|because|which|[-–—]) ", start)
    ends = [found.start() for found in clauses]
    end = next((end for end in (*ends[-1:], start.rfind(" ")) if end > length // 3), length)
    return start[:end] + "…"


def clipped(text: str, length: int) -> str:
    """A command or an error on one line, cut between two words."""
    line = one_line(text)
    return line if len(line) <= length else line[:length].rpartition(" ")[0] + " …"


def room_for(text: str, length: int) -> int:
    """How many of this text's characters say as much as `length` English ones."""
    sample = text[:100]
    return (
        length // 3
        if not sample.isascii() and sum(map(is_unspaced, sample)) * 2 > len(sample)
        else length
    )


def word_count(text: str) -> int:
    """Two characters count as a word where there are no spaces."""
    if text.isascii():
        return len(text.split())
    return sum(max(1, sum(map(is_unspaced, chunk)) // 2) for chunk in text.split())
