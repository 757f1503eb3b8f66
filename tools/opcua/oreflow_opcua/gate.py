"""Decides which requests reach the server.

asyncua always opens unsecured channels, for discovery, and checks neither trust nor
permissions on them. So every request is judged here, by the channel that it came on.
"""

import logging
import time
from typing import Any

from asyncua import ua
from asyncua.common.utils import ServiceError
from asyncua.server import binary_server_asyncio
from asyncua.server.uaprocessor import UaProcessor

from .certificates import Certificates, Untrusted

log = logging.getLogger(__name__)

TRUST_RECHECK_S = 5.0
MAX_REMEMBERED_REFUSALS = 1000


def _requests(names: str) -> frozenset[ua.NodeId]:
    return frozenset(
        ua.NodeId(getattr(ua.ObjectIds, f"{name}Request_Encoding_DefaultBinary"))
        for name in names.split()
    )


DISCOVERY = _requests("GetEndpoints FindServers")
READING = _requests(
    """CreateSession ActivateSession CloseSession CloseSecureChannel Read Browse
    BrowseNext TranslateBrowsePathsToNodeIds RegisterNodes UnregisterNodes
    CreateSubscription ModifySubscription DeleteSubscriptions TransferSubscriptions
    SetPublishingMode CreateMonitoredItems ModifyMonitoredItems DeleteMonitoredItems
    SetMonitoringMode Publish Republish"""
)


def install(certificates: Certificates, allow_unsecured: bool) -> None:
    """Puts the gate in front of every server of this process."""
    if not hasattr(UaProcessor, "_process_message"):
        raise ValueError("this version of asyncua cannot be guarded")
    refusals: set[str] = set()

    class Gate(UaProcessor):
        trusted_until_s = 0.0

        async def _process_message(self, typeid: ua.NodeId, *rest: Any) -> Any:
            if typeid not in DISCOVERY:
                self._require_trust()
                if typeid not in READING:
                    raise ServiceError(ua.StatusCodes.BadUserAccessDenied)
            return await super()._process_message(typeid, *rest)

        def _require_trust(self) -> None:
            policy = self._connection.security_policy
            if policy.Mode == ua.MessageSecurityMode.None_:
                if not allow_unsecured:
                    self._tell("it neither signs nor encrypts")
                    raise ServiceError(ua.StatusCodes.BadSecurityPolicyRejected)
            elif time.monotonic() > self.trusted_until_s:
                try:
                    certificates.require_trust(policy.peer_certificate)
                except Untrusted as why:
                    self._tell(str(why))
                    raise ServiceError(ua.StatusCodes.BadSecurityChecksFailed) from why
                self.trusted_until_s = time.monotonic() + TRUST_RECHECK_S

        def _tell(self, why: str) -> None:
            """Once only, since a refused client usually tries again every few seconds."""
            refusal = f"refused a client at {self.name[0]}: {why}"
            if len(refusals) >= MAX_REMEMBERED_REFUSALS:
                refusals.clear()
            if refusal not in refusals:
                refusals.add(refusal)
                log.warning("%s", refusal)

    binary_server_asyncio.UaProcessor = Gate  # type: ignore[misc]
