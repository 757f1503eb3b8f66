"""The oreflow-opcua command."""

import argparse
import asyncio
import logging
import signal
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from . import client, server
from .certificates import Certificates, describe, load
from .sockets import cause_of, default_state

log = logging.getLogger(__name__)


def _address(text: str) -> str:
    with suppress(ValueError):
        url = urlsplit(f"//{text}")
        if url.hostname and url.port and url.netloc == text and "@" not in text:
            return text
    raise argparse.ArgumentTypeError("expected HOST:PORT")


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0.05 <= float(text) <= 86400:
            return float(text)
    raise argparse.ArgumentTypeError("expected 0.05 to 86400 seconds")


def _parser() -> argparse.ArgumentParser:
    common = argparse.ArgumentParser(add_help=False)
    common.add_argument(
        "--state",
        type=Path,
        default=default_state(),
        metavar="DIR",
        help="oreflow's state folder; certificates go in its opcua/ (%(default)s)",
    )
    parser = argparse.ArgumentParser(
        "oreflow-opcua", description="The bridge between oreflow and OPC UA."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    run = commands.add_parser(
        "run", parents=[common], help="serve the lines' values, and read their tags"
    )
    run.set_defaults(command=_run)
    run.add_argument(
        "--listen",
        type=_address,
        default="127.0.0.1:4840",
        metavar="HOST:PORT",
        help="the server's address (%(default)s)",
    )
    run.add_argument(
        "--no-server", action="store_true", help="only read tags for side.opcua"
    )
    run.add_argument(
        "--allow-unsecured",
        action="store_true",
        help="also let anyone read, with no certificate or encryption",
    )
    run.add_argument(
        "--period-s",
        type=_seconds,
        default=0.5,
        help="between updates of the server's values (%(default)s)",
    )
    run.add_argument(
        "--silence-s",
        type=_seconds,
        default=5.0,
        help="without a sample or an answer, before values turn bad (%(default)s)",
    )

    certificate = commands.add_parser(
        "certificate", parents=[common], help="make the bridge's key and certificate"
    )
    certificate.set_defaults(command=_certificate)
    certificate.add_argument(
        "--host",
        action="append",
        default=[],
        help="a further name or address by which clients reach this machine",
    )

    trust = commands.add_parser(
        "trust", parents=[common], help="trust a peer's certificate, or list them"
    )
    trust.set_defaults(command=_trust)
    trust.add_argument(
        "peers",
        nargs="*",
        metavar="PEER",
        help="a certificate's file, or the SHA-256 fingerprint of a rejected one",
    )
    return parser


def _certificate(arguments: argparse.Namespace, certificates: Certificates) -> None:
    certificates.create(arguments.host)
    print(certificates.certificate_file)
    print(describe(load(certificates.certificate_file)))


def _trust(arguments: argparse.Namespace, certificates: Certificates) -> None:
    for peer in arguments.peers:
        print("trusted ", describe(certificates.trust(peer)))
    if not arguments.peers:
        for folder in (certificates.trusted, certificates.rejected):
            for certificate in certificates.listed(folder).values():
                print(f"{folder.name:8}", describe(certificate))


def _run(arguments: argparse.Namespace, certificates: Certificates) -> None:
    if not certificates.exists():
        host = str(urlsplit(f"//{arguments.listen}").hostname)
        certificates.create([] if host in ("0.0.0.0", "::") else [host])
    log.info("own certificate: %s", describe(load(certificates.certificate_file)))
    options = server.ServerOptions(
        arguments.listen,
        arguments.allow_unsecured,
        arguments.period_s,
        arguments.silence_s,
    )

    async def until_signal() -> None:
        stopped = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
        jobs = [client.read_tags(arguments.state, certificates)]
        if not arguments.no_server:
            jobs.append(server.serve(arguments.state, certificates, options))
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
            await stopped.wait()
            for task in tasks:
                task.cancel()

    asyncio.run(until_signal())


def main() -> int:
    arguments = _parser().parse_args()
    logging.basicConfig(level=logging.INFO, format="oreflow-opcua: %(message)s")
    # It logs a traceback for every lost connection; the causes are told here instead.
    logging.getLogger("asyncua").setLevel(logging.CRITICAL)
    status = 0
    try:
        arguments.command(arguments, Certificates(arguments.state / "opcua"))
    except* (OSError, ValueError) as errors:
        print(f"oreflow-opcua: {cause_of(errors.exceptions[0])}", file=sys.stderr)
        status = 1
    return status
