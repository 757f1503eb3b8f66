"""Kills a live line at random moments, and compares its history with its own CSV file.

Usage: kill.py OREFLOW FOLDER KILLS.
"""

from __future__ import annotations

import csv
import random
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from datetime import datetime
from pathlib import Path

GRAPH = """oreflow: 1
name: cell
nodes:
  camera: {type: source.frames, uri: "sim:froth?live&width=64&height=48"}
  colour: {type: features.colour, in: camera}
  table: {type: sink.table, in: colour, path: rows.csv}
"""


def run_and_kill(oreflow: str, folder: Path, after_s: float) -> list[int]:
    """Gives the times, in ms, of the rows that the line had finished."""
    table = folder / "rows.csv"
    table.unlink(missing_ok=True)
    command = [oreflow, "run", "cell.yaml", "--state", "state"]
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL) as line:
        while not (table.exists() and table.stat().st_size):
            if line.poll() is not None:
                sys.exit("the line did not start")
            time.sleep(0.05)
        time.sleep(after_s)
        line.kill()
    with table.open() as rows:
        times = [datetime.fromisoformat(row["time"]) for row in csv.DictReader(rows)]
    return [round(1000 * moment.timestamp()) for moment in times]


def stored_times(file: Path) -> list[int]:
    if not file.exists():
        return []
    with closing(sqlite3.connect(file)) as database:
        if database.execute("PRAGMA integrity_check").fetchall() != [("ok",)]:
            sys.exit("the history is damaged")
        if database.execute("PRAGMA user_version").fetchone() == (0,):
            return []
        return [row[0] for row in database.execute("SELECT time_ms FROM samples")]


def main(oreflow: str, folder: Path, kills: int) -> None:
    (folder / "cell.yaml").write_text(GRAPH)
    moments = random.Random(1)
    kept: list[int] = []
    worst_s = 0.0
    for _ in range(kills):
        finished = run_and_kill(oreflow, folder, moments.uniform(0, 2))
        stored = stored_times(folder / "state/lines/cell/history.sqlite")
        added = stored[len(kept) :]
        if stored[: len(kept)] != kept or added != finished[: len(added)]:
            sys.exit("the history has lost, moved or repeated a row")
        if lacking := finished[len(added) :]:
            worst_s = max(worst_s, (lacking[-1] - lacking[0]) / 1000 + 0.04)
        kept = stored
    print(
        f"  {kills} kills: whole each time, lacking at most {worst_s:.2f} s  target 1 s"
    )
    sys.exit(worst_s > 1)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]))
