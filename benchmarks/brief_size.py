"""The size of a full brief in several languages, by real tokenizers, for a budget of 800."""

import os
from unittest.mock import patch

from bpe_openai import get_encoding

from benchmarks.harness import print_table, scratch_home
from pipeline.archive import store
from pipeline.archive.admitted import Admitted
from pipeline.brief import composing
from pipeline.brief.layout import Brief
from pipeline.model.session import Exchange, Note, Session
from pipeline.privacy.scope import scope_of
from pipeline.views.table import Views

TOKENIZERS = ("o200k_base", "cl100k_base")
SENTENCES = {
    "English": "We moved the session store to Redis, because sticky sessions broke deploys.",
    "code": "Set usr?.cfg[i] = db.exec(SELECT_USR_BY_ID, [0x3f9a1c07]) in src/api/v2/getUsr.tsx.",
    "Chinese": "我们决定把数据库连接池的大小改为二十，因为高峰期的请求经常超时。",
    "Japanese": "ピーク時にタイムアウトしていたため、接続プールを二十に変更しました。",
    "Russian": "Мы увеличили пул соединений до двадцати, потому что запросы часто обрывались.",
    "Polish": "Zwiększyliśmy pulę połączeń, ponieważ zapytania często przekraczały limit czasu.",
}


def main() -> None:
    tokenizers = list(map(get_encoding, TOKENIZERS))
    rows = []
    for language, sentence in SENTENCES.items():
        told = _full_brief(sentence)
        rows.append([language, len(told.lines), *(len(t.encode(told.text)) for t in tokenizers)])
    print_table(["brief in", "lines", *TOKENIZERS], rows)


def _full_brief(sentence: str) -> Brief:
    with scratch_home() as home, patch.dict(os.environ, home.environment, clear=True):
        (home.folder / ".mempalace").mkdir()
        about = "".join(f"{sentence} ({number})\n" for number in range(60))
        (home.folder / ".mempalace" / "identity.txt").write_text(about, encoding="utf-8")
        for day in range(1, 29):
            time, choice = f"2026-03-{day:02}T09:00:00.000Z", f"{day}: {sentence}\n{sentence}"
            exchanges = (
                Exchange(f"{sentence} ({day})", closing=sentence, time=time),
                Exchange(sentence, time=time, notes=(Note("choice", choice),)),
            )
            store.save(
                Admitted(Session("claude-code", f"chat-{day}", exchanges, project="general"))
            )
        Views().update()
        return composing.compose(scope_of(home.folder), branch="")


if __name__ == "__main__":
    main()
