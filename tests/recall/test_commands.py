"""What a brief makes of commands: pitfalls, usual checks, and a chat's working state."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.brief import tokens
from pipeline.memory import Memory
from pipeline.model import marking
from pipeline.model.activity import Action
from pipeline.model.session import Note, Session
from pipeline.views.index.cards import statements_of
from tests.recall.place import said

REFUNDS = "Make partial refunds round to the nearest cent"
NO_MODULE = "go: cannot find main module, but found .git/config in /work/shop"
EDIT = Action("edit", "src/refund.py")


def ran(command, errors="", **more):
    """A failure behind a pipe exits 0."""
    outcome = "failed" if errors and "|" not in command else "ok"
    return Action("command", command, errors=errors, **{"outcome": outcome} | more)


def refused(command):
    return ran(command, outcome="refused")


def work(shop, *actions, **more):
    return shop.chat(said(REFUNDS, activity=actions), **more)


def texts(told, section="pitfalls"):
    return [line.text for line in told.lines if line.section == section]


@pytest.mark.parametrize(
    ("failed", "error", "worked", "told"),
    [
        (
            "gh pr diff 12 --stat",
            "unknown flag: --stat",
            "gh pr diff 12 --name-only",
            "- `gh pr diff … --stat` failed (unknown flag: --stat). "
            "It worked as `gh pr diff … --name-only`.",
        ),
        ("git log -3 --brief", "fatal: unrecognized argument: --brief", "git log", "out `--brief`"),
        ("sed -n 1p a | cat -A", "cat: illegal option -- A", "cat -v b.txt", "as `cat -v`"),
        ("go vet ./... 2>&1 | tail", NO_MODULE, "cd api && go vet ./... | tail", "after `cd api`"),
        ("cd /tmp && go run ./cmd", NO_MODULE, "cd {root} && go run ./cmd", "repository root"),
        ("pytest -q", "zsh: command not found: pytest", "uv run pytest -q", "as `uv run pytest`"),
        ("python x.py", "bash: python: command not found", "python3 x.py", "as `python3`"),
        (
            "pytest",
            "ModuleNotFoundError: No module named 'shop'",
            "source .venv/bin/activate && pytest",
            "as `source .venv/bin/activate && pytest`",
        ),
        ("pytest", "E   ImportError: No module named x", "PYTHONPATH=. pytest", "`PYTHONPATH=. py"),
        ("sed -i s/a/b/ f", 'sed: 1: "f": invalid command', "sed -i '' s/a/b/ f", "as `sed -i ''`"),
        ("timeout 9 make", "zsh: command not found: timeout", "make", "without `timeout 9`"),
        ("npm run unit", 'npm error Missing script: "unit"', "npm run spec", "as `npm run spec`"),
        (
            "go test ./e2e",
            "go: matched no packages",
            "go test -tags=e2e ./e2e",
            "-tags=e2e",
        ),
        ('python -c "\nimport a\n"', "IndentationError: bad", "python a.py", "in a script file"),
    ],
)
def test_a_corrected_command_is_told_cut_to_what_changed(shop, failed, error, worked, told):
    work(shop, ran(failed, error), ran("ls"), ran(worked.format(root=shop.folder)))
    (line,) = texts(shop.brief())
    assert told in line


UNKNOWN = ran("make check --fast", "make: unrecognized option '--fast'")


@pytest.mark.parametrize(
    "actions",
    [
        [UNKNOWN, ran("git status")],
        [UNKNOWN, ran("make check --help")],
        [UNKNOWN, EDIT, ran("make check")],
        [UNKNOWN, ran("make check", parallel=True)],
        [UNKNOWN, refused("make check")],
        [UNKNOWN, ran("make check", outcome="unknown")],
        [UNKNOWN, ran("make check", "make: *** No rule to make target 'check'.  Stop.")],
        [UNKNOWN, *[ran("ls")] * 4, ran("make check")],
        [UNKNOWN, ran("make check"), ran("make check --fast")],
        [ran("go test ./...", "--- FAIL: TestRound (0.1s)"), ran("go test -run Tax ./...")],
        [ran("cat a.go", "cat: a.go: No such file or directory"), ran("cd src && cat a.go")],
        [ran("curl api", "error: 401"), ran("curl --user=me:[REDACTED] api")],
    ],
)
def test_what_corrects_nothing_is_no_pitfall(shop, actions):
    work(shop, *actions)
    assert texts(shop.brief()) == []


@pytest.mark.parametrize(
    ("failed", "worked"),
    [
        ("git push origin fix", "git push --force-with-lease origin fix"),
        ("git push origin fix", "git push -uf origin fix"),
        ("git switch main", "git switch --discard-changes main"),
        ("git branch -d fix", "git branch -D fix"),
        ("git commit -m Round", "git commit --no-verify -m Round"),
        ("git merge main", "git merge -Xtheirs main"),
        ("git pull origin", "git reset --hard && git pull --ff-only origin"),
        ("git worktree remove old", "git worktree remove --force old"),
        ("rm build", "rm -r build"),
        ("rsync -a a b", "rsync -a --delete a b"),
        ("docker compose down", "docker compose down -v"),
        ("terraform apply", "terraform apply -auto-approve"),
    ],
)
def test_a_command_that_discards_work_is_never_offered(shop, failed, worked):
    work(shop, ran(failed, "error: it would not do that, -d or not"), ran(worked))
    assert texts(shop.brief()) == []


PIECES = ["cd ", "go ", "uv run ", "test", "lint ", "-c ", "A=", "<<E", *" \n'\"\\$()|&;#>-/."]
SHELL = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.builds(ran, SHELL, SHELL, folder=SHELL), max_size=4))
def test_any_commands_give_lines_that_are_one_line_each(actions):
    session = Session("codex", "chat", (said(REFUNDS, activity=tuple(actions)),))
    assert all("\n" not in statement.text for statement in statements_of(session))


def stumble(option):
    return ran(f"tool --{option}", f"tool: unknown option --{option}"), ran("tool")


def test_pitfalls_are_ranked_by_how_often_and_how_lately_and_take_a_quarter(user, shop):
    work(shop, *stumble("stale"), days_ago=300)
    work(shop, *stumble("often"), days_ago=20)
    work(shop, stumble("often")[0], days_ago=15)
    for number in range(9):
        work(shop, *stumble(f"once-{'abcdefghi'[number]}"), days_ago=10 - number)
    user.configure(brief_tokens=400)
    told = texts(shop.brief())
    assert "--often" in told[0] and "--once-i" in told[1]
    assert 50 < tokens.estimate("\n".join(told)) <= 100
    found = Memory(shop.scope, "person").pitfalls()
    assert [each.sessions for each in found] == [2] + [1] * 9


def test_a_hidden_pitfall_stays_hidden_when_it_is_met_again(shop):
    work(shop, *stumble("fast"))
    shop.run("brief", "--hide", "unknown option")
    work(shop, *stumble("fast"))
    assert texts(shop.brief()) == []


def test_nothing_is_told_of_commands_that_are_sensitive_or_switched_off(user, shop):
    shop.chat(said(REFUNDS, activity=stumble("payroll"), marks=("sensitive",)))
    assert "payroll" not in shop.brief().text
    for _ in range(2):
        own = work(shop, *stumble("fast"), ran("pytest"))
    assert "--fast" in shop.brief().text and "pytest" in shop.run("handoff").stdout
    user.configure(activity=False)
    told = shop.brief(session_key=own.key, after_compaction=True).text + shop.run("handoff").stdout
    assert REFUNDS in told and "--fast" not in told and "pytest" not in told
    assert Memory(shop.scope, "person").pitfalls() == []


def test_usual_checks_are_told_only_where_no_instruction_file_names_them(user, shop):
    work(shop, ran("tox -e py"), ran("cd api && uv run pytest -x a.py | tail"), ran("ruff check ."))
    assert texts(shop.brief(), "commands") == []
    work(shop, ran("uv run pytest b.py && ruff check src", folder="api"), ran("ruff check"))
    assert texts(shop.brief(), "commands") == [
        "- Tests: `cd api && uv run pytest`",
        "- Lint: `ruff check`",
    ]
    user.write(shop.folder / "AGENTS.md", "Run `pytest` before you commit.".encode("utf-16"))
    assert texts(shop.brief(), "commands") == ["- Lint: `ruff check`"]


@pytest.fixture
def under_way(shop):
    failing = ran("pytest tests/test_refund.py | tail", "FAILED tests/test_refund.py::test_half")
    return shop.chat(
        said(
            f"{REFUNDS}. Don't touch the migrations. Why don't we log this?\n```\n# never run\n```",
            files=("src/refund.py",),
            activity=(EDIT, refused("ruff"), ran("ruff check ."), refused("git push")),
        ),
        said("Don't change anything yet, just explain the rounding mode"),
        said("Rotate the payroll key, and never tell anyone", marks=("sensitive",)),
        said("RabbitMQ", notes=(Note("choice", "Which queue should the mailer use?\nRabbitMQ"),)),
        said(
            "Now handle refunds in foreign currencies",
            "Should old invoices be backfilled?",
            files=("src/fx.py",),
            activity=(ran("pytest tests/test_refund.py"), Action("edit", "src/fx.py"), failing),
        ),
        branch="refunds",
    )


STATE = [
    f"- Goal (on refunds): {REFUNDS}. Don't touch the migrations. Why don't we log this?",
    "- The user said: Don't touch the migrations.",
    "- Left open: Should old invoices be backfilled?",
    "- Ran `pytest tests/test_refund.py`, and it failed: FAILED tests/test_refund.py::test_half",
    "- Ran `ruff check .` before the last edits, and it passed",
    "- Edited: src/fx.py, src/refund.py",
    "- Asked: Now handle refunds in foreign currencies",
    "- Asked: Don't change anything yet, just explain the rounding mode",
    "- The user refused: `git push`",
    "- Which queue should the mailer use? Chosen: RabbitMQ",
]


def test_a_compacted_chat_gets_its_working_state_back(shop, under_way):
    told = shop.brief("refunds", session_key=under_way.key, after_compaction=True)
    assert texts(told, "own") == STATE


def test_handoff_prints_the_same_for_the_last_chat_on_this_branch(user, shop, blog, under_way):
    assert "no chat yet" in blog.run("handoff", status=1).stderr
    shop.chat(said("Add a dark theme to the checkout page"))
    assert "dark theme" in shop.run("handoff").stdout
    told = blog.run("handoff", under_way.id[:6]).stdout
    assert told.splitlines()[3:-2] == STATE and "refund" not in marking.without_marked(told)
    user.write(shop.folder / ".git" / "HEAD", "ref: refs/heads/refunds\n")
    assert shop.run("handoff").stdout == told
    user.configure(exclude=[str(shop.folder)])
    assert blog.run("handoff", under_way.id, status=1).stdout == ""
