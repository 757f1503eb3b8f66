"""A small server of status, trends and downloads, over ordinary SQLite tables.

Usage: peer.py STATE LINE..., where a line's rows are in STATE/LINE.sqlite. It prints its address.
"""

import csv
import functools
import io
import json
import sqlite3
import sys
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

STATE, *LINES = sys.argv[1:]
DATABASES = {
    line: sqlite3.connect(f"{STATE}/{line}.sqlite", check_same_thread=False)
    for line in LINES
}
IN_PERIOD = "FROM samples WHERE time_ms >= 1000 * :from_s AND time_ms < 1000 * :to_s"
CLOCK = "strftime('%Y-%m-%dT%H:%M:%f+00:00', time_ms / 1000.0, 'unixepoch') AS time"


@functools.lru_cache(maxsize=1)
def status(_second: int) -> bytes:
    """Like oreflow's, it is up to a second old."""
    lines = []
    for name, database in DATABASES.items():
        row = database.execute("SELECT * FROM samples ORDER BY time_ms DESC LIMIT 1")
        values = dict(zip((column[0] for column in row.description), row.fetchone()))
        lines.append({"name": name, "values": values})
    return json.dumps({"lines": lines}).encode()


def trend(database: sqlite3.Connection, query: dict[str, str]) -> bytes:
    names = query["columns"].split(",")
    length_s = float(query["to_s"]) - float(query["from_s"])
    step_ms = int(1000 * length_s / int(query["points"]))
    parts = ", ".join(f"avg({name}), min({name}), max({name})" for name in names)
    rows = database.execute(
        f"SELECT time_ms / {step_ms} * {step_ms} / 1000.0, {parts} {IN_PERIOD} AND quality != 'bad' GROUP BY 1",
        query,
    )
    times_s, *curves = zip(*rows)
    columns = {
        name: dict(zip(("mean", "least", "most"), curves[3 * i : 3 * i + 3]))
        for i, name in enumerate(names)
    }
    return json.dumps({"times_s": times_s, "columns": columns}).encode()


def export(database: sqlite3.Connection, query: dict[str, str]) -> bytes:
    names = [row[1] for row in database.execute("PRAGMA table_info(samples)")][1:]
    if "interval_s" in query:
        means = ", ".join(f"avg({name})" for name in names[4:-2])
        sql = f"SELECT {CLOCK}, {means}, max(class), count(*) {IN_PERIOD} GROUP BY time_ms / (1000 * :interval_s)"
    else:
        sql = f"SELECT {CLOCK}, {', '.join(names)} {IN_PERIOD}"
    rows = database.execute(sql, query)
    text = io.StringIO()
    table = csv.writer(text)
    table.writerow(column[0] for column in rows.description)
    table.writerows(rows)
    return text.getvalue().encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = 1 << 16

    def do_GET(self) -> None:
        address = urlsplit(self.path)
        path = address.path.split("/")[3:]
        if path:
            answer = {"trend": trend, "export": export}[path[1]]
            body = answer(DATABASES[path[0]], dict(parse_qsl(address.query)))
        else:
            body = status(int(time.monotonic()))
        self.send_response(200)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, format: str, *args: object) -> None:
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    print(f"http://127.0.0.1:{server.server_port}/", flush=True)
    server.serve_forever()
