"""Reads a plant's tags for each side.opcua node. It never writes to the plant.

The exchange with the node is described in plugins/opcua/side.cpp.
"""

import asyncio
import logging
import math
import time
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from asyncua import Client, ua
from asyncua.crypto import security_policies
from cryptography.hazmat.primitives.serialization import Encoding

from .certificates import Certificates, parse
from .sockets import Link, attend, cause_of, link_to

log = logging.getLogger(__name__)

FORMAT = 1
TIMEOUT_S = 10.0
HEARTBEAT_S = 2.0
FIRST_PAUSE_S, LONGEST_PAUSE_S = 0.5, 15.0
MAX_TAGS_PER_READ = 100  # small controllers refuse more
UNIX_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)

# The strongest first. The two that rest on SHA-1 are left out.
POLICIES = [
    security_policies.SecurityPolicyAes256Sha256RsaPss,
    security_policies.SecurityPolicyAes128Sha256RsaOaep,
    security_policies.SecurityPolicyBasic256Sha256,
]
MODES = {
    "encrypt": ua.MessageSecurityMode.SignAndEncrypt,
    "sign": ua.MessageSecurityMode.Sign,
}


def reading_of(data: ua.DataValue) -> dict[str, Any]:
    status = data.StatusCode or ua.StatusCode()
    value = data.Value.Value if data.Value is not None else None
    reading: dict[str, Any] = {"value": None, "quality": "good"}
    if not status.is_good():
        quality = "bad" if status.is_bad() else "uncertain"
        reading |= {"quality": quality, "reason": status.name}
    if isinstance(value, int | float):
        reading["value"] = float(value) if math.isfinite(value) else None
    elif value is not None and not status.is_bad():
        reading |= {"quality": "bad", "reason": "not a number"}
    # A server that has no time gives the year 1601.
    if data.SourceTimestamp is not None and data.SourceTimestamp > UNIX_EPOCH:
        reading["time_s"] = data.SourceTimestamp.timestamp()
    return reading


def node_id_of(text: str, namespaces: list[str]) -> ua.NodeId:
    try:
        parsed = ua.NodeId.from_string(text)
    except ua.UaStringParsingError:
        raise ValueError(f"{text!r} is not a node id") from None
    if (uri := getattr(parsed, "NamespaceUri", None)) is None:
        return parsed
    if uri not in namespaces:
        raise ValueError(f"it has no namespace {uri!r}")
    return ua.NodeId(parsed.Identifier, namespaces.index(uri))


async def _secure(client: Client, security: str, certificates: Certificates) -> None:
    mode = MODES[security]
    offered = {
        endpoint.SecurityPolicyUri: endpoint.ServerCertificate
        for endpoint in await client.connect_and_get_server_endpoints()
        if endpoint.SecurityMode == mode
    }
    policy = next((policy for policy in POLICIES if policy.URI in offered), None)
    if policy is None:
        raise ValueError(f"it offers no sound endpoint for security: {security}")
    # The channel is opened to this very certificate, so only its owner can answer.
    certificates.require_trust(offered[policy.URI])
    await client.set_security(
        policy,
        certificates.certificate_file,
        certificates.key_file,
        server_certificate=parse(offered[policy.URI]).public_bytes(Encoding.DER),
        mode=mode,
    )


class TagReader:
    def __init__(
        self, link: Link, order: dict[str, Any], certificates: Certificates
    ) -> None:
        self._link = link
        self._order = order
        self._certificates = certificates
        self._pause_s = FIRST_PAUSE_S
        self._problem: str | None = None

    async def run(self) -> None:
        """Ends only by an exception, once the node has gone."""
        async with asyncio.TaskGroup() as group:
            group.create_task(self._link.receive())  # notices that at once
            group.create_task(self._keep_reading())
            while True:
                await self._send()
                await asyncio.sleep(HEARTBEAT_S)

    async def _send(self, **fields: Any) -> None:
        await self._link.send({"format": FORMAT, **fields})

    async def _keep_reading(self) -> None:
        while True:
            client = None
            try:
                client = Client(self._order["server"], TIMEOUT_S, TIMEOUT_S)
                await self._connect(client)
                await self._read(client)
            except Exception as error:
                if self._problem != (problem := cause_of(error)):
                    log.warning("%s: %s", self._order["server"], problem)
                self._problem = problem
                await self._send(problem=problem)
            finally:
                if client is not None:
                    await _hang_up(client)
            await asyncio.sleep(self._pause_s)
            self._pause_s = min(2 * self._pause_s, LONGEST_PAUSE_S)

    async def _connect(self, client: Client) -> None:
        client.name = client.description = "oreflow"
        client.application_uri = self._certificates.application_uri()
        # A controller has few sessions, and keeps an abandoned one this long.
        client.session_timeout = 60_000
        if self._order["security"] != "none":
            await _secure(client, self._order["security"], self._certificates)
        if self._order["user"]:
            client.set_user(self._order["user"])
            client.set_password(self._order["password"])
        await client.connect()

    async def _read(self, client: Client) -> None:
        # Polled, since a subscription cannot tell a steady value from a dead link's.
        namespaces = await client.get_namespace_array()
        wanted = [
            ua.ReadValueId(node_id_of(tag, namespaces), ua.AttributeIds.Value)
            for tag in self._order["tags"]
        ]
        while True:
            read_s, began_s = time.time(), time.monotonic()
            results: list[ua.DataValue] = []
            for first in range(0, len(wanted), MAX_TAGS_PER_READ):
                results += await client.uaclient.read(
                    ua.ReadParameters(
                        TimestampsToReturn=ua.TimestampsToReturn.Source,
                        NodesToRead=wanted[first : first + MAX_TAGS_PER_READ],
                    )
                )
            if len(results) != len(wanted):
                raise ValueError("it answered for other tags than were asked")
            await self._send(read_s=read_s, readings=list(map(reading_of, results)))
            if self._problem != "":
                log.info("%s: reading %d tags", self._order["server"], len(wanted))
            self._problem, self._pause_s = "", FIRST_PAUSE_S
            await asyncio.sleep(began_s + self._order["period_s"] - time.monotonic())


async def _hang_up(client: Client) -> None:
    try:
        with suppress(Exception):
            await asyncio.wait_for(client.disconnect(), 1)
    finally:
        client.disconnect_socket()


async def read_tags(state: Path, certificates: Certificates) -> None:
    async def serve(socket: Path) -> None:
        try:
            async with link_to(socket) as link:
                order = await link.receive()
                if order.get("format") == FORMAT:
                    await TagReader(link, order, certificates).run()
                await link.send({"format": FORMAT})  # the node says that they differ
        except* (OSError, ValueError):
            pass  # the line is down; the next scan tries again

    await attend(state, "lines/*/nodes/*/opcua.sock", serve)
