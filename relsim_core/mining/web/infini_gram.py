"""A client of infini-gram's search API: one request finds the matches, and one more fetches each snippet."""

import json
import random
import time
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import requests

from relsim_core.caching import cache_database, digest
from relsim_core.errors import RelSimError
from relsim_core.paths import cache_dir

PUBLIC_URL = "https://api.infini-gram.io/"
TERMS_PER_CLAUSE = 4
_CLAUSE_SAMPLE = 500_000
"""The most occurrences of a clause that the API will examine."""
_SNIPPET_TOKENS = 160
_REQUEST_GAP, _TIMEOUT, _LONGEST_WAIT = 0.2, 15, 30
_RETRY_WAITS = (0.5, 2, 5)
_SCHEMA = "CREATE TABLE IF NOT EXISTS replies (request TEXT PRIMARY KEY, reply TEXT)"
_NEEDED = {
    "find": "segment_by_shard",
    "find_cnf": "ptrs_by_shard",
    "get_doc_by_rank": "spans",
    "get_doc_by_ptr": "spans",
}

Request = dict[str, Any]


class _WorthRetrying(Exception):
    def __init__(self, reason: str, wait: float = 0) -> None:
        super().__init__(reason)
        self.wait = wait


class InfiniGram:
    """Sends one request at a time, at most five a second, and none whose reply is cached."""

    def __init__(self, url: str, session: requests.Session) -> None:
        self._url, self._session, self._next_request = url, session, 0.0

    def find_phrase(self, index: str, phrase: str, limit: int) -> list[Request]:
        """Requests for a fair sample of the places where the phrase stands."""
        search = {"index": index, "query": phrase}
        segments = self._ask(search | {"query_type": "find"})
        places = _sample([range(*segment) for segment in segments], limit)
        return [search | {"query_type": "get_doc_by_rank", "s": shard, "rank": rank} for shard, rank in places]

    def find_near(self, index: str, clauses: Sequence[Sequence[str]], tokens: int, limit: int) -> list[Request]:
        """The same, for places where a term of each clause stands within so many tokens of the others."""
        query = " AND ".join(" OR ".join(clause[:TERMS_PER_CLAUSE]) for clause in clauses)
        search = {"index": index, "query": query}
        bounds = {"max_clause_freq": _CLAUSE_SAMPLE, "max_diff_tokens": tokens}
        places = _sample(self._ask(search | bounds | {"query_type": "find_cnf"}), limit)
        return [search | {"query_type": "get_doc_by_ptr", "s": shard, "ptr": pointer} for shard, pointer in places]

    def snippet(self, request: Request) -> str:
        text = ""
        for span, _ in self._ask(request | {"max_disp_len": _SNIPPET_TOKENS}):
            # Each span is decoded apart, and Llama's tokenizer then drops the space before it.
            if text and span[:1].isalnum() and not text[-1].isspace() and text[-1] not in "([“-/":
                text += " "
            text += span
        return text

    def _ask(self, request: Request) -> Any:
        """The one field of the reply that this kind of request is sent for."""
        name = digest(self._url, sorted(request.items()))
        with cache_database(cache_dir("web") / "infini-gram.sqlite", _SCHEMA) as cache:
            if cached := cache.execute("SELECT reply FROM replies WHERE request = ?", (name,)).fetchone():
                return json.loads(cached[0])
            reply = self._post_until_answered(request)
            with cache:
                cache.execute("INSERT OR IGNORE INTO replies VALUES (?, ?)", (name, json.dumps(reply)))
        return reply

    def _post_until_answered(self, request: Request) -> Any:
        for wait in (*_RETRY_WAITS, 0):
            time.sleep(max(0, self._next_request - time.monotonic()))
            self._next_request = time.monotonic() + _REQUEST_GAP
            try:
                return self._post(request)
            except _WorthRetrying as error:
                failure = error
                if error.wait > _LONGEST_WAIT:
                    break
                self._next_request = time.monotonic() + max(wait, error.wait)
        raise RelSimError(
            f"The search service at {self._url} gave no answer: {failure}. Try again later; what was fetched is kept."
        ) from failure

    def _post(self, request: Request) -> Any:
        try:
            response = self._session.post(self._url, json=request, timeout=_TIMEOUT, allow_redirects=False)
        except requests.Timeout as error:
            raise _WorthRetrying("it timed out") from error
        except requests.ConnectionError as error:
            raise _WorthRetrying("it cannot be reached") from error
        except requests.RequestException as error:
            raise _WorthRetrying(str(error)) from error
        reply, needed = _json_object(response), _NEEDED[request["query_type"]]
        if response.ok and "error" not in reply and isinstance(reply.get(needed), list):
            return reply[needed]
        reason = str(reply.get("error") or f"HTTP status {response.status_code}, with no {needed}")[:300]
        if response.status_code == requests.codes.too_many_requests or response.status_code >= 500:
            asked_wait = response.headers.get("Retry-After", "")
            raise _WorthRetrying(reason, int(asked_wait) if asked_wait.isdecimal() else 0)
        raise RelSimError(f"The search service at {self._url} refused the request: {reason}")


def _json_object(response: requests.Response) -> dict[str, Any]:
    try:
        reply = response.json()
    except requests.JSONDecodeError:
        return {}
    return reply if isinstance(reply, dict) else {}


def _sample(shards: Sequence[Sequence[int]], limit: int) -> list[tuple[int, int]]:
    """Shard numbers and members. Matches are sorted by the text after them, so the first few would be all alike."""
    starts = [0, *accumulate(map(len, shards))]
    chosen = random.Random(0).sample(range(starts[-1]), min(limit, starts[-1]))
    owners = [bisect_right(starts, position) - 1 for position in chosen]
    return [(shard, shards[shard][position - starts[shard]]) for shard, position in zip(owners, chosen, strict=True)]
