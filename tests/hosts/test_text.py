import pytest

from pipeline.base.errors import UserError
from pipeline.hosts import read_transcript
from tests.hosts.formats import ID, said


@pytest.fixture
def read(user):
    return lambda content, name="chat.txt": next(read_transcript(user.write(name, content)))


@pytest.mark.parametrize(
    "content",
    [
        "> One\nFirst.\n\n> Two\nSecond.\n",
        "\ufeff\r\n> One\r\nFirst.\r\n\r\n> Two\r\nSecond.",
        "> One\n\nFirst.\n\n> Two\n\nSecond.\n",
        ">\xa0One\nFirst.\n\n>\xa0Two\nSecond.\n   \n",
        "> One\nFirst.\n> Two\nSecond.\n",
    ],
)
def test_prompts_and_answers_are_read(read, content):
    assert said(read(content)) == [("One", "First."), ("Two", "Second.")]


def test_a_prompt_may_have_several_lines_or_no_answer(read):
    assert said(read("> One\n>\n>   two\n\n> Three")) == [("One\n\n  two", ""), ("Three", "")]


@pytest.mark.parametrize(
    "answer",
    [
        "Run:\n```\n\n> npm test\nok\n```",
        "It says:\n\n> Be brief.\n\nSo be.",
        "It says:\n> Be brief.",
    ],
)
def test_a_quotation_in_an_answer_stays_in_it(read, answer):
    assert said(read(f"> One\n{answer}\n\n> Two\nSecond.")) == [("One", answer), ("Two", "Second.")]


@pytest.mark.parametrize(
    "content",
    [
        "# Notes\n\n> A quote\nMore\n",
        "> An epigraph\n\n# Title\n\nText\n\n> Another\n",
        "> An epigraph\n\nText\n",
        "> [!NOTE]\n> Read this\nText\n",
    ],
)
def test_a_document_with_a_quotation_is_no_chat(read, content):
    with pytest.raises(UserError, match="not a transcript"):
        read(content, "README.md")


def test_a_file_named_after_a_vs_code_chat_is_that_chat(read):
    session = read("> One\nFirst.\n\n> @agent Try Again\nSecond.\n", f"{ID}.txt")
    assert (session.host, session.id, said(session)) == (
        "vscode",
        ID,
        [("One", "First.\n\nSecond.")],
    )


def test_another_files_id_depends_on_its_place_alone(read):
    session = read("> One\nFirst.\n")
    assert session.host == "text"
    assert read("> Other\nwords\n").id == session.id != read("> One\nFirst.\n", "old/chat.txt").id
