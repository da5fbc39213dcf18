"""The real command, in real Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from pipeline import settings
from pipeline.archive import store
from pipeline.model.activity import Action
from pipeline.model.session import Exchange, Note, Session
from pipeline.views.palace import search
from tests.page.visiting import import_chats
from tests.support.archive import put_in_archive
from tests.support.chats import Chat

pytestmark = pytest.mark.client

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)
NO_BACKGROUND_TRAFFIC = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
HOSTILE = (
    '"><script>acted=1</script><img src=/seen onerror="acted=1"><svg onload="acted=1">'
    "</textarea></title></select><iframe src=/seen></iframe><style>*{display:none}</style>\n\n"
    "[click](javascript:acted=1) [more](/seen) ![pixel](/seen) <a href=/seen>link</a> {{ 7*7 }}\n\n"
    '```html"><img src=/seen>\n</code></pre><script>acted=1</script>\n```\n\n'
    "| a |\n|--:|\n| b |\n\n" + "wide" * 200
)
expect.set_options(timeout=30_000)


@pytest.fixture
def unwatched_tab(user):
    if not CHROMIUM:
        pytest.skip("Chromium is not on PATH, so the page was not tried in a browser")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=NO_BACKGROUND_TRAFFIC)
        yield browser.new_page(permissions=["clipboard-read", "clipboard-write"])
        browser.close()


@pytest.fixture
def tab(unwatched_tab):
    """It fails the test on any error, breach of the policy, or request that is not the page's."""
    tab, problems = unwatched_tab, []
    tab.on("pageerror", problems.append)
    tab.on("console", lambda said: problems.append(said.text))
    own = r"http://127\.0\.0\.1:\d+/.*[?&]token="
    tab.on("request", lambda asked: re.match(own, asked.url) or problems.append(asked.url))
    yield tab
    assert problems == []


def test_search_as_you_type_and_open_a_hit_with_the_keyboard_alone(history, start, tab):
    tab.goto(start("--no-open").address)
    hits = tab.locator(".hits a")

    tab.keyboard.type("/redis curso")
    expect(hits).to_have_count(2)
    tab.get_by_label("Branch").press_sequentially("feature/*")
    expect(tab.locator(".hits mark").first).to_have_text("cursor")
    expect(hits).to_have_count(1)
    expect(tab.get_by_label("Branch")).to_be_focused()

    tab.reload()
    expect(hits).to_have_text(["Page the orders endpoint by cursor"])
    for key in ("/", "ArrowDown", "Enter"):
        tab.keyboard.press(key)
    expect(tab.locator("article:target")).to_contain_text("now pages by a cursor")
    tab.get_by_role("button", name="Copy").press("Enter")
    expect(tab.get_by_role("button", name="Copied")).to_be_visible()
    assert tab.evaluate("navigator.clipboard.readText()").endswith(history.paging.id)

    tab.go_back()
    expect(hits).to_have_count(1)
    tab.go_back()
    expect(tab.locator("h1")).to_have_text("Projects")


def test_a_page_whose_server_has_stopped_says_so(history, start, unwatched_tab):
    # The browser reports each request that the stop cuts off, in words that depend on the moment.
    tab, server, errors = unwatched_tab, start("--no-open"), []
    tab.on("pageerror", errors.append)
    tab.goto(server.address)

    server.stop()
    tab.keyboard.type("/anything")

    expect(tab.get_by_role("alert")).to_contain_text("This page was closed")
    assert errors == []


def test_erase_a_session_from_the_archive_and_the_palace(user, history, cheap_palace, start, tab):
    def drawers():
        return " ".join(each.text for each in search.latest(settings.load(), wing="shop", limit=9))

    user.run("reseed")
    assert "orders endpoint" in drawers()
    tab.goto(start("--no-open").address)

    tab.get_by_role("link", name="Page the orders").click()
    tab.get_by_role("button", name="Erase this session").click()
    expect(tab.locator("h1")).to_have_text("Erase 1 exchange in 1 session?")
    assert user.files_holding("orders endpoint")
    tab.get_by_role("button", name="Erase for good").click(timeout=120_000)

    expect(tab.locator("h1")).to_have_text("Erased")
    expect(tab.locator("main")).to_contain_text("palace-keeper erase --purge")
    assert not user.files_holding("orders endpoint")
    assert "orders endpoint" not in drawers() and "redis cache" in drawers()


def test_a_chat_full_of_html_is_text_in_every_view_however_narrow(user, start, tab):
    folder = user.repository("shop", remote="https://git.example.com/<b>'a\"/shop.git")
    chat = Chat(user, folder, branch="<img/src=/seen>").say(f"Explain {HOSTILE}", HOSTILE)
    import_chats()
    session = store.find(chat.id)
    extra = Exchange("more", (HOSTILE,), files=(HOSTILE,), notes=(Note("plan", HOSTILE),))
    extra = extra._replace(activity=(Action("command", HOSTILE, "failed", 1, HOSTILE, HOSTILE),))
    put_in_archive(session._replace(title=HOSTILE, exchanges=(*session.exchanges, extra)))
    user.run("remember", "--topic", HOSTILE[:80], "--decision", HOSTILE[:400], cwd=folder)
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.emulate_media(color_scheme="dark")

    def check():
        expect(tab.locator("main")).to_contain_text("<script>acted=1</script>")
        acting = "main :is(script, img, iframe, style, [onload], [href*='/seen'], [href^=java])"
        expect(tab.locator(acting)).to_have_count(0)
        assert tab.evaluate("[typeof acted, document.body.scrollWidth]") == ["undefined", 360]

    tab.goto(start("--no-open").address)
    check()
    for link in (".project", ".tabs :text('Brief')", ".tabs :text('Learnings')"):
        with tab.expect_navigation():
            tab.locator(link).click()
        check()
    with tab.expect_navigation():
        tab.get_by_role("link", name="Edit").click()
    check()
    tab.get_by_role("searchbox").fill("<script>acted")
    expect(tab.locator(".hits")).to_be_visible()
    check()
    with tab.expect_navigation():
        tab.locator(".hits a[href^='/sessions']").first.click()
    check()
    expect(tab.locator(".prose a")).to_have_count(0)
    with tab.expect_navigation():
        tab.get_by_role("button", name="Erase this session").click()
    check()


def test_a_session_of_2000_exchanges_is_read_with_the_keyboard(start, tab):
    said = tuple(Exchange(f"Step {n + 1}.", closing="A line.\n\n" * 9) for n in range(2000))
    put_in_archive(Session("vscode", "marathon", said, project="general", wing="general"))
    tab.goto(start("--no-open").address)

    with tab.expect_navigation():
        tab.locator(".row").press("Enter")
    with tab.expect_navigation():
        tab.keyboard.press("]")
    tab.keyboard.type("jjjk")
    second = tab.locator("article").nth(1)
    expect(second).to_be_focused()
    expect(second).to_be_in_viewport()
    expect(tab.locator("#e1")).to_have_count(0)

    tab.get_by_role("spinbutton").first.fill("1500")
    tab.keyboard.press("Enter")
    expect(tab.locator("#e1500")).to_contain_text("Step 1500.")
    expect(tab.locator("#e1500")).to_be_in_viewport()


def test_a_hit_deep_in_a_long_answer_is_scrolled_to(start, tab):
    said = (Exchange("Explain.", closing="A line.\n\n" * 200 + "The zeppelin."),) * 15
    put_in_archive(Session("vscode", "marathon", said, project="general", wing="general"))
    tab.goto(start("--no-open").address)
    tab.keyboard.type("/zeppelins")
    expect(tab).to_have_url(re.compile("q=zeppelins"))
    tab.locator(".hits a").first.click()
    expect(tab.locator("article:target mark")).to_be_in_viewport()
