"""Visiting the page in this process, by its own links and forms."""

from html.parser import HTMLParser
from typing import NamedTuple

from pipeline import tasks
from pipeline.ingest.job import Job
from pipeline.serve.page import app
from pipeline.serve.page.guard import Guard

EMPTY = {"input", "meta", "link", "br", "hr", "img"}


def import_chats():
    assert not tasks.run(Job(mine=False)).has_failed


class Element(NamedTuple):
    tag: str
    attributes: dict
    children: list

    @property
    def text(self):
        return "".join(each if isinstance(each, str) else each.text for each in self.children)

    @property
    def words(self):
        return " ".join(self.text.split())

    def all(self, selector="*"):
        """By tag or `.class`, and with spaces by descent."""
        first, _, rest = selector.partition(" ")
        found = []
        for child in (each for each in self.children if isinstance(each, Element)):
            classes = (f".{name}" for name in child.attributes.get("class", "").split())
            if first in ("*", child.tag, *classes):
                found += child.all(rest) if rest else [child, *child.all(first)]
            else:
                found += child.all(selector)
        return found

    def texts(self, selector):
        return [each.words for each in self.all(selector)]


def parsed(html):
    class Tree(HTMLParser):
        def handle_starttag(self, tag, attributes):
            stack[-1].children.append(element := Element(tag, dict(attributes), []))
            if tag not in EMPTY:
                stack.append(element)

        def handle_endtag(self, tag):
            assert stack.pop().tag == tag

        def handle_data(self, data):
            stack[-1].children.append(data)

    stack = [Element("", {}, [])]
    parser = Tree()
    parser.feed(str(html))
    parser.close()
    [root] = stack
    return root


class Visitor:
    def __init__(self):
        self.guard = Guard()
        self.client = app.create(self.guard).test_client()

    def open(self, path, status=200, **query):
        query["token"] = self.guard.token
        return self._main(self.client.get(path, query_string=query), status)

    def follow(self, page, words):
        link = next(each for each in page.all("a") if words in each.words)
        return self._main(self.client.get(link.attributes["href"].partition("#")[0]), 200)

    def press(self, within, label, status=200, **typed):
        """The first button with this label, in a form that has the fields to be typed."""
        form, button = next(
            (form, button)
            for form in within.all("form")
            for button in form.all("button")
            if button.words == label
            and typed.keys() <= {each.attributes.get("name") for each in form.all()}
        )
        named = (each.attributes for each in (*form.all("input"), button))
        sent = (each for each in named if "name" in each and each.get("type") != "checkbox")
        fields = {each["name"]: each.get("value", "") for each in sent}
        fields |= {each.attributes["name"]: each.text for each in form.all("textarea")}
        for select in form.all("select"):
            chosen = max(select.all("option"), key=lambda each: "selected" in each.attributes)
            fields[select.attributes["name"]] = chosen.attributes["value"]
        action = form.attributes["action"].partition("#")[0]
        response = self.client.post(action, data=fields | typed, follow_redirects=True)
        return self._main(response, status)

    def _main(self, response, status):
        assert response.status_code == status, parsed(response.text).texts("main") or response.text
        return parsed(response.text).all("main")[0]
