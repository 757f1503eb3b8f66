"""The Unix sockets in oreflow's state folder, which carry one JSON object per line."""

import asyncio
import glob
import json
import os
from collections.abc import AsyncIterator, Callable, Coroutine
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

MAX_LINE_BYTES = 16 << 20
SCAN_PERIOD_S = 1.0


def default_state() -> Path:
    """The folder that oreflow itself takes."""
    if systemd := os.environ.get("STATE_DIRECTORY"):
        return Path(systemd)
    xdg = os.environ.get("XDG_STATE_HOME") or Path.home() / ".local/state"
    return Path(xdg) / "oreflow"


@dataclass
class Link:
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    async def send(self, message: dict[str, Any]) -> None:
        self.writer.write(json.dumps(message, allow_nan=False).encode() + b"\n")
        await self.writer.drain()

    async def receive(self) -> dict[str, Any]:
        line = await self.reader.readline()
        if not line.endswith(b"\n"):
            raise ConnectionError("oreflow has closed the socket")
        return json.loads(line.decode(errors="replace"))


@asynccontextmanager
async def link_to(path: Path) -> AsyncIterator[Link]:
    # Through the folder's descriptor, since a socket's address holds only 108 bytes.
    folder = os.open(path.parent, os.O_PATH | os.O_DIRECTORY)
    try:
        reader, writer = await asyncio.open_unix_connection(
            f"/proc/self/fd/{folder}/{path.name}", limit=MAX_LINE_BYTES
        )
    finally:
        os.close(folder)
    try:
        yield Link(reader, writer)
    finally:
        writer.transport.abort()


async def attend(
    state: Path, pattern: str, serve: Callable[[Path], Coroutine[Any, Any, None]]
) -> None:
    """Keeps one task running for each path that matches, as they appear."""
    tasks: dict[Path, asyncio.Task[None]] = {}
    async with asyncio.TaskGroup() as group:
        while True:
            tasks = {path: task for path, task in tasks.items() if not task.done()}
            # glob.glob passes over folders that vanish or cannot be read.
            for name in glob.glob(pattern, root_dir=state):
                if (path := state / name) not in tasks:
                    tasks[path] = group.create_task(serve(path))
            await asyncio.sleep(SCAN_PERIOD_S)


def cause_of(error: BaseException) -> str:
    if isinstance(error, TimeoutError):
        return "no answer in time"
    return str(error) or type(error).__name__
