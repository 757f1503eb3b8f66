"""The read-only server: Objects/lines/LINE, with its facts and its values."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from urllib.parse import unquote

from asyncua import Node, Server, ua

from . import gate
from .certificates import Certificates
from .line_values import LineValues, Value, state_value
from .sockets import SCAN_PERIOD_S, attend, cause_of, link_to

log = logging.getLogger(__name__)

NAMESPACE = "urn:oreflow"
MAX_MESSAGE_BYTES = 4 << 20
ENCRYPTED = [
    ua.SecurityPolicyType.Basic256Sha256_SignAndEncrypt,
    ua.SecurityPolicyType.Aes128Sha256RsaOaep_SignAndEncrypt,
    ua.SecurityPolicyType.Aes256Sha256RsaPss_SignAndEncrypt,
]


@dataclass(frozen=True)
class ServerOptions:
    listen: str
    allow_unsecured: bool
    period_s: float
    silence_s: float


class LineFolder:
    """One line's nodes. None is ever removed, so a subscription outlives a restart."""

    def __init__(self, server: Server, parent: Node, folder_name: str) -> None:
        self._server = server
        self._parent = parent
        self._id = folder_name  # a slash is escaped in it, so node ids cannot clash
        self._index = parent.nodeid.NamespaceIndex
        self._folders: dict[str, Node] = {}
        self._shown: dict[str, Value] = {}

    async def show(self, values: dict[str, Value]) -> None:
        """What was shown before, and is not among the values, turns bad."""
        gone = {
            path: replace(value, code=ua.StatusCodes.BadNoCommunication)
            for path, value in self._shown.items()
        }
        for path, value in (gone | values).items():
            known = self._shown.get(path)
            if value == known:
                continue
            if known is not None and known.type != value.type:
                await self._server.get_node(self._node_id(path)).delete()
            if known is None or known.type != value.type:
                await self._add(path, value)
            self._shown[path] = value
            await self._server.write_attribute_value(
                self._node_id(path), _data_value(value)
            )

    def _node_id(self, path: str) -> ua.NodeId:
        return ua.NodeId(f"{self._id}/{path}", self._index)

    async def _folder(self, path: str) -> Node:
        if path not in self._folders:
            parent = await self._folder("") if path else self._parent
            name = ua.QualifiedName(path or unquote(self._id), self._index)
            self._folders[path] = await parent.add_folder(self._node_id(path), name)
        return self._folders[path]

    async def _add(self, path: str, value: Value) -> None:
        folder, name = path.split("/", 1) if "/" in path else ("", path)
        node = await (await self._folder(folder)).add_variable(
            self._node_id(path),
            ua.QualifiedName(name, self._index),
            ua.Variant(),
            datatype=ua.NodeId(value.type.value),
        )
        await node.write_attribute(
            ua.AttributeIds.Description,
            ua.DataValue(ua.Variant(ua.LocalizedText(value.help))),
        )


def _data_value(value: Value) -> ua.DataValue:
    now = datetime.now(UTC)
    status = ua.StatusCode(value.code)
    return ua.DataValue(
        ua.Variant() if status.is_bad() else ua.Variant(value.value, value.type),
        status,
        SourceTimestamp=value.source_time or now,
        ServerTimestamp=now,
    )


async def _follow(socket: Path, folder: LineFolder, options: ServerOptions) -> None:
    line = unquote(socket.parent.name)
    told = None
    while True:
        try:
            async with link_to(socket) as link:
                values = LineValues(options.silence_s)
                while True:
                    async with asyncio.timeout(options.silence_s):
                        await link.send({"ask": "status", "brief": True})
                        reply = await link.receive()
                    if "error" in reply:
                        raise ValueError(reply["error"])
                    status = reply["answer"]
                    await folder.show(values.of(status, time.monotonic(), time.time()))
                    if told != "shown":
                        log.info("line %r is shown", line)
                    told = "shown"
                    await asyncio.sleep(options.period_s)
        except Exception as error:  # whatever it is, the values must turn bad
            await folder.show({"state": state_value("unreachable")})
            if told != "unreachable":
                log.warning("line %r is unreachable: %s", line, cause_of(error))
            told = "unreachable"
        await asyncio.sleep(SCAN_PERIOD_S)


@asynccontextmanager
async def _listening(
    certificates: Certificates, options: ServerOptions
) -> AsyncIterator[Server]:
    gate.install(certificates, options.allow_unsecured)
    server = Server()
    server.set_server_name("oreflow")
    server.product_uri, server.manufacturer_name = NAMESPACE, "oreflow"
    server.application_type = ua.ApplicationType.Server
    server.limits.max_message_size = MAX_MESSAGE_BYTES
    server.limits.max_chunk_count = MAX_MESSAGE_BYTES // 8192
    await server.init()
    await server.set_application_uri(certificates.application_uri())
    await server.load_certificate(certificates.certificate_file)
    await server.load_private_key(certificates.key_file)
    server.set_endpoint(f"opc.tcp://{options.listen}")
    unsecured = [ua.SecurityPolicyType.NoSecurity] if options.allow_unsecured else []
    server.set_security_policy(ENCRYPTED + unsecured)
    server.set_identity_tokens([ua.AnonymousIdentityToken])
    async with server:
        yield server


async def serve(
    state: Path, certificates: Certificates, options: ServerOptions
) -> None:
    async with _listening(certificates, options) as server:
        index = await server.register_namespace(NAMESPACE)
        lines = await server.nodes.objects.add_folder(
            ua.NodeId("lines", index), ua.QualifiedName("lines", index)
        )
        log.info("serving the lines of %s at opc.tcp://%s", state, options.listen)

        async def follow(socket: Path) -> None:
            await _follow(
                socket, LineFolder(server, lines, socket.parent.name), options
            )

        await attend(state, "lines/*/control.sock", follow)
