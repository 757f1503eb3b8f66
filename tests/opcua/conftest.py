import json
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest


def eventually(condition, patience_s=90):
    """The patience is for slow machines: a passing test never waits it out."""
    deadline_s = time.monotonic() + patience_s
    while not (result := condition()):
        assert time.monotonic() < deadline_s, "the condition never came true"
        time.sleep(0.1)
    return result


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Process(subprocess.Popen):
    def __init__(self, folder, words, log):
        self.log = log
        with log.open("w") as file:
            super().__init__(
                list(map(str, words)),
                cwd=folder,
                stdin=subprocess.PIPE,
                stdout=file,
                stderr=file,
                text=True,
            )

    def output(self):
        return self.log.read_text()

    def says(self, words):
        eventually(lambda: words in self.output() or self.poll() is not None)
        assert words in self.output()
        return self

    def stop(self):
        self.send_signal(signal.SIGTERM)
        return self.wait(90)


class Site:
    """A folder in which oreflow and the bridge run."""

    def __init__(self, folder: Path):
        self.folder = folder
        # Longer than a socket's address may be.
        self.state = folder / ("state-" + "x" * 110)
        self.processes = []

    def start(self, *words):
        log = self.folder / f"{len(self.processes)}.log"
        self.processes.append(Process(self.folder, words, log))
        return self.processes[-1]

    def bridge(self, *words):
        return self.start("oreflow-opcua", *words, "--state", self.state)

    def camera(self):
        """The address of one that oreflow cannot tell from a real one."""
        port = free_port()
        options = ("--port", 0, "--camera-port", port, "--fps", 5)
        self.start("oreflow", "simulate", "froth", *options).says("camera")
        return f"http://127.0.0.1:{port}/camera.mjpg"

    def line(self, nodes, shown, uri="sim:froth?live&width=48&height=48&fps=10"):
        (self.folder / "line.yaml").write_text(f"""
oreflow: 1
name: cell/7
nodes:
  camera: {{type: source.frames, uri: "{uri}"}}
  colour: {{type: features.colour, in: camera}}
  table: {{type: sink.table, in: [{shown}], path: rows.jsonl}}
  {nodes}
""")
        return self.start("oreflow", "run", "line.yaml", "--state", self.state)

    def rows(self):
        path = self.folder / "rows.jsonl"
        lines = path.read_text().split("\n")[:-1] if path.exists() else []
        return [json.loads(line) for line in lines if line]

    def row_where(self, condition):
        return eventually(lambda: [r for r in self.rows()[-1:] if condition(r)])[0]


@pytest.fixture
def site(tmp_path):
    site = Site(tmp_path)
    yield site
    for process in site.processes:
        process.kill()
        process.wait()
        print(f"--- {process.args[:2]}\n{process.output()[-3000:]}")
