import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.base import dates
from pipeline.model.session import Note
from pipeline.search import recall
from pipeline.search.hits import Filters
from tests.recall.place import said
from tests.support.chats import Chat


def highlighted(hit):
    return [hit.text[start:end] for start, end in hit.spans]


def test_a_transcript_is_found_by_an_unquoted_query(user, shop):
    chat = Chat(user, shop.folder).say("Why do refunds time out?", "The gateway caps them at 5 s.")
    Chat(user, shop.folder).say("Rename the logo file.")
    user.run("reseed", "--convert-only")
    (hit,) = shop.json("recall", "refund", "--keywords", "gateway")
    assert (hit["session"], hit["project"]) == (chat.id, str(shop.folder))
    assert hit["text"] == "> Why do refunds time out?\nThe gateway caps them at 5 s."
    assert hit["time"].startswith("2026-03-02") and hit["score"] > 0
    shown = shop.run("recall", "--keywords", "refunds").stdout
    assert shown.startswith(f"2026-03-02  {chat.id}") and "\x1b" not in shown


@pytest.mark.parametrize(
    ("stored", "query", "marked"),
    [
        ("call getUserById first", "user", "User"),
        ("call getUserById first", "get_user_by_id", "getUserById"),
        ("call get_user_by_id first", "getUserById", "get_user_by_id"),
        ("see parseHTTPHeader", "http", "HTTP"),
        ("see getUserById", "getuserbyid", "getUserById"),
        ("closes bd-q3fy", "bd-q3fy", "bd-q3fy"),
        ("closes bd-q3fy", "q3fy", "q3fy"),
        ("the authentication step", "auth", "authentication"),
        ("we wrote it in C++20", "c++", "C++"),
        ("we wrote it in C#.", "C#", "C#"),
        ("项目使用数据库连接池", "数据库", "数据库"),
        ("项目使用数据库连接池", "池", "池"),
        ("我们使用Redis缓存", "redis", "Redis"),
        ("キャッシュを削除しました", "削除", "削除"),
        ("데이터베이스를 바꿨다", "데이터베이스", "데이터베이스"),
        ("le café est fermé", "CAFE", "café"),
        ("le cafe\u0301 ouvre", "café", "cafe\u0301"),
        ("очистка очереди", "очередь", "очереди"),
        ("the build broke", "break", "broke"),
        ("use x => y", "=>", "=>"),
        ("to be or not", "to be", "be"),
    ],
)
def test_words_are_found_and_highlighted_however_they_are_spelled(shop, stored, query, marked):
    wanted = shop.chat(said(stored))
    shop.chat(said("something else entirely"))
    (hit,) = shop.hits(query)
    assert hit.id == wanted.id
    assert marked in highlighted(hit)


@pytest.mark.parametrize(("stored", "query"), [("Łódź office", "lodz"), ("Straße", "strasse")])
def test_letters_with_strokes_are_found_without_them(shop, stored, query):
    assert shop.found(query) == [] and [shop.chat(said(stored)).id] == shop.found(query)


def test_cpp_is_not_csharp(shop):
    plus, sharp = shop.chat(said("port it to C++")), shop.chat(said("port it to C#"))
    shop.chat(said("plan C is to port it"))
    assert (shop.found("C++"), shop.found("C#")) == ([plus.id], [sharp.id])


@pytest.mark.parametrize(
    ("name", "rival"),
    [("ENG-123", "123 rows for ENG-7, ENG-8"), ("src/auth/jwt.py", "src/jwt/auth.py, src/auth.py")],
)
def test_a_ticket_or_path_finds_itself_first(shop, name, rival):
    wanted = shop.chat(said(f"a long while ago we had a look at {name} and left it as it was"))
    shop.chat(said(rival))
    assert shop.found(name)[0] == wanted.id


def test_any_text_is_a_query_and_any_text_can_be_stored(shop):
    syntax = st.sampled_from([*'"*^():-+{}\0\x01\x02\x03 \n', "NEAR", "AND", "NOT", "数", "İ", "ß"])
    texts = st.lists(syntax | st.text(max_size=6), max_size=8).map("".join)

    @given(texts, texts | st.just("\udcff x"))
    def check(stored, query):
        shop.count = 0
        shop.chat(said(stored, stored * 40))
        for hit in shop.hits(query) + shop.hits(stored, filters=Filters(branch="*")):
            assert all(0 <= start < end <= len(hit.text) for start, end in hit.spans)
            assert not {"\x01", "\x02", "\x03"} & set(hit.text)

    check()


def test_short_narration_ranks_below_an_answer(shop):
    answer = shop.chat(said("why?", "The scheduler starves when the queue is full."))
    narration = shop.chat(said("why?", narration=("Let me read the scheduler.",)))
    hits = shop.hits("scheduler")
    assert [hit.id for hit in hits] == [answer.id, narration.id]
    assert "read the scheduler" in hits[1].text


def test_the_excerpt_of_a_long_answer_is_around_the_match(shop):
    filler = "Nothing of note happens in this sentence. " * 300
    shop.chat(said("explain", f"{filler}The culprit is the leap second. {filler}"))
    (hit,) = shop.hits("leap second culprit")
    assert "The culprit is the leap second." in hit.text and len(hit.text) < 800


def test_one_exact_exchange_in_a_long_session_beats_a_short_partial_one(shop):
    chores = [said(f"step {number} of the import") for number in range(80)]
    long = shop.chat(*chores, said("rotate the signing certificate in staging"))
    for word in ("certificate", "signing", "staging", "rotate"):
        shop.chat(said(f"about {word} and so on"))
    shop.chat(said("the staging certificate"))
    assert shop.found("rotate signing certificate staging")[0] == long.id


def test_each_session_gives_its_best_before_any_gives_a_second(shop):
    many = shop.chat(*[said(f"invoice rounding, part {n}") for n in range(4)])
    one = shop.chat(said("a note on the invoice"))
    hits = shop.hits("invoice rounding", limit=3)
    assert [hit.id for hit in hits] == [many.id, one.id, many.id]
    assert hits == sorted(hits, key=lambda hit: -hit.score)


def test_a_forks_copies_are_recalled_once(shop):
    original = shop.chat(said("choose a tokenizer", id="first"))
    fork = shop.chat(*original.exchanges, said("try a unigram tokenizer", id="second"))
    assert sorted(hit.position for hit in shop.hits("tokenizer")) == [0, 1]
    assert shop.found("unigram") == [fork.id]


def test_strangers_with_one_exchange_id_are_both_recalled(shop):
    shop.chat(said("tokenizer for code", id="0"))
    shop.chat(said("tokenizer for prose", id="0"))
    assert len(shop.hits("tokenizer")) == 2


def test_titles_files_and_notes_are_searched(shop):
    titled = shop.chat(said("hello"), title="Payroll export")
    edited = shop.chat(said("hello", files=("src/ledger_sync.py",)))
    observed = shop.chat(said("", "", notes=(Note("observation", "Cron drift\nUse UTC."),)))
    for query, session in (("payroll", titled), ("ledger_sync.py", edited), ("drift", observed)):
        (hit,) = shop.hits(query)
        assert hit.id == session.id and query in hit.text.lower()


def test_a_date_in_the_query_lifts_that_day(shop):
    march = shop.chat(said("deploy the worker", time="2026-03-07T10:00:00.000Z"))
    may = shop.chat(said("deploy the worker", time="2026-05-07T10:00:00.000Z"))
    assert shop.found("deploy") == [may.id, march.id]
    for when in ("in March", "on 7 March 2026", "Mar 7th", "2026-03-07"):
        assert shop.found(f"deploy {when}") == [march.id, may.id]
    assert list(dates.mentioned("we may deploy")) == []


def test_filters_narrow_the_search(shop):
    old = shop.chat(said("cache", time="2026-01-31T23:00:00.000Z", files=("src/app/[id].tsx",)))
    new = shop.chat(said("cache", files=("lib/myapp/x.py",)), host="vscode", branch="feature/cache")
    for options, wanted in [
        (("--host", "VSCode"), [new]),
        (("--branch", "feature/*"), [new]),
        (("--since", "3d"), [new]),
        (("--until", "2026-01"), [old]),
        (("--since", "2026-01-31", "--until", "2026-01-31"), [old]),
        (("--file", "[id].tsx"), [old]),
        (("--file", shop.folder / "src" / "app"), [old]),
        (("--file", "yap"), [new]),
    ]:
        hits = shop.json("recall", "--keywords", "cache", *options)
        assert [hit["session"] for hit in hits] == [each.id for each in wanted], options
    assert [hit["session"] for hit in shop.json("recall", "--file", "app")] == [old.id]


@pytest.mark.parametrize("arguments", [(), ("x", "--since", "soon"), ("x", "--limit", "0")])
def test_wrong_usage_is_explained(shop, arguments):
    result = shop.run("recall", *arguments, status=2)
    assert "palace-keeper recall:" in result.stderr and not result.stdout


def test_another_project_is_searched_only_on_request(shop, blog):
    there = blog.chat(said("sitemap generator"))
    assert shop.found("sitemap") == []
    assert shop.found("sitemap", all_projects=True) == [there.id]
    assert [hit.id for hit in recall.recall("sitemap", None, keywords=True).hits] == [there.id]


@pytest.mark.parametrize("setting", ["isolated", "exclude"])
def test_an_isolated_or_excluded_project_is_never_seen_from_another(user, shop, blog, setting):
    there = blog.chat(said("sitemap generator => x"))
    blog.run("remember", "--topic", "Sitemap", "The sitemap is built nightly")
    user.configure(projects={str(blog.folder): {setting: True}})
    for query in ("sitemap", "=>", ""):
        assert shop.found(query, all_projects=True) == []
        assert recall.recall(query, None, keywords=True).hits == []
    assert (there.id in blog.found("sitemap")) == (setting == "isolated")


def test_the_current_learning_comes_first_and_the_replaced_one_is_marked(shop):
    shop.chat(said("is the dev server on port 8080?", "Yes, the dev server uses port 8080."))
    for port in (8080, 9090):
        shop.run("remember", "--topic", "Dev server", f"Run the dev server on port {port}")
    for query in ("dev server port", "8080"):
        hits = shop.hits(query)
        assert "9090" in hits[0].text and all(hit.time for hit in hits)
        (old,) = [hit for hit in hits if hit.replaced_by]
        assert "8080" in old.text and old.text.endswith("[replaced]")
    assert shop.hits("kubernetes") == []


def test_recall_before_any_history_finds_nothing(shop):
    assert shop.json("recall", "anything") == []
