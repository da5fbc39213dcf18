"""MemPalace's default embedding model, which our own vectors use too.

Its own download uses a host that many networks block.
"""

import os
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from pipeline.base.errors import UserError
from pipeline.views.palace.program import QUIET, users_choice

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FILES = (
    "config.json",
    "special_tokens_map.json",
    "tokenizer_config.json",
    "tokenizer.json",
    "vocab.txt",
    "onnx/model.onnx",
)
QUANTISED = "onnx/model_quantized.onnx"  # a quarter of the size, with nearly the same vectors


def folder() -> Path:
    return Path.home() / ".cache" / "chroma" / "onnx_models" / "all-MiniLM-L6-v2" / "onnx"


def is_chosen() -> bool:
    """False if the user gave MemPalace another embedder."""
    return users_choice("embedding_model") in ("", "minilm")


def is_missing() -> bool:
    return is_chosen() and not all(_place_of(name).is_file() for name in FILES)


def quickest_file() -> Path:
    return _place_of(QUANTISED if _place_of(QUANTISED).is_file() else FILES[-1])


def vocabulary() -> set[str]:
    """The model's tokens, among them the commonest 20,000 English words. None without it."""
    with suppress(OSError):
        return set(_place_of("vocab.txt").read_text(encoding="utf-8", errors="replace").split())
    return set()


def provide(model_dir: str | None) -> None:
    """Put the model where MemPalace looks for it, from the user's folder or Hugging Face."""
    if is_missing():
        _fetch(FILES, model_dir)


def provide_quantised(model_dir: str | None) -> None:
    """If it is to be had. Without it, the full model gives the same answers more slowly."""
    if not _place_of(QUANTISED).is_file():
        with suppress(UserError, OSError):
            _fetch([QUANTISED], model_dir)


def _place_of(name: str) -> Path:
    return folder() / Path(name).name


def _fetch(names: Iterable[str], model_dir: str | None) -> None:
    folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder().parent) as scratch:
        for name in names:
            fetched = (
                _copy(Path(model_dir), name, scratch) if model_dir else _download(name, scratch)
            )
            os.replace(fetched, _place_of(name))


def _copy(model_dir: Path, name: str, scratch: str) -> str:
    for source in (model_dir / name, model_dir / Path(name).name, model_dir / "onnx" / name):
        if source.is_file():
            return str(shutil.copy(source, scratch))
    raise UserError(
        f"{model_dir} has no {Path(name).name}. Set `model_dir` to a copy of {REPOSITORY}, "
        "or remove that setting to download it."
    )


def _download(name: str, scratch: str) -> str:
    # Plain HTTPS to one host is what a proxy is most likely to let through.
    for variable, value in (
        QUIET | {"HF_HUB_DISABLE_XET": "1", "HF_HUB_VERBOSITY": "error"}
    ).items():
        os.environ.setdefault(variable, value)
    from huggingface_hub import hf_hub_download

    try:
        return str(hf_hub_download(REPOSITORY, name, local_dir=scratch, token=False))
    except Exception as error:
        raise UserError(
            f"The embedding model did not download from huggingface.co ({type(error).__name__}). "
            f"Try again, or set `model_dir` to a folder with a copy of {REPOSITORY}."
        ) from None
