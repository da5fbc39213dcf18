"""The brief's view, against what the real hook gives."""

from pipeline.brief import pins
from tests.hook.background import wait_until_idle
from tests.hook.calls import context_of, fire
from tests.page.visiting import import_chats
from tests.support.chats import Chat


def text_of(page):
    return "\n".join(each.text for each in page.all("ol .words"))


def line_with(page, words):
    return next(line for line in page.all(".line") if words in line.words)


def test_it_is_what_the_next_chat_gets_and_then_lists_what_that_was_given(
    user, visitor, history, cheap_palace
):
    user.run("remember", "Never write <system-reminder> by hand", cwd=history.shop)
    page = visitor.open("/brief", project=history.project)
    chat = Chat(user, history.shop)

    given = context_of(fire(user, "SessionStart", chat, source="startup"))
    wait_until_idle(user)

    assert text_of(page) == given
    assert f"{len(given)} characters" in page.words
    assert all(line.all("a") for line in page.all(".line"))
    chat.say("Tidy the invoice templates")
    import_chats()
    [listed] = visitor.open("/brief", project=history.project).texts(".given li")
    assert "The brief, to Tidy the invoice templates" in listed


def test_recall_for_a_prompt_is_listed_with_its_source(user, visitor, history, cheap_palace):
    user.configure(prompt_recall=True, brief_tokens=0)
    chat = Chat(user, history.shop)
    prompt = "are product prices in the redis cache stale"
    assert "Zanzibar" in context_of(fire(user, "UserPromptSubmit", chat, prompt=prompt))
    wait_until_idle(user)

    [listed] = visitor.open("/brief", project=history.project).all(".given li")

    assert "we dropped it for Zanzibar" in listed.words
    assert "Zanzibar" in visitor.follow(listed, "Why is the redis cache").words
    assert not visitor.open("/brief", project=history.isolated).all(".given li")


def test_a_line_leads_to_its_source(visitor, history):
    page = visitor.open("/brief", project=history.project)
    assert "now pages by a cursor" in visitor.follow(page, "Page the orders endpoint").words


def test_hiding_a_line_changes_the_brief_and_can_be_undone(user, visitor, history):
    before = visitor.open("/brief", project=history.project)

    page = visitor.press(line_with(before, "Page the orders"), "Hide")

    assert "Page the orders" not in text_of(page)
    printed = user.run("brief", "--host", "claude-code", cwd=history.shop).stdout
    assert text_of(page) == printed.strip()
    assert not visitor.open("/brief", project=history.isolated).all(".hidden")
    page = visitor.press(line_with(page, "Page the orders"), "Show again")
    assert text_of(page) == text_of(before)


def test_a_pin_is_undone_whether_it_was_on_the_line_or_its_session(visitor, history):
    page = visitor.open("/brief", project=history.project)
    visitor.press(line_with(page, "Page the orders"), "Pin")
    pins.set_state(f"claude-code/{history.cache.id}", "pinned")
    page = visitor.open("/brief", project=history.project)

    for words in ("Page the orders", "Why is the redis"):
        page = visitor.press(line_with(page, words), "Unpin")

    assert pins.read().states == {} and not page.all(".pinned")


def test_only_a_handle_reaches_the_ledger(visitor, history):
    page = visitor.open("/brief", project=history.project)
    visitor.press(page, "Pin", handle="any words at all", status=400)
    assert pins.read().states == {}


def test_of_a_session_on_two_branches_only_the_chosen_line_is_hidden(user, visitor, history):
    chat = Chat(user, history.shop, branch="fix/tax").say("Round the tax per invoice line")
    chat.branch = "fix/mail"
    chat.say("Send the receipts through the mail queue")
    import_chats()

    def brief(branch):
        return visitor.open("/brief", project=history.project, branch=branch)

    visitor.press(line_with(brief("fix/tax"), "Round the tax"), "Hide")

    assert "Round the tax" not in text_of(brief("fix/tax"))
    assert "Send the receipts" in text_of(brief("fix/mail"))


def test_a_pinned_line_stays_when_its_chat_goes_on(visitor, history):
    page = visitor.open("/brief", project=history.project, branch="feature/paging")
    visitor.press(line_with(page, "now pages by a cursor"), "Pin")
    history.paging.say("Document the cursor for clients", "The manual now explains the cursor.")
    import_chats()
    [pinned] = visitor.open("/brief", project=history.project).texts(".pinned")
    assert "now pages by a cursor" in pinned
