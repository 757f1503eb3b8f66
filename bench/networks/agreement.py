"""Usage: agreement.py PEER.npy [ROWS.jsonl LEAST_COSINE]...  Fails unless the features are the peer's."""

import json
import sys
from pathlib import Path

import numpy as np

expected = np.load(sys.argv[1])
for table, least in zip(map(Path, sys.argv[2::2]), sys.argv[3::2], strict=True):
    rows = map(json.loads, table.read_text().splitlines())
    found = np.array([row["network_features"] for row in rows])
    lengths = np.linalg.norm(found, axis=1) * np.linalg.norm(expected, axis=1)
    cosine = ((found * expected).sum(1) / lengths).min()
    print(f"  {table.stem}: the lowest cosine to PyTorch's features is {cosine:.6f}")
    if not cosine >= float(least):
        sys.exit(f"that is under {least}")
