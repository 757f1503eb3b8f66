"""Drives a headless Chromium through the DevTools protocol, over a pipe."""

import base64
import json
import os
import select
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from served import PATIENCE_S, eventually

OPTIONS = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-extensions",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--hide-scrollbars",
]


class Chromium:
    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="oreflow-chromium-"))
        self.faults: list[
            str
        ] = []  # exceptions, console errors and breaches of the content policy
        self._unread, self._last_id, self._session = b"", 0, ""
        # Its sandbox does not run as root, which CI is. It reads commands from 3 and writes to 4.
        options = [
            *OPTIONS,
            f"--user-data-dir={self.folder}",
            *(["--no-sandbox"] * (os.getuid() == 0)),
        ]
        self._process = subprocess.Popen(
            [
                "sh",
                "-c",
                'exec chromium "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1',
                "sh",
                *options,
            ],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        self.call(
            "Browser.setDownloadBehavior",
            behavior="allow",
            downloadPath=str(self.folder / "downloads"),
        )
        target = self.call("Target.createTarget", url="about:blank")["targetId"]
        self._session = self.call(
            "Target.attachToTarget", targetId=target, flatten=True
        )["sessionId"]
        for domain in ("Page", "Runtime", "Log"):
            self.call(f"{domain}.enable")
        self.resize(1920, 1080)

    def call(self, method: str, **params: Any) -> Any:
        assert self._process.stdin
        self._last_id += 1
        session = {"sessionId": self._session} if self._session else {}
        command = {"id": self._last_id, "method": method, "params": params} | session
        self._process.stdin.write(json.dumps(command).encode() + b"\0")
        while (message := self._receive()).get("id") != self._last_id:
            self._note(message.get("method"), message.get("params"))
        assert "error" not in message, message
        return message["result"]

    def _receive(self) -> Any:
        pipe = self._process.stdout
        assert pipe
        while b"\0" not in self._unread:
            assert select.select([pipe], [], [], PATIENCE_S)[0], (
                "Chromium does not answer"
            )
            assert (more := pipe.read(1 << 20)), "Chromium has ended"
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        return json.loads(text)

    def _note(self, event: str, params: Any) -> None:
        if (
            event == "Runtime.exceptionThrown"
            or (event == "Runtime.consoleAPICalled" and params["type"] == "error")
            or (event == "Log.entryAdded" and params["entry"]["level"] == "error")
        ) and params.get("entry", {}).get("source") != "network":
            self.faults.append(json.dumps(params)[:800])

    def run(self, script: str) -> Any:
        answer = self.call(
            "Runtime.evaluate", expression=script, returnByValue=True, awaitPromise=True
        )
        assert "exceptionDetails" not in answer, answer["exceptionDetails"]
        return answer["result"].get("value")

    def open(self, url: str) -> None:
        self.call("Page.navigate", url=url)

    def resize(self, width: int, height: int) -> None:
        self.call(
            "Emulation.setDeviceMetricsOverride",
            width=width,
            height=height,
            deviceScaleFactor=1,
            mobile=False,
        )

    def on(self, selector: str, script: str) -> Any:
        """Waits until the script, in which `it` is the element, gives something."""
        code = (
            f"(it => it && ({script}))(document.querySelector({json.dumps(selector)}))"
        )
        try:
            return eventually(lambda: self.run(code))
        except AssertionError as error:
            page = self.run("document.body.innerText")
            raise AssertionError(
                f"{selector}: {script}\n{self.faults}\n{page}"
            ) from error

    def sees(self, selector: str, words: str = "") -> None:
        self.on(
            selector,
            f"it.checkVisibility() && it.textContent.includes({json.dumps(words)})",
        )

    def point(
        self, selector: str, across: float = 0.5, down: float = 0.5
    ) -> dict[str, float]:
        script = "!it.disabled && it.checkVisibility() && (it.scrollIntoView({block: 'center'}), "
        box = self.on(selector, script + "it.getBoundingClientRect().toJSON())")
        return {
            "x": box["x"] + across * box["width"],
            "y": box["y"] + down * box["height"],
        }

    def drag(self, start: dict[str, float], end: dict[str, float]) -> None:
        for kind, point, held in (
            ("mousePressed", start, 1),
            ("mouseMoved", end, 1),
            ("mouseReleased", end, 0),
        ):
            self.call(
                "Input.dispatchMouseEvent",
                type=kind,
                button="left",
                buttons=held,
                clickCount=1,
                **point,
            )

    def click(self, selector: str) -> None:
        """With the mouse, and again if the live page moved the element away meanwhile."""

        def lands() -> bool:
            note = f"event => window.landed = !!event.target.closest({json.dumps(selector)})"
            self.run(
                f"window.landed = false; addEventListener('click', {note}, {{once: true, capture: true}})"
            )
            point = self.point(selector)
            self.drag(point, point)
            return bool(self.run("window.landed"))

        eventually(lands, f"a click on {selector}")

    def type(self, selector: str, text: str) -> None:
        self.on(selector, "(it.focus(), it.select(), true)")
        self.call("Input.insertText", text=text)

    def choose_file(self, selector: str, path: Path) -> None:
        self.sees(selector)
        found = self.call(
            "Runtime.evaluate",
            expression=f"document.querySelector({json.dumps(selector)})",
        )
        self.call(
            "DOM.setFileInputFiles",
            files=[str(path)],
            objectId=found["result"]["objectId"],
        )

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))

    def close(self) -> None:
        try:
            self._process.communicate(timeout=PATIENCE_S)  # it ends when its pipe does
        finally:
            self._process.kill()
            shutil.rmtree(self.folder, ignore_errors=True)
