"""Turning a text into a vector, with MemPalace's default model and in this process."""

import os
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pipeline.base.errors import UserError
from pipeline.views.palace import model
from pipeline.views.palace.program import QUIET

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

DIMENSIONS = 384
MOST_TOKENS = 128  # as the model was trained
SCALE = 400  # a stored vector has a byte for each dimension, and hardly any is beyond 127 / 400


class Encoder:
    """The model and its libraries are loaded at the first text."""

    def __init__(self, threads: int = 0) -> None:
        """Without threads it is for one query, and loads in half the time."""
        self.threads = threads

    def vector(self, text: str) -> "NDArray[np.float32]":
        """Of length 1. Texts go singly: in a batch, a quantised model lets one change another."""
        tokenizer, network = self._loaded
        import numpy as np

        ids = np.array([tokenizer.encode(text).ids], np.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        mean = network.run(None, given)[0][0].mean(axis=0)
        return np.asarray(mean / np.linalg.norm(mean), np.float32)

    def packed(self, texts: Iterable[str]) -> list[bytes]:
        """Their vectors, as they are stored."""
        from concurrent.futures import ThreadPoolExecutor

        def pack(text: str) -> bytes:
            return (self.vector(text) * SCALE).round().clip(-127, 127).astype("int8").tobytes()

        assert self._loaded  # here, and not once in each thread
        with ThreadPoolExecutor(self.threads or 1) as pool:
            return list(pool.map(pack, texts))

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        os.environ.update(QUIET)
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy would start one for each core
        try:
            import onnxruntime
            from tokenizers import Tokenizer
        except ImportError as error:  # on Windows, for want of the Visual C++ runtime
            raise UserError(f"{error.name} does not load. Install palace-keeper again.") from None

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        if not self.threads:
            options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
            options.add_session_config_entry("session.disable_prepacking", "1")
        try:
            tokenizer = Tokenizer.from_file(str(model.folder() / "tokenizer.json"))
            network = onnxruntime.InferenceSession(
                model.quickest_file(), options, providers=["CPUExecutionProvider"]
            )
        except Exception:  # neither library has a type of its own for a bad file
            raise UserError(
                f"The embedding model does not load. Delete {model.folder()}, "
                "and `palace-keeper reseed` fetches it again."
            ) from None
        tokenizer.no_padding()
        tokenizer.enable_truncation(MOST_TOKENS)
        return tokenizer, network
