"""Parses, each computed once."""

import hashlib
import json
import lzma
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

from relsim_core.caching import cache_database
from relsim_core.data.dataset import Example
from relsim_core.grammar.grammar import Grammar
from relsim_core.grammar.parser import Parser
from relsim_core.grammar.tree import Phrase, Tree
from relsim_core.paths import SHIPPED_CACHE, cache_dir
from relsim_core.progress import Progress, silent
from relsim_core.storage import write_whole
from relsim_core.text.tokens import Token, tokenize

SHIPPED_GRAMMAR = SHIPPED_CACHE / "grammar.npz"
SHIPPED_PARSES = SHIPPED_CACHE / "grammar-parses.json.xz"
PARSER_VERSION = 1
"""Part of every key. Raise it when the same grammar would give other trees, or they are stored otherwise."""
_BATCH = 200
_MOST_KEPT = 500_000
_SCHEMA = "CREATE TABLE IF NOT EXISTS parses (key TEXT PRIMARY KEY, tree TEXT)"


def example_tokens(example: Example) -> list[Token]:
    return tokenize(example.text, (*example.modifier_span, *example.head_span))


def grammar_digest(grammar: Path = SHIPPED_GRAMMAR) -> str:
    """Changes whenever the parses might."""
    status = grammar.stat()
    return _digest(grammar, status.st_mtime_ns, status.st_size)


def load_parser(grammar: Path = SHIPPED_GRAMMAR) -> Parser:
    return _parser(grammar, grammar_digest(grammar))


def parse_sentences(
    sentences: Sequence[Sequence[str]],
    progress: Progress = silent,
    grammar: Path = SHIPPED_GRAMMAR,
    jobs: int | None = None,
) -> list[Tree]:
    """Each sentence is a sequence of words."""
    keys = _keys(sentences, grammar)
    shipped = _shipped()
    found = {key: shipped[key] for key in keys if key in shipped}
    if wanted := {key: words for key, words in zip(keys, sentences, strict=True) if key not in found}:
        with cache_database(cache_dir("grammar") / "parses.sqlite", _SCHEMA) as database:
            query = "SELECT key, tree FROM parses WHERE key IN (SELECT value FROM json_each(?))"
            found.update(database.execute(query, [json.dumps(list(wanted))]))
            if missing := [key for key in wanted if key not in found]:
                progress("Parsing", 0, len(missing))
                trees = load_parser(grammar).parse_all([wanted[key] for key in missing], jobs)
                rows, done = zip(missing, map(_encode, trees), strict=True), 0
                while batch := list(islice(rows, _BATCH)):
                    with database:
                        database.executemany("INSERT OR IGNORE INTO parses VALUES (?, ?)", batch)
                        oldest = "(SELECT max(rowid) FROM parses) - ?"
                        database.execute(f"DELETE FROM parses WHERE rowid <= {oldest}", [_MOST_KEPT])
                    found.update(batch)
                    done += len(batch)
                    progress("Parsing", done, len(missing))
    return [_decode(found[key], words) for key, words in zip(keys, sentences, strict=True)]


def export_parses(examples: Iterable[Example], path: Path, progress: Progress = silent) -> int:
    """Write the examples' parses, without their words, in the form that ships. Returns how many."""
    sentences = [[token.word for token in example_tokens(e)] for e in examples if e.has_sentence]
    trees = parse_sentences(sentences, progress)
    parses = dict(zip(_keys(sentences, SHIPPED_GRAMMAR), map(_encode, trees), strict=True))
    write_whole(path, lzma.compress(json.dumps(parses).encode()))
    return len(parses)


@lru_cache(maxsize=8)
def _digest(grammar: Path, *stamp: int) -> str:
    return f"{hashlib.blake2b(grammar.read_bytes(), digest_size=8).hexdigest()}-{PARSER_VERSION}"


@lru_cache(maxsize=2)
def _parser(grammar: Path, digest: str) -> Parser:
    return Parser(Grammar.load(grammar))


@cache
def _shipped() -> dict[str, str]:
    return json.loads(lzma.decompress(SHIPPED_PARSES.read_bytes()))


def _keys(sentences: Sequence[Sequence[str]], grammar: Path) -> list[str]:
    digest = grammar_digest(grammar)
    return [hashlib.blake2b(" ".join([digest, *words]).encode(), digest_size=8).hexdigest() for words in sentences]


def _encode(tree: Tree) -> str:
    return json.dumps([tree.tags, tree.clusters, tree.phrases], separators=(",", ":"))


def _decode(stored: str, words: Sequence[str]) -> Tree:
    tags, clusters, phrases = json.loads(stored)
    return Tree(tuple(words), tuple(tags), tuple(map(Phrase._make, phrases)), tuple(clusters))
