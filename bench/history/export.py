"""Times `oreflow export` beside pandas, which reads the same rows from a plain SQLite table.

Usage: export.py OREFLOW STATE, after time_history. Times are processor time; pandas' leave out its import.
"""

from __future__ import annotations

import resource
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd


def children_s() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def export_s(oreflow: str, state: Path, last: str, output: Path) -> float:
    before = children_s()
    command = [oreflow, "export", "month", "--state", str(state), "--last", last]
    subprocess.run([*command, "--output", str(output)], check=True, capture_output=True)
    return children_s() - before


def main(oreflow: str, state: Path) -> None:
    for extension, last in (("csv", "1h"), ("xlsx", "10min")):
        export_s(oreflow, state, last, state / "rows.csv")
        database = sqlite3.connect(state / f"plain-{extension}.sqlite")
        pd.read_csv(state / "rows.csv").to_sql("samples", database, index=False)
        ours = export_s(oreflow, state, last, state / f"ours.{extension}")
        before = time.process_time()
        rows = pd.read_sql("SELECT * FROM samples", database)
        if extension == "csv":
            rows.to_csv(state / "theirs.csv", index=False)
        else:
            rows.to_excel(state / "theirs.xlsx", index=False, engine="xlsxwriter")
        theirs = time.process_time() - before
        print(
            f"export of {len(rows)} rows to {extension}: {ours:.2f} s, "
            f"pandas {theirs:.2f} s, {theirs / ours:.1f} times faster"
        )


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
