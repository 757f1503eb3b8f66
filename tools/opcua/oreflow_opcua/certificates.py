"""The bridge's own certificate, and the list of those that it trusts."""

import hashlib
import ipaddress
import logging
import os
import socket
from datetime import UTC, datetime
from pathlib import Path

from asyncua.crypto import cert_gen
from cryptography import x509
from cryptography.hazmat.primitives.serialization import Encoding
from cryptography.x509.oid import ExtendedKeyUsageOID

log = logging.getLogger(__name__)

MAX_REJECTED = 100
MAX_CERTIFICATE_BYTES = 1 << 16
VALID_DAYS = 3650


class Untrusted(Exception):
    pass


def parse(content: bytes) -> x509.Certificate:
    """The first certificate of a PEM or DER chain."""
    if not content.startswith(b"\x30\x82"):
        return x509.load_pem_x509_certificate(content)
    return x509.load_der_x509_certificate(content[: 4 + int.from_bytes(content[2:4])])


def load(path: Path) -> x509.Certificate:
    with path.open("rb") as file:
        try:
            return parse(file.read(MAX_CERTIFICATE_BYTES))
        except ValueError:
            raise ValueError(f"{path}: not a certificate in DER or PEM") from None


def fingerprint(certificate: x509.Certificate) -> str:
    return hashlib.sha256(certificate.public_bytes(Encoding.DER)).hexdigest()


def describe(certificate: x509.Certificate) -> str:
    """A peer chooses its own name, so that is quoted."""
    subject = certificate.subject.rfc4514_string()
    until = certificate.not_valid_after_utc.date()
    return f"{fingerprint(certificate)}  {subject!r}  until {until}"


def _host_entry(host: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(host))
    except ValueError:
        return x509.DNSName(host)


def _write_whole(path: Path, content: bytes, mode: int = 0o644) -> None:
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    with open(
        os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, mode), "wb"
    ) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


class Certificates:
    """A folder of own/, trusted/ and rejected/.

    A peer is trusted if its very certificate is in trusted/, and within its dates.
    Changes to that folder count at once.
    """

    def __init__(self, folder: Path) -> None:
        self.certificate_file = folder / "own/certificate.der"
        self.key_file = folder / "own/key.pem"
        self.trusted = folder / "trusted"
        self.rejected = folder / "rejected"

    def exists(self) -> bool:
        return self.certificate_file.exists() or self.key_file.exists()

    def create(self, hosts: list[str]) -> None:
        if self.exists():
            raise ValueError(
                f"{self.key_file.parent} already has a certificate, which peers may"
                " trust: to make another, move that folder away"
            )
        machine = socket.gethostname()
        names = dict.fromkeys([*hosts, machine, "localhost", "127.0.0.1"])
        key = cert_gen.generate_private_key()
        certificate = cert_gen.generate_self_signed_app_certificate(
            key,
            f"oreflow@{machine}"[:64],
            {"organizationName": "oreflow"},
            [
                x509.UniformResourceIdentifier(f"urn:{machine}:oreflow"),
                *map(_host_entry, names),
            ],
            [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH],
            VALID_DAYS,
        )
        for folder in (self.key_file.parent, self.trusted):
            folder.mkdir(parents=True, exist_ok=True)
        _write_whole(self.key_file, cert_gen.dump_private_key_as_pem(key), 0o600)
        _write_whole(self.certificate_file, certificate.public_bytes(Encoding.DER))

    def application_uri(self) -> str:
        for extension in load(self.certificate_file).extensions:
            if isinstance(names := extension.value, x509.SubjectAlternativeName):
                for uri in names.get_values_for_type(x509.UniformResourceIdentifier):
                    return uri
        raise ValueError(f"{self.certificate_file}: it names no application URI")

    @staticmethod
    def listed(folder: Path) -> dict[Path, x509.Certificate]:
        found = {}
        for path in sorted(folder.glob("[!.]*")):
            try:
                found[path] = load(path)
            except (OSError, ValueError):
                continue  # a note, or a file that is being copied
        return found

    def require_trust(self, content: bytes) -> None:
        certificate = parse(content)
        name = fingerprint(certificate)
        if certificate not in self.listed(self.trusted).values():
            self._reject(certificate)
            raise Untrusted(
                "its certificate is not trusted; if the fingerprint is right, run"
                f" oreflow-opcua trust {name}"
            )
        first, last = certificate.not_valid_before_utc, certificate.not_valid_after_utc
        if not first <= datetime.now(UTC) <= last:
            raise Untrusted(
                f"its certificate is valid only from {first:%F %R} to {last:%F %R} UTC"
            )

    def _reject(self, certificate: x509.Certificate) -> None:
        path = self.rejected / f"{fingerprint(certificate)}.der"
        if path.exists():
            return
        try:
            self.rejected.mkdir(parents=True, exist_ok=True)
            _write_whole(path, certificate.public_bytes(Encoding.DER))
            by_age = sorted(self.rejected.glob("*.der"), key=os.path.getmtime)
            for old in by_age[:-MAX_REJECTED]:
                old.unlink()
        except OSError as error:
            log.warning("cannot keep a rejected certificate: %s", error)

    def trust(self, file_or_fingerprint: str) -> x509.Certificate:
        waiting = self.rejected / f"{file_or_fingerprint.lower().replace(':', '')}.der"
        path = Path(file_or_fingerprint)
        if not path.exists() and not waiting.exists():
            raise ValueError(
                f"{path}: neither a file nor the fingerprint of a rejected certificate"
            )
        certificate = load(path if path.exists() else waiting)
        name = f"{fingerprint(certificate)}.der"
        self.trusted.mkdir(parents=True, exist_ok=True)
        _write_whole(self.trusted / name, certificate.public_bytes(Encoding.DER))
        (self.rejected / name).unlink(missing_ok=True)
        return certificate
