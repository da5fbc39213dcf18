"""What each view shows."""

import os
import shlex
import time
from datetime import date, timedelta

import pytest

from pipeline import health
from pipeline.model.session import Exchange, Session
from pipeline.search.hits import Tally
from pipeline.serve.page import chart, conversation
from pipeline.views.index import database
from tests.page.visiting import import_chats
from tests.support.archive import put_in_archive
from tests.support.chats import Chat
from tests.support.made_up import github_token

CACHE = "Why is the redis cache for product prices stale?"
PAGING = "Page the orders endpoint by cursor"
MERGER = "Model the merger with redis"


def save(name, exchanges=1, **fields):
    said = tuple(Exchange(f"Prompt {n + 1}", closing="An answer.") for n in range(exchanges))
    session = Session("claude-code", name, said, project="general", wing="general")
    put_in_archive(session._replace(**fields))
    return session.key


@pytest.mark.parametrize(
    ("path", "advice"),
    [
        ("/", "palace-keeper reseed"),
        ("/sessions", "palace-keeper reseed"),
        ("/brief", "palace-keeper reseed"),
        ("/learnings", "palace-keeper learnings --suggest"),
        ("/pitfalls", "A pitfall is"),
        ("/why", "a commit, a file or a line"),
        ("/search", "Type words"),
        ("/health", "palace-keeper install-workspace --user"),
    ],
)
def test_an_empty_view_says_what_to_do(visitor, path, advice):
    assert advice in visitor.open(path, project="general").words


def test_projects_lead_to_their_sessions_by_day(visitor, history):
    overview = visitor.open("/")
    assert overview.texts(".project h2") == ["shop", "client isolated"]
    assert overview.texts(".legend li") == ["Claude Code 2", "Claude Code 1"]

    page = visitor.follow(overview, "shop")

    assert page.texts(".section") == ["Tue 3 Mar 2026", "Mon 2 Mar 2026"]
    assert page.texts(".title") == [PAGING, CACHE]
    earlier = visitor.open("/sessions", project=history.project, until="2026-03-02")
    assert earlier.texts(".title") == [CACHE]


@pytest.mark.skipif(os.name == "nt", reason="needs tzset")
def test_days_are_the_persons_own(visitor, history, monkeypatch):
    with monkeypatch.context() as elsewhere:
        elsewhere.setenv("TZ", "HST10")
        time.tzset()
        page = visitor.open("/sessions", project=history.project)
    time.tzset()
    assert page.texts(".section") == ["Mon 2 Mar 2026", "Sun 1 Mar 2026"]
    assert page.texts(".row time") == ["23:01", "23:01"]


def test_every_session_is_on_one_page_of_the_list_even_without_a_time(visitor):
    for number in range(53):
        save(f"chat-{number}", title=f"Chat {number}")
    first = visitor.open("/sessions", project="general")
    second = visitor.follow(first, "Older")
    assert len({*first.texts(".title"), *second.texts(".title")}) == 53
    assert second.texts(".section") == ["Undated"] and "Older" not in second.words


@pytest.mark.parametrize(("age", "period"), [(5, "day"), (400, "week"), (1500, "four weeks")])
def test_the_plot_stacks_hosts_and_ends_today(age, period):
    today = date(2026, 3, 2)
    old = Tally(str(today - timedelta(age)), "codex", 1, 1, "")
    new = [Tally(str(today), host, 4, 9, "") for host in ("codex", "vscode")]
    plot = chart.of([old, *new], today).plot
    assert (plot.period, plot.peak) == (period, 8)
    assert sum(bar.sessions.total() for bar in plot.bars) == 9
    assert plot.outlines["vscode"] == f"M{plot.width - 1}.12 0.0h.76v50.0h-.76z"


def test_an_isolated_projects_sessions_are_on_its_own_pages_only(visitor, history):
    elsewhere = [
        visitor.open("/"),
        visitor.open("/search", q="redis"),
        visitor.open("/search", host="claude-code"),
        *(
            visitor.open(path, project=history.project, q="redis")
            for path in ("/search", "/sessions", "/brief")
        ),
        visitor.press(visitor.open("/erase"), "Preview", text="zanzibar"),
        visitor.press(visitor.open("/erase"), "Preview", since="2026-03-01"),
    ]
    for page in elsewhere:
        assert "redis cache" in page.words
        assert "merger" not in page.words and "buys" not in page.words
    for path in ("/search", "/sessions", "/brief"):
        assert MERGER in visitor.open(path, project=history.isolated, q="redis").words


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ({"q": "curso"}, [PAGING]),
        ({"q": "redis cursor", "branch": "feature/*"}, [PAGING]),
        ({"since": "2026-03-03"}, [PAGING]),
        ({"until": "2026-03-02"}, [CACHE]),
        ({"q": "redis", "host": "codex"}, []),
        ({"q": "redis", "file": "src/a.py"}, []),
        ({"q": '"redis" AND (', "limit": "-3"}, [CACHE]),
    ],
)
def test_the_address_holds_the_search_and_its_filters(visitor, history, query, titles):
    assert visitor.open("/search", **query).texts(".hits a") == titles


def test_a_mistaken_filter_is_explained(visitor, history):
    assert "is not a time" in visitor.open("/search", q="redis", since="soon").words
    assert "ends before" in visitor.open("/search", since="2026", until="2025").words
    assert "No such project" in visitor.open("/search", project="nowhere", status=404).words


def test_a_search_by_meaning_asks_the_palace(user, visitor, history):
    user.configure(mempalace_command=str(user.home / "missing"))
    user.write(".mempalace/palace/chroma.sqlite3", "")
    page = visitor.open("/search", q="redis")
    assert not page.texts(".notice")
    page = visitor.follow(page, "Search by meaning too")
    assert page.texts(".hits a") == [CACHE] and page.texts(".notice")


def test_the_page_follows_the_archive_and_mends_a_lost_index(visitor, history):
    visitor.open("/")
    save("later", title="A later chat")
    assert "A later chat" in visitor.open("/").words
    database.path().write_bytes(b"damaged" * 1000)
    assert "A later chat" in visitor.open("/").words


def test_a_session_shows_what_was_removed_and_how_to_resume_it(user, visitor):
    folder = user.repository("it's a $(shop)")
    chat = Chat(user, folder).say(f"Use {github_token()} <private>mine</private>", "**Done**")
    import_chats()

    page = visitor.follow(visitor.open("/"), "Use [REDACTED]")

    assert page.texts("article .removed") == ["[REDACTED]", "[PRIVATE]"]
    assert page.texts("strong") == ["Done"]
    if os.name != "nt":
        words = shlex.split(page.texts(".command code")[0])
        assert words == ["cd", str(folder), "&&", "claude", "--resume", chat.id]


@pytest.mark.parametrize("name", ["--yolo", "a; rm b", "a\nb", "$(a)", ""])
def test_an_id_that_could_act_gets_no_command(name):
    assert conversation.resume_line(Session("claude-code", name, ())) == ""


def test_the_command_names_only_a_folder_that_is_here_and_can_be_quoted(user):
    def line(name, platform):
        session = Session("codex", "abc12", (), folder=str(user.home / name))
        return conversation.resume_line(session, platform)

    (user.home / "it's").mkdir()
    assert line("it's", "win32").endswith("it''s'; codex resume abc12")
    assert line("gone", "linux") == "codex resume abc12"
    if os.name != "nt":
        for name in ("a\nb", "a\\'b"):
            (user.home / name).mkdir()
            assert line(name, "linux") == "codex resume abc12"


def test_a_long_session_is_paged_and_a_hit_opens_its_page(visitor):
    key = save("marathon", exchanges=2000)
    size = conversation.PER_PAGE

    def prompts(page):
        return [int(text.split()[1]) for text in page.texts(".prompt .prose")]

    first = visitor.open(f"/sessions/{key}")
    assert prompts(first) == [*range(1, size + 1)]
    assert prompts(visitor.follow(first, "Later"))[0] == size + 1
    assert prompts(visitor.follow(first, "End"))[-1] == 2000
    assert prompts(visitor.open(f"/sessions/{key}", at=10**30))[-1] == 2000
    assert 1240 in prompts(visitor.follow(visitor.open("/search", q="1240"), "Prompt 1"))


def test_learnings_show_what_each_replaced(user, visitor, history):
    replaces = []
    for port in (7070, 8080, 9090):
        saying = ("--topic", "Ports", "--decision", f"Listen on <{port}>", *replaces)
        user.run("remember", *saying, cwd=history.shop)
        replaces = ["--replaces", user.json("learnings", cwd=history.shop)[0]["id"]]

    page = visitor.follow(visitor.open("/search", q="listen 9090"), "Ports")

    assert page.texts(".prose") == ["Listen on <9090>"]
    assert page.texts("del") == ["Listen on <8080>", "Listen on <7070>"]


def test_health_shows_each_steps_last_run_backlog_and_error(visitor, history):
    health.record_failure("capture-vscode", "The disk is full. Free some space.")
    health.record_success("capture-claude-code")

    page = visitor.open("/health")

    rows = {row.words.split()[0]: row.texts("td") for row in page.all("tr")}
    assert rows["convert"] == ["just now", "–", "ok"]
    assert rows["capture"] == ["just now", "–", "failed"]
    assert rows["mine"] == ["not yet", "3 sessions", "waiting"]
    assert "The disk is full. Free some space." in page.texts(".notice")
    assert "The disk is full" in visitor.open("/").words


def test_health_has_the_teams_step_only_in_a_team(user, visitor):
    assert "team's server" not in visitor.open("/health").words
    user.configure(team={"namespace": "acme"})
    assert "team's server" in visitor.open("/health").words


def test_health_shows_the_mirror(user, visitor, history):
    assert "palace-keeper mirror FOLDER" in visitor.open("/health").words
    user.run("mirror", folder := user.home / "synced")
    page = visitor.open("/health")
    assert str(folder) in page.words
    assert (
        next(row for row in page.all("tr") if "this one" in row.words).texts("td")[0] == "just now"
    )


def test_settings_that_break_while_it_runs_are_explained(user, visitor):
    user.write(user.data / "config.yaml", "brief_tokens: many")
    assert "config.yaml" in visitor.open("/", status=409).words


def test_the_filters_offer_values_and_take_a_part_of_one(user, visitor, history):
    chat = Chat(user, history.shop, branch="fix/login").say("Mend it", "").edit("src/auth.py")
    Chat(user, history.merger.folder, branch="takeover").say("Draft it", "").edit("bid.md")
    import_chats()

    def offered(**query):
        options = visitor.open("/search", **query).all("datalist option")
        return {each.attributes["value"] for each in options}

    assert offered() == {"main", "feature/paging", "fix/login", "src/auth.py"}
    assert offered(project=history.isolated) == {"main", "takeover", "bid.md"}
    for query in ({"branch": "logi"}, {"file": "auth"}, {"q": chat.id[:8]}):
        assert visitor.open("/search", **query).texts(".hits a") == ["Mend it"]


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("retries", ["retry", "Retry", "retry"]),
        ("amp span", ["span"]),  # and not the HTML's own
        ("zeppelni", ["zeppelin"]),
        ("ECONNRESET", ["ECONNRESET"]),
    ],
)
def test_a_hit_opens_with_its_words_marked(user, visitor, history, query, marked):
    chat = Chat(user, history.shop).say(
        "Add a retry & a span", "Call `withRetry`:\n```py\nretry\n```"
    )
    chat.run("curl zeppelin", "Error: read ECONNRESET", 1)
    import_chats()
    page = visitor.follow(visitor.open("/search", q=query), "Add a retry")
    assert page.texts("mark") == marked and "Add a retry & a span" in page.texts(".prose")
    [activity] = page.all(".actions")
    assert ("open" in activity.attributes) == bool(activity.all("mark"))


def test_activity_is_folded_away_and_leads_to_pitfalls_and_to_why(user, visitor, history):
    for _ in range(2):
        chat = Chat(user, history.shop).say("Run the tests", "").edit("src/auth.py")
        chat.run("python -m pytest", "bash: python: command not found", 127)
        chat.run("python3 -m pytest", "3 passed")
    import_chats()

    pitfalls = visitor.open("/pitfalls", project=history.project)
    assert "python3" in pitfalls.words and "Met in 2 sessions" in pitfalls.words
    page = visitor.follow(pitfalls, "Where it was solved")
    assert page.texts(".actions summary") == ["2 commands, 1 edit 1 failed"]
    assert page.texts("samp") == ["bash: python: command not found"]
    assert visitor.follow(page, "src/auth.py").texts(".finding") == ["It edited src/auth.py."] * 2
    assert "Cannot tell" in visitor.open("/why", project=history.project, target="no.py").words
    assert "No pitfalls" in visitor.press(pitfalls, "Hide").words
    user.configure(activity=False)
    assert not visitor.open(f"/sessions/claude-code/{chat.id}").all(".actions")


def test_each_unreadable_transcript_is_named_until_it_is_mended(user, visitor, history):
    odd = [user.write(history.cache.path.with_name(f"{n}.jsonl"), '{"a": 1}\n') for n in "abc"]
    user.run("reseed", "--convert-only", status=1)
    user.run("reseed", "--convert-only", history.cache.path)  # which says nothing of the others

    rows, status = visitor.open("/health").texts(".place"), user.run("status").stdout
    assert [row.partition(" ")[0] for row in rows] == [*map(str, odd)]
    assert all("not a transcript" in row for row in rows)
    assert all(str(file) in status for file in odd) and "waiting: run" not in status

    user.write(odd[0], history.cache.path.read_text())
    user.run("reseed", "--convert-only", odd[0])
    assert [each["path"] for each in user.json("status")["unreadable"]] == [*map(str, odd[1:])]
    odd[1].unlink()
    user.run("reseed", "--convert-only", status=1)
    assert len(visitor.open("/health").all(".place")) == 1


@pytest.mark.parametrize("is_started_there", [False, True])
def test_broken_settings_are_called_so_everywhere(
    user, visitor, history, monkeypatch, is_started_there
):
    file = user.write(history.shop / ".palace-keeper.yaml", "isolatd: true")
    folder = history.shop if is_started_there else user.home
    monkeypatch.chdir(folder)

    assert "shop broken settings" in visitor.open("/").texts(".project h2")
    for path in ("/sessions", "/brief", "/learnings", "/pitfalls", "/why", "/search", "/health"):
        words = visitor.open(path, project=history.project).words
        assert words.count(str(file)) == 1 and "exclude" not in words, path
    assert user.run("status", cwd=folder).stdout.count(str(file)) == 1


def test_namesakes_are_told_apart_by_owner_or_folder(user, visitor):
    places = {
        "a/app": "https://git.example.com/acme/app.git",
        "b/app": "https://git.example.com/initech/app.git",
        "c/app": "https://code.example.org/initech/app.git",
        "play/app": None,
        "shop": None,
    }
    for folder, remote in places.items():
        Chat(user, user.repository(folder, remote=remote)).say(f"Hello from {folder}")
    import_chats()

    names = sorted(visitor.open("/").texts(".project h2"))

    longer = ["code.example.org/initech/app", "git.example.com/initech/app"]
    assert names == ["acme/app", *longer, "play/app", "shop"]
    rows = user.json("sessions")
    assert sorted(row["project_name"] for row in rows) == names
    assert sum(row["wing"].startswith("app_") for row in rows) == 3
    [row] = user.json("sessions", "--project", "acme/app")
    assert row["title"] == "Hello from a/app"
