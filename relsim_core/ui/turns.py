"""Make a tab's actions take turns, so that none is lost.

Streamlit stops the running script at each new action. It loses the earlier action if that was still in its callback,
as when a text box commits and a button is clicked. It loses the later one if the script had not yet declared that
widget, as in the first run after a restart.
"""

import asyncio
from contextlib import suppress

from starlette.types import ASGIApp, Message, Receive, Scope, Send
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ClientState_pb2 import ClientState
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

# After these waits an action goes ahead anyway, so that a long computation can be left.
_CALLBACK_SECONDS, _CATCH_UP_SECONDS = 5, 60


class TakeTurns:
    """ASGI middleware on the socket."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            tab = _Tab(receive, send)
            receive, send = tab.receive, tab.send
        await self.app(scope, receive, send)


class _Tab:
    def __init__(self, receive: Receive, send: Send) -> None:
        self._receive, self._send = receive, send
        self._page: str | None = None
        self._catching_up = False
        """From a reconnection until an action finds the server idle."""
        self._started = False
        self._drawing, self._finished = asyncio.Event(), asyncio.Event()

    async def receive(self) -> Message:
        message = await self._receive()
        request = BackMsg.FromString(message.get("bytes") or b"")
        if request.HasField("rerun_script"):
            await self._wait_for_turn(request.rerun_script)
            self._page, self._started = request.rerun_script.page_script_hash, False
            self._drawing.clear()
            self._finished.clear()
        return message

    async def _wait_for_turn(self, action: ClientState) -> None:
        if self._page is None:
            # A new tab asks for its page by name; only one that was connected before knows the hash.
            self._catching_up = bool(action.page_script_hash)
            return
        if self._finished.is_set() or action.page_script_hash != self._page:
            self._catching_up = False
        with suppress(TimeoutError):
            if self._catching_up:
                await asyncio.wait_for(self._finished.wait(), _CATCH_UP_SECONDS)
            elif not action.fragment_id:  # A fragment's run waits for the script, and stops nothing.
                await asyncio.wait_for(self._drawing.wait(), _CALLBACK_SECONDS)

    async def send(self, message: Message) -> None:
        if message.get("bytes") and (self._catching_up or not self._drawing.is_set()):
            self._follow(ForwardMsg.FromString(message["bytes"]))
        await self._send(message)

    def _follow(self, reply: ForwardMsg) -> None:
        kind = reply.WhichOneof("type")
        if kind == "new_session":  # Sent at the start of every run.
            self._started = True
        elif self._started and kind in ("delta", "ref_hash", "script_finished"):
            self._drawing.set()
            if kind == "script_finished" and reply.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
                self._finished.set()
