#!/usr/bin/env python3
"""Written by `palace-keeper install-workspace --scripts`. The same as `palace-keeper reseed`:

[--dry-run] [--convert-only] [--extract general] [SOURCE...]
"""

import subprocess
import sys
from pathlib import Path

launcher = (
    Path.home() / ".palace-keeper" / ("launcher.cmd" if sys.platform == "win32" else "launcher")
)
if not launcher.is_file():
    sys.exit("This needs palace-keeper. Install it, then run: palace-keeper install-workspace")
sys.exit(subprocess.call([str(launcher), "reseed", *sys.argv[1:]]))
