"""Admit only those who have the app's link. Any account on the machine can reach the port."""

import hashlib
import os
import secrets
import stat
import tempfile
from pathlib import Path
from urllib.parse import quote, urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from relsim_core.workspace.store import Workspace

SECRET_FILE = "app-secret"
_COOKIE_SECONDS = 365 * 24 * 3600
_REFUSAL = (
    "This RelSim opens only through the link that `relsim app` printed in its terminal, which ends in ?token=...\n"
    "Open that link once in this browser. After that, bookmarks work too.\n"
)
_tickets: set[str] = set()


def workspace_secret(workspace: Workspace) -> str:
    """The same at each start, unless others could have read it. A read-only workspace gets one for this run."""
    path = workspace.path(SECRET_FILE)
    new = secrets.token_urlsafe(32)
    try:
        if path.exists() and _is_private(path) and (kept := path.read_text("utf-8").strip()):
            return kept
        # Created for its owner only, before anything is in it.
        descriptor, scratch = tempfile.mkstemp(dir=workspace.folder())
        with os.fdopen(descriptor, "w") as file:
            file.write(new)
        Path(scratch).replace(path)
    except OSError:
        pass
    return new


def _is_private(path: Path) -> bool:
    # Windows has no such bits, and its folder for user data is private.
    return os.name == "nt" or not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


def new_ticket() -> str:
    """A token that works once. It goes on the browser's command line, which other accounts can read."""
    ticket = secrets.token_urlsafe(32)
    _tickets.add(ticket)
    return ticket


def cookie_name(secret: str) -> str:
    """Browsers share cookies among a host's ports, so each workspace has a name of its own."""
    return f"relsim-{hashlib.sha256(secret.encode()).hexdigest()[:8]}"


class RequireLink:
    """ASGI middleware in front of everything: pages, the socket, uploads and downloads."""

    def __init__(self, app: ASGIApp, secret: str) -> None:
        self.app, self.secret = app, secret

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        answer = self.app if scope["type"] == "lifespan" else self._answer(HTTPConnection(scope))
        await answer(scope, receive, send)

    def _answer(self, request: HTTPConnection) -> ASGIApp:
        remembered = self._is_secret(request.cookies.get(cookie_name(self.secret), ""))
        admitted = remembered and not _from_another_site(request)
        if request.scope["type"] == "websocket":
            return self.app if admitted else WebSocketClose()
        token = request.query_params.get("token")
        if token is not None and (self._redeem(token) or remembered):
            return self._remember(request)
        if admitted:
            return self.app
        # Answered here, so that a container's health check needs no secret and reaches nothing.
        is_health_check = request.scope["path"].endswith("/_stcore/health")
        return PlainTextResponse("ok") if is_health_check else PlainTextResponse(_REFUSAL, 403)

    def _is_secret(self, given: str) -> bool:
        return secrets.compare_digest(given.encode(), self.secret.encode())

    def _redeem(self, token: str) -> bool:
        if token in _tickets:
            _tickets.remove(token)
            return True
        return self._is_secret(token)

    def _remember(self, request: HTTPConnection) -> Response:
        """Set the cookie, and take the token out of the address bar."""
        query = request.url.remove_query_params("token").query
        # Relative, so that it holds behind a proxy that changes the scheme or the path.
        page = "./" + quote(request.scope["path"].rpartition("/")[2])
        response = RedirectResponse(f"{page}?{query}" if query else page, 303, {"Cache-Control": "no-store"})
        https = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        response.set_cookie(cookie_name(self.secret), self.secret, _COOKIE_SECONDS, secure=https, httponly=True)
        return response


def _from_another_site(request: HTTPConnection) -> bool:
    """A page served from another port of this host could otherwise act with the cookie."""
    origin = request.headers.get("origin")
    return origin is not None and urlsplit(origin).netloc != request.headers.get("host")
