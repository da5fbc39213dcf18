"""Lines and sentences out of a chat's Markdown."""

import re

from pipeline.recall.spelling import is_unspaced

CODE = "[code]"  # the block that stands where a fenced one or a table was
LIST_MARK = r"(?:[-*+•]|\d{1,2}[.)]) +"


def blocks(text: str) -> list[str]:
    """Its paragraphs, headings and list items, each with its own marks."""
    text = text.replace("\r\n", "\n")
    if "```" in text:
        text = re.sub(r"(?ms)^[ \t]*```.*?(?:^[ \t]*```[^\n]*|\Z)", f"\n{CODE}\n", text)
    found: list[str] = []
    is_open = False
    for line in text.split("\n"):
        line = CODE if line.lstrip().startswith("|") else line.rstrip()
        if not line.strip("-=*_─ "):
            is_open = False
        elif is_open and line != CODE and not re.match(rf"\s*(?:#|\*\*|{LIST_MARK})", line):
            found[-1] += f" {line.lstrip()}"
        else:
            found.append(line)
            is_open = not (line == CODE or is_heading(line))
    return found


def is_heading(block: str) -> bool:
    return re.fullmatch(r"\s*(?:#{1,6} .*|\*\*[^*]{1,60}[^*.!?]\*\*:?)", block) is not None


def is_item(block: str) -> bool:
    return re.match(rf"\s*{LIST_MARK}", block) is not None


def plain(block: str) -> str:
    """One line, without Markdown's marks or control codes."""
    block = re.sub(rf"^\s*(?:#{{1,6}} +|> ?|{LIST_MARK})+", "", block)
    block = re.sub(r"(?<![\w/*])\*\*(?=\S)(.+?)(?<=[^\s/])\*\*(?![\w*])", r"\1", block)
    block = re.sub(r"\[([^\[\]\n]{1,200})\]\([^()\s]{1,500}\)", r"\1", block)
    return one_line(block.replace("`", ""))


def one_line(text: str) -> str:
    return " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text).split())


def sentences(line: str) -> list[str]:
    stop = r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\svs\.)(?<!\s\d\.)(?<!\.\.\.) +"
    return re.split(rf"{stop}|(?<=[。！？]) *(?=\S)", line)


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
    unspaced = 0 if text.isascii() else sum(map(is_unspaced, text))
    return len(text.split()) + unspaced // 2
