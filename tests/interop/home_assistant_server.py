"""Home Assistant, kept to loopback. Usage: as `hass`, with the Python that has it.

No configuration stops `hass` from loading its frontend, analytics and a marketplace, or from
loading its cloud and listening on every address after a failed start. So that is done here.
"""

import sys
from typing import Any

from homeassistant import bootstrap
from homeassistant.__main__ import main


def keep_to_loopback(event: str, arguments: tuple[Any, ...]) -> None:
    if event in ("socket.bind", "socket.connect", "socket.sendto"):
        address = arguments[1]
        if isinstance(address, tuple) and address[0] != "127.0.0.1":
            raise PermissionError(f"{event} to {address} would leave loopback")


sys.addaudithook(keep_to_loopback)
bootstrap.DEFAULT_INTEGRATIONS.clear()
bootstrap.DEFAULT_INTEGRATIONS_RECOVERY_MODE.clear()
bootstrap.CRITICAL_INTEGRATIONS.clear()
sys.exit(main())
