"""Runs only the segmentation of the Python peer. Usage: script_labels.py PEER.py FRAMES [LABELS]"""

import ast
import sys
from pathlib import Path
from typing import Any

import cv2
import numpy as np

# The peer is a flat script: its imports, and its loop's body as far as the sizes.
script = ast.parse(Path(sys.argv[1]).read_text()).body
imports: list[ast.stmt] = [
    line for line in script if isinstance(line, ast.Import | ast.ImportFrom)
]
loop = next(line for line in script if isinstance(line, ast.For)).body
end = next(i for i, line in enumerate(loop) if ast.unparse(line).startswith("sizes ="))
segment = compile(ast.Module(imports + loop[: end + 1], []), sys.argv[1], "exec")

for path in Path(sys.argv[2]).iterdir():
    names: dict[str, Any] = {"path": path}
    exec(segment, names)
    if len(sys.argv) > 3:
        labels = names["labels"].astype(np.uint16)
        cv2.imwrite(str(Path(sys.argv[3], path.name)), labels)
