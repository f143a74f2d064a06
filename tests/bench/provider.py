"""The least of an OpenID provider: its metadata, its key, and one token."""

import base64
import json
import subprocess
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path
from typing import Any

from processes import HOST


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, format: str, *args: Any) -> None:
        """Keep requests out of the benchmark's report."""


@contextmanager
def issuing(folder: Path, claims: Mapping[str, object]) -> Iterator[tuple[str, str]]:
    """Serve a provider on loopback, and give its issuer and an RS256 token with these claims."""
    key = folder / "key.pem"
    _openssl("genrsa", "-out", str(key), "2048")
    modulus = _openssl("rsa", "-in", str(key), "-noout", "-modulus").decode().partition("=")[2]
    site = folder / "site"
    (site / ".well-known").mkdir(parents=True)
    with HTTPServer((HOST, 0), partial(_QuietHandler, directory=str(site))) as server:
        issuer = f"http://{HOST}:{server.server_port}"
        metadata = {"issuer": issuer, "jwks_uri": f"{issuer}/keys"}
        (site / ".well-known" / "openid-configuration").write_text(json.dumps(metadata))
        jwk = {"kty": "RSA", "kid": "1", "e": "AQAB", "n": _encode(bytes.fromhex(modulus))}
        (site / "keys").write_text(json.dumps({"keys": [jwk]}))
        payload = {**claims, "iss": issuer, "exp": int(time.time()) + 3600}
        parts = ({"alg": "RS256", "kid": "1"}, payload)
        signed = ".".join(_encode(json.dumps(part).encode()) for part in parts)
        signature = _openssl("dgst", "-sha256", "-sign", str(key), given=signed.encode())
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield issuer, f"{signed}.{_encode(signature)}"
        finally:
            server.shutdown()


def _encode(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def _openssl(*arguments: str, given: bytes = b"") -> bytes:
    command = ["openssl", *arguments]
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout
