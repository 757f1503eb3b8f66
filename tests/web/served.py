"""A plant that runs beside a test with its control room on loopback, and a client of it."""

import http.client
import json
import os
import re
import shutil
import ssl
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]
OREFLOW = os.environ.get("OREFLOW", str(SOURCE / "build/bin/oreflow"))
PASSWORD = "correct horse"
CAMERA = "sim:froth?live&width=320&height=240&size=30&fps=5&speed=3"
PATIENCE_S = 120  # for slow machines: a passing test never waits it out
LEARNING = """
oreflow: 1
params: {input: "sim:froth"}
nodes:
  camera: {type: source.frames, uri: $input}
  colour: {type: features.colour, in: camera}
  model:  {type: classify.lda, in: colour}
  table:  {type: sink.table, in: model, path: /dev/null}
"""


def eventually(condition: Callable[[], Any], what: str = "") -> Any:
    deadline = time.monotonic() + PATIENCE_S
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"never came true: {what}")
        time.sleep(0.2)
    return result


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    body: bytes

    @property
    def json(self) -> Any:
        return json.loads(self.body)


class Client:
    def __init__(
        self,
        port: int,
        headers: dict[str, str] | None = None,
        address: str = "127.0.0.1",
    ) -> None:
        self.port, self.headers, self.address = port, headers or {}, address
        self.tls: ssl.SSLContext | None = None

    def send(
        self,
        method: str,
        path: str,
        body: Any = None,
        headers: dict[str, str] | None = None,
    ) -> Answer:
        options: dict[str, Any] = {
            "timeout": PATIENCE_S,
            "source_address": (self.address, 0),
        }
        connection = (
            http.client.HTTPSConnection(
                "127.0.0.1", self.port, context=self.tls, **options
            )
            if self.tls
            else http.client.HTTPConnection("127.0.0.1", self.port, **options)
        )
        kind = (
            "application/json" if isinstance(body, dict) else "application/octet-stream"
        )
        typed = {} if body is None else {"Content-Type": kind}
        try:
            content = json.dumps(body) if isinstance(body, dict) else body
            connection.request(
                method, path, content, typed | self.headers | (headers or {})
            )
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def get(self, path: str) -> Any:
        return self._sound(self.send("GET", path))

    def post(self, path: str, body: Any) -> Any:
        return self._sound(self.send("POST", path, body))

    @staticmethod
    def _sound(answer: Answer) -> Any:
        assert answer.status in (200, 202), (answer.status, answer.body)
        return answer.json


class Plant:
    """In a folder of its own. `olga` is an operator and `vic` a viewer."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="oreflow-web-test-"))
        self.process: subprocess.Popen[bytes] | None = None
        self.environment = os.environ | {"XDG_CACHE_HOME": str(self.folder / "cache")}
        self.port = 0

    def oreflow(self, *words: str, typed: str = "") -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [OREFLOW, *words],
            input=typed,
            cwd=self.folder,
            env=self.environment,
            capture_output=True,
            text=True,
            timeout=PATIENCE_S * 3,
        )

    def user(
        self, *words: str, password: str = PASSWORD
    ) -> subprocess.CompletedProcess[str]:
        return self.oreflow("user", *words, "--state", "state", typed=password + "\n")

    def add_users(self) -> None:
        self.user("add", "olga", "--role", "operator").check_returncode()
        self.user("add", "vic").check_returncode()

    def write_plant(self, lines: dict[str, Any]) -> str:
        (self.folder / "plant.yaml").write_text(
            json.dumps({"oreflow": 1, "lines": lines})
        )
        return "plant.yaml"

    def start(self, *words: str) -> Client:
        log = self.folder / "log"
        with log.open("wb") as output:
            self.process = process = subprocess.Popen(
                [OREFLOW, "run", *words, "--state", "state", "--web", "127.0.0.1:0"],
                cwd=self.folder,
                env=self.environment,
                stdout=subprocess.DEVNULL,
                stderr=output,
            )

        def announced() -> re.Match[str] | None:
            assert process.poll() is None, log.read_text()
            return re.search(r"is at https?://127\.0\.0\.1:(\d+)/", log.read_text())

        self.port = int(eventually(announced, "the server starts")[1])
        return Client(self.port)

    def log_in(self, name: str) -> Client:
        token = Client(self.port).post(
            "/api/login", {"name": name, "password": PASSWORD}
        )["token"]
        return Client(self.port, {"Authorization": f"Bearer {token}"})

    def stop(self) -> int | None:
        if self.process is None:
            return None
        process, self.process = self.process, None
        process.terminate()
        try:
            return process.wait(PATIENCE_S)
        finally:
            process.kill()

    def close(self) -> None:
        self.stop()
        shutil.rmtree(self.folder)


def monitor(**params: Any) -> dict[str, Any]:
    return {
        "graph": "monitor",
        "params": {"input": CAMERA, "output": "/dev/null"} | params,
    }
