"""MemPalace's default embedding model. Its own download uses a host that many networks block."""

import os
import shutil
import tempfile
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


def folder() -> Path:
    return Path.home() / ".cache" / "chroma" / "onnx_models" / "all-MiniLM-L6-v2" / "onnx"


def is_missing() -> bool:
    is_used = users_choice("embedding_model") in ("", "minilm")
    return is_used and not all((folder() / Path(name).name).is_file() for name in FILES)


def provide(model_dir: str | None) -> None:
    """Put the model where MemPalace looks for it, from the user's folder or Hugging Face."""
    if not is_missing():
        return
    folder().mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder().parent) as scratch:
        for name in FILES:
            fetched = (
                _copy(Path(model_dir), name, scratch) if model_dir else _download(name, scratch)
            )
            os.replace(fetched, folder() / Path(name).name)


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
