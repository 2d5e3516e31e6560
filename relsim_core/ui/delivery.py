"""Hand a file that a page has just made to the browser."""

import secrets
import threading
from urllib.parse import quote

import streamlit as st
from cachetools import TTLCache
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

_waiting: TTLCache[str, tuple[bytes | str, str]] = TTLCache(32, ttl=120)
_lock = threading.Lock()
_REQUESTED = "requested-download"


def request(key: str) -> None:
    """Note a click on a download button. Its own value would be lost if another action cut the run short."""
    st.session_state[_REQUESTED] = key


def is_requested(key: str) -> bool:
    return st.session_state.get(_REQUESTED) == key


def forget_request() -> None:
    st.session_state.pop(_REQUESTED, None)


def deliver(content: bytes | str, file_name: str) -> None:
    ticket = secrets.token_hex(16)
    with _lock:
        _waiting[ticket] = content, file_name
    # A script may run again when its element is redrawn, so the window remembers the last ticket.
    st.html(
        f"""<span class="relsim-unseen"></span><script>if (window.relsimDelivered !== "{ticket}") {{
            window.relsimDelivered = "{ticket}";
            Object.assign(document.createElement("a"), {{ href: "relsim-download/{ticket}", download: "" }}).click();
        }}</script>""",
        unsafe_allow_javascript=True,
    )


async def _fetch(http_request: Request) -> Response:
    with _lock:
        found = _waiting.get(http_request.path_params["ticket"])
    if found is None:
        return PlainTextResponse("This download has expired. Press its button again.", 404)
    content, file_name = found
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(file_name)}", "Cache-Control": "no-store"}
    return Response(content, headers=headers, media_type="application/octet-stream")


ROUTE = Route("/{base:path}relsim-download/{ticket}", _fetch)
