"""The exports of ChatGPT and claude.ai, written here in their described shape."""

import json
import tracemalloc
import zipfile

import pytest

from pipeline.archive import store
from pipeline.hosts import read_transcript

CHAT = "44444444-0000-4000-8000-000000000001"
# Each message with its parent. The first answer was written anew.
TREE = [
    ("q1", "", "Which queue?"),
    ("old", "q1", "A discarded answer."),
    ("a1", "q1", "Take zebra-jobs."),
    ("q2", "a1", "Why? 🎉"),
    ("a2", "q2", "It is small."),
]
KEPT = [("Which queue?", "Take zebra-jobs."), ("Why? 🎉", "It is small.")]


def gpt_message(name, role, parts, kind="text", **fields):
    content = {"content_type": kind, "parts": parts}
    return {"id": name, "author": {"role": role}, "content": content, "recipient": "all", **fields}


def chatgpt(tree=TREE, chat=CHAT):
    mapping = {"": {"message": None, "parent": None}}
    for number, (name, parent, text) in enumerate(tree):
        role = "user" if name.startswith("q") else "assistant"
        message = text if isinstance(text, dict) else gpt_message(name, role, [text])
        mapping[name] = {
            "message": message | {"create_time": 1772442000.5 + number},
            "parent": parent,
        }
    return {"title": "Queues", "mapping": mapping, "current_node": tree[-1][0], "id": chat}


def claude_ai(tree=TREE, chat=CHAT):
    messages = [
        {
            "uuid": name,
            "parent_message_uuid": parent or "00000000-0000-4000-8000-000000000000",
            "sender": "human" if name.startswith("q") else "assistant",
            "text": text,
            "created_at": f"2026-03-02T09:00:0{number}.500000Z",
        }
        for number, (name, parent, text) in enumerate(tree)
    ]
    return {"uuid": chat, "name": "Queues", "chat_messages": messages}


both = pytest.mark.parametrize(("host", "write"), [("chatgpt", chatgpt), ("claude-ai", claude_ai)])


def zipped(user, parts):
    with zipfile.ZipFile(path := user.home / "export.zip", "w", zipfile.ZIP_DEFLATED) as export:
        for name, content in {**parts, "user.json": {"email": "a@example.com"}}.items():
            export.writestr(name, json.dumps(content))
    return path


def said(session):
    return [(each.prompt, each.answer) for each in session.exchanges]


@both
@pytest.mark.parametrize("form", ["zip", "utf-8-sig", "utf-16", "folder"])
def test_the_kept_branch_is_imported_without_a_project(user, host, write, form):
    if form == "zip":
        source = zipped(user, {"export/conversations-000.json": [write()]})
    else:
        text = json.dumps([write()], indent=1, ensure_ascii=False).replace("\n", "\r\n")
        source = user.write("x/conversations.json", text.encode(form.replace("folder", "utf-8")))
        user.write("x/user.json", "{}")
    user.run("reseed", "--convert-only", source.parent if form == "folder" else source)
    (listed,) = user.json("sessions")
    assert listed == listed | {"host": host, "project": "unassigned", "title": "Queues"}
    assert listed["started"] == "2026-03-02T09:00:00.500Z"
    assert said(store.find(CHAT)) == KEPT
    assert "zebra" not in user.run("brief", cwd=user.repository()).stdout


@both
def test_into_gives_them_a_project_and_a_newer_export_adds_only_what_is_new(user, host, write):
    shop, source = user.repository(), zipped(user, {"conversations.json": [write(TREE[:3])]})
    user.run("reseed", "--convert-only", source)
    user.run("reseed", "--convert-only", source, "--into", shop)
    assert user.json("recall", "zebra-jobs", "--keywords", cwd=shop)[0]["host"] == host
    user.run("reseed", "--convert-only", zipped(user, {"conversations.json": [write()]}))
    assert said(store.find(CHAT)) == KEPT
    assert [row["wing"] for row in user.json("sessions")] == ["shop"]


def test_into_needs_a_source_and_a_project(user):
    source = zipped(user, {"conversations.json": [chatgpt()]})
    assert "SOURCE" in user.run("reseed", "--into", user.repository(), status=1).stderr
    assert "nowhere" in user.run("reseed", source, "--into", "nowhere", status=1).stderr
    assert not store.stamps()


def test_what_chatgpt_did_not_show_or_the_person_did_not_type_is_left_out(user):
    hidden = {"metadata": {"is_visually_hidden_from_conversation": True}}
    cited = 'See \ue200entity\ue202["city","Oslo"]\ue201. \ue200cite\ue202turn0search1\ue201'
    messages = [
        gpt_message("0", "user", ["Standing instructions"], **hidden),
        gpt_message("1", "user", [{"asset_pointer": "file-1"}, "Where is it?"], "multimodal_text"),
        gpt_message("2", "assistant", ["Thinking"], "thoughts"),
        gpt_message("3", "assistant", ["search()"], recipient="web"),
        gpt_message("4", "tool", ["Results"]),
        gpt_message("5", "assistant", [cited]),
    ]
    tree = [(str(n + 1), str(n or ""), message) for n, message in enumerate(messages)]
    (session,) = read_transcript(user.write("c.json", json.dumps([chatgpt(tree)])))
    assert said(session) == [("Where is it?", "See Oslo.")]


def test_claudes_blocks_and_a_pasted_text_are_read(user):
    conversation = claude_ai([("q1", "", "Explain."), ("a1", "", "Unsupported block.")])
    prompt, reply = conversation["chat_messages"]
    prompt["attachments"] = [
        {"file_name": name, "extracted_content": text}
        for name, text in (("", "<no-memory>"), ("a.pdf", "A file."))
    ]
    reply["content"] = [
        {"type": "thinking", "thinking": "Hm."},
        {"type": "text", "text": "Looking."},
        {"type": "tool_use", "name": "web_search"},
        {"type": "text", "text": "A marker."},
    ]
    user.run("reseed", "--convert-only", user.write("c.json", json.dumps([conversation])))
    assert said(store.find(CHAT)) == [("Explain.\n\n<no-memory>", "Looking.\n\nA marker.")]


def test_a_damaged_export_is_named_and_its_whole_chats_are_kept(user):
    cut = user.write("c.json", json.dumps([chatgpt(), chatgpt(chat="another")])[:-50])
    assert "Download it again" in user.run("reseed", "--convert-only", cut, status=1).stderr
    assert said(store.find(CHAT)) == KEPT
    other = zipped(user, {"notes.json": []})
    assert "without a conversations.json" in user.run("reseed", other, "--dry-run", status=1).stderr
    other.write_bytes(other.read_bytes()[:60])
    assert "Download it again" in user.run("reseed", other, "--dry-run", status=1).stderr


def test_an_export_is_never_in_memory_whole(user):
    long = [TREE[0], ("a1", "q1", "word " * 40_000)]
    source = zipped(user, {"conversations.json": [chatgpt(long, f"chat-{n}") for n in range(200)]})
    tracemalloc.start()
    try:
        assert sum(1 for _ in read_transcript(source)) == 200
        assert tracemalloc.get_traced_memory()[1] < 10_000_000  # of 40 MB
    finally:
        tracemalloc.stop()
