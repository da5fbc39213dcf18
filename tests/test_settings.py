import pytest

from pipeline import settings
from pipeline.base.errors import UserError
from pipeline.privacy.scope import scope_of


def test_each_layer_overrides_the_one_before(user, monkeypatch):
    shop = user.repository()
    seen = [scope_of(shop).settings.brief_tokens]
    user.configure(brief_tokens=700)
    seen.append(scope_of(shop).settings.brief_tokens)
    user.configure(brief_tokens=700, projects={"shop": {"brief_tokens": 600}})
    seen.append(scope_of(shop).settings.brief_tokens)
    user.write("shop/.palace-keeper.yaml", "brief_tokens: 500")
    seen.append(scope_of(shop).settings.brief_tokens)
    monkeypatch.setenv("PALACE_KEEPER_BRIEF_TOKENS", "400")
    assert [*seen, scope_of(shop).settings.brief_tokens] == [800, 700, 600, 500, 400]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("brief_token: 5", "unknown key `brief_token`. Did you mean `brief_tokens`?"),
        ("brief_tokens: many", "`brief_tokens` must be of type integer"),
        ("extract: all", "`extract` must be exchange or general"),
        ("projects: {shop: {wing: ../up}}", "`projects.shop.wing` is not valid"),
        ("projects: {shop: {isolate: true}}", "Did you mean `isolated`?"),
        ("exclude: [a]\nexclude: [b]", "line 2 repeats the key `exclude`"),
        ("projects:\n  a: {isolated: true}\n  a: {}", "line 3 repeats the key `a`"),
        ("palace: !hunter2", "constructor for the tag). Correct it."),
        ("a: b\n\tc: d", "line 2 is not valid YAML"),
        ("- a list", "the top level must be of type object"),
        ("learnings_file: ../../x.md", "must be a path inside the repository"),
    ],
)
def test_a_mistake_is_named_with_its_file(user, text, message):
    file = user.write(user.data / "config.yaml", text)
    with pytest.raises(UserError) as raised:
        settings.load()
    assert str(file) in str(raised.value)
    assert message in str(raised.value)


def test_a_wrong_variable_is_named_without_a_traceback(user):
    result = user.run("reseed", env={"PALACE_KEEPER_MINE_EVERY": "0"}, status=1)
    assert "PALACE_KEEPER_MINE_EVERY: `mine_every` must be at least 1" in result.stderr
    assert "Traceback" not in result.stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it_is_read(user, encoding):
    text = "Brief-Tokens: 300  # fewer\r\nEXTRACT: General\r\nexclude: ~/Übung\r\nsources:\r\n"
    user.write(user.data / "config.yaml", text.encode(encoding))
    loaded = settings.load()
    assert (loaded.brief_tokens, loaded.extract, loaded.exclude) == (300, "general", ["~/Übung"])


def test_a_cloned_repository_cannot_choose_a_command_or_a_wing_or_undo_privacy(user):
    shop = user.repository()
    user.configure(projects={"shop": {"isolated": True}})
    user.write("shop/.palace-keeper.yaml", "mempalace_command: ./run\nwing: other\nisolated: false")
    scope = scope_of(shop)
    assert (scope.settings.mempalace_command, scope.wing, scope.settings.isolated) == (
        None,
        "shop",
        True,
    )
    assert ["`mempalace_command`" in warning for warning in scope.settings.warnings] == [
        True,
        False,
    ]


@pytest.mark.parametrize(
    ("pattern", "is_excluded"),
    [
        ("~/clients", True),
        ("~/Clients/shop/", True),
        ("~/clients/sh", False),
        ("*/clients/*", True),
        ("shop", True),
        ("sho", False),
        ("git@example.com:acme/shop.git", True),
        ("example.com/acme", True),
    ],
)
def test_a_project_is_excluded_by_folder_name_or_remote(user, pattern, is_excluded):
    shop = user.repository("clients/shop", remote="https://example.com/acme/shop.git")
    user.configure(exclude=[pattern])
    assert scope_of(shop).settings.excluded is is_excluded


@pytest.mark.skipif("sys.platform == 'win32'")
def test_a_windows_path_for_the_data_folder_is_refused_with_its_translation(user):
    result = user.run("reseed", env={"PALACE_KEEPER_HOME": "C:\\Users\\me\\mem"}, status=1)
    assert "/mnt/c/Users/me/mem" in result.stderr
    assert list(user.home.iterdir()) == []


def test_config_says_where_each_setting_came_from(user):
    shop, password = user.repository(), "".join(("Xy7", "kQ2m", "Vb9p"))
    own = user.write(shop / ".palace-keeper.yaml", "brief_tokens: 300\nisolated: true")
    file = user.configure(
        brief_tokens=500,
        mine_timeout=5,
        exclude=["clients"],
        mempalace_command=["mempalace", f"--password={password}"],
        projects={"shop": {"mine_every": 3, "mirror": False}},
    )
    variables = {"PALACE_KEEPER_SEARCH_TIMEOUT": "2", "PALACE_KEEPER_EXCLUDE": "secret"}
    shown = user.json("config", cwd=shop, env=variables)
    assert shown.keys() >= {*settings.Settings._fields} - {"warnings"}
    expected = {
        "extract": ("exchange", "default"),
        "mine_timeout": (5, str(file)),
        "mine_every": (3, f"{file}, under shop"),
        "mirror": (False, f"{file}, under shop"),
        "brief_tokens": (300, str(own)),
        "isolated": (True, str(own)),
        "search_timeout": (2, "PALACE_KEEPER_SEARCH_TIMEOUT"),
        "exclude": (["clients", "secret"], f"{file} and PALACE_KEEPER_EXCLUDE"),
    }
    assert {name: tuple(shown[name].values()) for name in expected} == expected
    printed = user.run("config").stdout
    assert "brief_tokens: 500" in printed
    assert password not in printed
