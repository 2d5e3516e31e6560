"""infini-gram's documented API on a loopback port, answered by its own engine over a few documents."""

import json
import math
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import accumulate

from infini_gram.engine import InfiniGramEngine

INDEX = "tiny"
SEPARATOR = b"\xff\xff"


class Service:
    def __init__(self, shards, folder):
        self.requests, self.faults, self._ids = [], [], {"</s>": 0}
        folders = [self._write_shard(documents, folder / str(number)) for number, documents in enumerate(shards)]
        self._engine = InfiniGramEngine(folders, eos_token_id=0)

    def _encode(self, text):
        return [self._ids.setdefault(piece, len(self._ids)) for piece in re.findall(r" ?(?:\w+|[^\w ])", " " + text)]

    def _decode(self, ids):
        """Like Llama's tokenizer, it drops a leading space."""
        pieces = list(self._ids)
        return "".join(pieces[i] for i in ids).removeprefix(" ")

    def _write_shard(self, documents, folder):
        parts = [SEPARATOR + b"".join(i.to_bytes(2, "little") for i in self._encode(text)) for text in documents]
        tokens, starts = b"".join(parts), [0, *accumulate(map(len, parts[:-1]))]
        suffixes = sorted(range(0, len(tokens), 2), key=lambda start: tokens[start:])
        width = math.ceil(math.log2(len(tokens)) / 8)
        folder.mkdir(parents=True)
        (folder / "tokenized.0").write_bytes(tokens)
        (folder / "offset.0").write_bytes(b"".join(start.to_bytes(8, "little") for start in starts))
        (folder / "table.0").write_bytes(b"".join(start.to_bytes(width, "little") for start in suffixes))
        return str(folder)

    def answer(self, request):
        """The status, headers and body. `faults` are served first."""
        self.requests.append(dict(request))
        if self.faults and (fault := self.faults.pop(0)):
            return fault
        if request.pop("index") != INDEX:
            return 400, {}, {"error": "Invalid index"}
        kind, query = request.pop("query_type"), request.pop("query")
        clauses = [[self._encode(term) for term in clause.split(" OR ")] for clause in query.split(" AND ")]
        assert len(query) <= 1000 and len(clauses) <= 4 and max(map(len, clauses)) <= 4
        assert request.get("max_clause_freq", 1) <= 500_000 and request.get("max_disp_len", 1) <= 10_000
        if kind == "find":
            return 200, {}, self._engine.find(clauses[0][0], **request)
        if kind == "find_cnf":
            return 200, {}, self._engine.find_cnf(clauses, **request)
        document = getattr(self._engine, kind)(**request)
        needles = [needle for clause in clauses for needle in clause]
        return 200, {}, document | {"spans": self._spans(document["token_ids"], needles)}

    def _spans(self, ids, needles):
        for at in range(len(ids)):
            for needle in needles:
                if ids[at : at + len(needle)] == needle:
                    before = [(self._decode(ids[:at]), None), (self._decode(needle), "0")]
                    return before + self._spans(ids[at + len(needle) :], needles)
        return [(self._decode(ids), None)]


@contextmanager
def serving(shards, folder):
    service = Service(shards, folder)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            status, headers, body = service.answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        service.url = f"http://127.0.0.1:{server.server_port}/"
        try:
            yield service
        finally:
            server.shutdown()
