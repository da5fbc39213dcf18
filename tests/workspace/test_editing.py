"""The editors of JSON with comments and of TOML change nothing but what they are asked to."""

import json

import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from pipeline.base import jsonc
from pipeline.workspace.json_config import JsonConfig
from pipeline.workspace.toml_config import TomlConfig

SERVER = {"command": "a b", "args": ["//not a comment", "é"]}
TRIVIA = (" ", "\t", "\n", "\r\n", "\r", "\n    ", "// a, }\n", "//\r\n", "/* ] \n, */", "/**/")

trivia = st.lists(st.sampled_from(TRIVIA), max_size=3).map("".join)
texts = st.text('a/*",\\}é\u2028', max_size=4)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | texts,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(texts, inner, max_size=3),
    max_leaves=4,
)
objects = st.dictionaries(texts, values, max_size=3)
hooks = st.fixed_dictionaries({}, optional={"Stop": st.lists(values, max_size=3), "Other": values})
documents = st.fixed_dictionaries({}, optional={"servers": objects, "hooks": hooks, "z": values})


def written(value, draw):
    """As a person might have, with comments anywhere and trailing commas."""
    if isinstance(value, dict):
        keys = (json.dumps(key) + draw(trivia) + ":" for key in value)
        members = [
            key + written(inner, draw) for key, inner in zip(keys, value.values(), strict=True)
        ]
    elif isinstance(value, list):
        members = [written(inner, draw) for inner in value]
    else:
        return draw(trivia) + json.dumps(value, ensure_ascii=False) + draw(trivia)
    comma = "," if members and draw(st.booleans()) else ""
    inside = ",".join(draw(trivia) + member for member in members) + comma + draw(trivia)
    return draw(trivia) + ("{%s}" if isinstance(value, dict) else "[%s]") % inside + draw(trivia)


def reopened(config):
    """As a later run finds it: from the file, and from the ledger's JSON."""
    return type(config)(config.result(), json.loads(json.dumps(config.undo)))


@given(documents, st.data())
def test_removing_what_was_added_restores_every_byte(document, data):
    text = written(document, data.draw)
    config = JsonConfig(text, {})
    assert config.get(()) == document
    config.add(("servers",), "one", SERVER)
    config.add(("hooks", "Stop"), None, SERVER)
    config.add(("servers",), "two", SERVER)

    config = reopened(config)
    stops = document.get("hooks", {}).get("Stop", [])
    assert config.get(()) == document | {
        "servers": document.get("servers", {}) | {"one": SERVER, "two": SERVER},
        "hooks": document.get("hooks", {}) | {"Stop": [*stops, SERVER]},
    }
    added = [("servers", "one"), ("servers", "two"), ("hooks", "Stop", len(stops))]
    for address in data.draw(st.permutations(added)):
        config.remove(address)
    assert config.result() == text


@given(st.dictionaries(texts, values, min_size=2, max_size=4), st.data())
def test_any_member_can_be_removed_wherever_the_user_moved_it(document, data):
    config = JsonConfig(written(document, data.draw), {})
    key = data.draw(st.sampled_from(list(document)))
    config.remove((key,))
    assert config.get(()) == {name: value for name, value in document.items() if name != key}


@given(documents, st.sampled_from([None, 0, 2, "\t"]))
def test_plain_json_stays_plain(document, indent):
    config = JsonConfig(json.dumps(document, indent=indent), {})
    config.add(("servers",), "one", SERVER)
    assert json.loads(config.result())["servers"]["one"] == SERVER


def test_an_entry_takes_the_indentation_line_ends_and_commas_around_it():
    config = JsonConfig('{\r\n\t"servers": {\r\n\t\t"a": 1, // mine\r\n\t},\r\n}', {})
    config.add(("servers",), "b", {"c": 2})
    assert config.result() == (
        '{\r\n\t"servers": {\r\n\t\t"a": 1, // mine\r\n'
        '\t\t"b": {\r\n\t\t\t"c": 2\r\n\t\t},\r\n\t},\r\n}'
    )


@pytest.mark.parametrize(
    "text", [None, "", "\n", "\r\n\r\n", "// mine", "/* a */\n", "{}", "{ }\n"]
)
def test_a_file_with_nothing_in_it_comes_back_as_it_was(text):
    config = JsonConfig(text, {})
    config.add(("servers",), "one", SERVER)
    config = reopened(config)
    config.remove(("servers", "one"))
    assert config.result() == text


@pytest.mark.parametrize(
    "text",
    [
        *('{"a": hunter2}', "{'a': 1}", '{"a" 1}', '{"a": 1 "b": 2}', '{"a": 1,,}', "{,}", "{} {}"),
        *('{"a": "hunter2', '{"a": 01}', '{"a": 1} /* open', '{"a": [1}', "[]", "[" * 5000),
    ],
    ids=lambda text: text[:20],
)
def test_what_is_not_a_json_object_is_refused_without_being_quoted(text):
    with pytest.raises(jsonc.Malformed) as refusal:
        JsonConfig(text, {})
    assert "hunter2" not in str(refusal.value)


TOML_PARTS = (
    '[mcp_servers.mine]  # keep\ncommand = "x"\nargs = [\n  "a",\n]',
    "[mcp_servers]",
    "[features]\napps   =   false\n\n# the end",
    '[notes]\ntext = """\n[mcp_servers.other]\n"""',
    "[[list]]\na = 1\n",
)


@given(
    st.sampled_from(["", "\n", "# top\n", 'model = "m"\n']),
    st.lists(st.sampled_from(TOML_PARTS), unique=True),
    st.sampled_from(["", "\n", "\n\n"]),
    st.sampled_from(["\n", "\r\n"]),
    st.permutations(["one", "two"]),
)
def test_toml_comes_back_byte_for_byte(top, parts, end, newline, order):
    text = (top + "\n".join(parts) + end).replace("\n", newline)
    config = TomlConfig(text, {})
    for name in ("one", "two"):
        config.add(("mcp_servers",), name, SERVER)
    assert text.rstrip() in config.result()
    assert tomlkit.parse(config.result()).unwrap()["mcp_servers"]["two"] == SERVER
    config = reopened(config)
    for name in order:
        config.remove(("mcp_servers", name))
    assert config.result() == text


@pytest.mark.parametrize(
    "text",
    [
        'mcp_servers = { mine = { command = "x" } } # keep\n',
        'mcp_servers.mine.command = "x" # keep\n',
    ],
)
def test_toml_servers_in_another_layout_keep_their_meaning_and_comments(text):
    config = TomlConfig(text, {})
    config.add(("mcp_servers",), "one", SERVER)
    assert config.get(("mcp_servers",)) == {"mine": {"command": "x"}, "one": SERVER}
    config.remove(("mcp_servers", "one"))
    assert config.get(()) == {"mcp_servers": {"mine": {"command": "x"}}}
    assert "# keep" in config.result()


def test_a_toml_table_goes_with_what_the_host_added_to_it_but_not_the_next_comment():
    config = TomlConfig("a = 1\n", {})
    config.add(("mcp_servers",), "one", SERVER)
    later = "\n# about b\n[b]\nc = 2\n"
    config = TomlConfig(f'{config.result()}\n[mcp_servers.one.tools.x]\nmode = "ask"\n{later}', {})
    config.remove(("mcp_servers", "one"))
    assert config.result() == f"a = 1\n{later}"
