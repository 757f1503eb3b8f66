"""A plant's server, on asyncua: plant_server.py PORT FOLDER.

Each line of standard input sets a tag: [name, value, status, source time].
"""

import asyncio
import json
import sys
from datetime import UTC, datetime
from pathlib import Path

from asyncua import Server, ua
from asyncua.crypto.cert_gen import setup_self_signed_certificate
from asyncua.crypto.permission_rules import User, UserRole
from cryptography.x509.oid import ExtendedKeyUsageOID


class Users:
    def get_user(self, iserver, username=None, password=None, certificate=None):
        known = (username, password) == ("me", "sesame") and certificate
        return User(UserRole.User) if known else None


async def main(port, folder):
    key, certificate = folder / "plant.pem", folder / "plant.der"
    use = [ExtendedKeyUsageOID.SERVER_AUTH]
    await setup_self_signed_certificate(
        key, certificate, "urn:plc", "localhost", use, {}
    )
    server = Server(user_manager=Users())
    await server.init()
    await server.set_application_uri("urn:plc")
    await server.load_certificate(certificate)
    await server.load_private_key(key)
    server.set_endpoint(f"opc.tcp://127.0.0.1:{port}")
    server.set_security_policy([ua.SecurityPolicyType.Basic256Sha256_SignAndEncrypt])
    index = await server.register_namespace("urn:plant")
    for name, value in {"air": 4.5, "feed": True}.items():
        await server.nodes.objects.add_variable(ua.NodeId(name, index), name, value)
    async with server:
        print("ready", flush=True)
        while line := await asyncio.to_thread(sys.stdin.readline):
            name, value, status, time_s = json.loads(line)
            data = ua.DataValue(
                ua.Variant(value),
                ua.StatusCode(getattr(ua.StatusCodes, status)),
                SourceTimestamp=datetime.fromtimestamp(time_s, UTC),
            )
            await server.write_attribute_value(ua.NodeId(name, index), data)


asyncio.run(main(sys.argv[1], Path(sys.argv[2])))
