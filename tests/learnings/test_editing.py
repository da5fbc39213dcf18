"""`learnings edit`."""

import pytest

from pipeline.base.errors import UserError
from pipeline.learnings import editing, stored
from pipeline.privacy.scope import scope_of
from tests.learnings.workspace import HEADING, LOG, made_up_key, row, save, standing, with_log


def test_an_edit_changes_one_cell_of_the_log_and_no_other_byte(user):
    shop = user.repository("shop")
    table = (
        "| Who | Decision | Why |\r\n|---|---|---|\r\n"
        "| ops | Listen on **8080** | {} |\r\n|dev|Use tabs||"
    )
    user.write(shop / LOG, (HEADING + table.format("habit")).encode())
    first = user.json("learnings", cwd=shop)[0]
    edited = user.json("learnings", "edit", first["id"], "--rationale", "a | b", cwd=shop)
    assert edited == first | {"rationale": "a | b", "previous_id": first["id"]}
    assert (shop / LOG).read_bytes() == (HEADING + table.format(r"a \| b")).encode()


@pytest.mark.parametrize("audience", ["repository", "private", "all-projects"])
def test_an_edited_learning_keeps_its_date_audience_history_and_pin(user, audience):
    shop = with_log(user)
    save(shop, "Ports", "The API listens on 8080", audience=audience)
    old = save(shop, "Ports", "The API listens on 9090", "The proxy", audience=audience).learning
    user.run("brief", "--hide", f"learning:{old.id}", cwd=shop)
    user.run("learnings", "edit", old.id, "--decision", f"Use 9091, {made_up_key()}", cwd=shop)
    found = {bool(known.replaced_by): known for known in stored.current(scope_of(shop))}
    new = found[False]
    assert (new.date, new.rationale, new.audience) == (old.date, "The proxy", audience)
    assert new.decision.startswith("Use 9091") and made_up_key() not in new.decision
    assert found[True].replaced_by == new.id
    assert "9091" not in user.run("brief", cwd=shop).stdout


def test_an_edit_back_to_what_it_replaced_holds(user):
    shop = user.repository("shop")
    save(shop, "Ports", "The API listens on 8080")
    newer = save(shop, "Ports", "The API listens on 9090").learning
    editing.edit(scope_of(shop), newer.id, decision="The API listens on 8080")
    [only] = stored.current(scope_of(shop))
    assert (only.decision, only.replaced_by) == ("The API listens on 8080", "")


@pytest.mark.parametrize(
    ("name", "decision", "reason"),
    [
        ("Use tabs", "Use LF", "says that already"),
        ("Use tabs", " ", "needs a decision"),
        ("Style", "Use spaces", "2 learnings here"),
        ("Colour", "Use blue", "No learning here"),
    ],
)
def test_an_edit_that_cannot_be_made_changes_nothing(user, name, decision, reason):
    shop = with_log(user, row("Style", "Use tabs"), row("Style", "Use LF"))
    with pytest.raises(UserError, match=reason):
        editing.edit(scope_of(shop), name, decision=decision)
    editing.edit(scope_of(shop), "Use tabs", decision="Use spaces", dry_run=True)
    assert standing(shop) == ["Use tabs", "Use LF"]
