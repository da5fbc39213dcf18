"""Codex's record of the hooks that the person has reviewed: `[hooks.state]` in its config.toml."""

import hashlib
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pipeline.base.jsonc import Address


def is_trusted(state: object, file: Path, address: Address, group: Mapping[str, Any]) -> bool:
    """Whether Codex runs the hook at this address of a hook file, which is in `group`."""
    if not isinstance(state, dict) or "hooks" not in group:
        return False
    _, event, group_index, _, index = address
    label = re.sub(r"(?<!^)(?=[A-Z])", "_", str(event)).lower()
    ending = f":{label}:{group_index}:{index}"
    return any(
        key.endswith(ending)
        and os.path.realpath(key.removesuffix(ending)) == os.path.realpath(file)
        and isinstance(record, dict)
        and record.get("enabled") is not False
        and record.get("trusted_hash") == _hash(label, group, group["hooks"][index])
        for key, record in state.items()
    )


def _hash(label: str, group: Mapping[str, Any], hook: Mapping[str, Any]) -> str:
    """Codex's fingerprint of a hook, in which its defaults are filled in."""
    identity = {**group, "event_name": label, "hooks": [{"async": False, "timeout": 600, **hook}]}
    text = json.dumps(identity, ensure_ascii=False, separators=(",", ":"), sort_keys=True)
    return f"sha256:{hashlib.sha256(text.encode(errors='replace')).hexdigest()}"
