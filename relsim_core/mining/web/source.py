"""Nakov and Kozareva's searches, sent to infini-gram, and their snippets read by the corpus extractor."""

import os
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import requests

from relsim_core.data.dataset import Pair
from relsim_core.errors import RelSimError
from relsim_core.mining.corpus.extraction import extract
from relsim_core.mining.corpus.queries import (
    WORDS_BETWEEN,
    Citation,
    Query,
    has_wording,
    inflections,
    noun_query,
    pair_queries,
)
from relsim_core.mining.evidence import CHANNELS, KINDS, Channel, Evidence, Subject, Vectors, pairs_of
from relsim_core.mining.web.infini_gram import PUBLIC_URL, InfiniGram, Request
from relsim_core.progress import Progress, silent
from relsim_core.text.sentences import split_sentences

URL_VARIABLE, INDEX_VARIABLE = "RELSIM_WEB_URL", "RELSIM_WEB_INDEX"
# The API pairs up only a sample of each noun's occurrences, so two common nouns meet more often in the small index.
_INDEXES = "v4_c4train_llama,v4_dolma-v1_6-sample_llama"
NOUN_SNIPPETS, PAIR_SNIPPETS = 25, 50
_LONGEST_NOUN = 60

Cited = dict[str, list[Citation]]
"""The sentences behind each term."""


@dataclass(frozen=True)
class WebSource:
    """Only the two nouns are sent, never their sentence."""

    url: str = field(default_factory=lambda: os.environ.get(URL_VARIABLE) or PUBLIC_URL)
    indexes: tuple[str, ...] = field(
        default_factory=lambda: tuple((os.environ.get(INDEX_VARIABLE) or _INDEXES).split(","))
    )
    """Each is searched only if those before it gave too few snippets."""

    @property
    def title(self) -> str:
        return "the web, through infini-gram"

    @property
    def unit(self) -> str:
        return f"distinct sentences in up to {NOUN_SNIPPETS} snippets for each noun and {PAIR_SNIPPETS} for the pair"

    def evidence(self, subjects: Sequence[Subject], progress: Progress = silent) -> Evidence:
        pairs = pairs_of(subjects)
        if len(pairs) != 1:
            raise RelSimError("The web takes a request a snippet, so it serves one pair. For a dataset, use --corpus.")
        rows: dict[str, dict[str, dict[str, int]]] = defaultdict(dict)
        for channel, cited in self.citations(pairs[0], progress).items():
            rows[channel.kind][channel.key(pairs[0])] = {term: len(found) for term, found in cited.items()}
        hypernyms, cohyponyms, paraphrases = (Vectors.from_dicts(rows[kind]) for kind in KINDS)
        return Evidence(hypernyms, cohyponyms, paraphrases)

    def citations(self, pair: Pair, progress: Progress = silent) -> dict[Channel, Cited]:
        """For each channel, its terms, the most frequent first, and their sentences, the shortest first."""
        # For each query: its terms' prefix, and the roles of the nouns that it finds.
        askers: dict[Query, list[tuple[str, tuple[str, ...]]]] = defaultdict(list)
        for role, noun in pair._asdict().items():
            askers[noun_query(noun, more_patterns=False)].append(("", (role,)))
        for prefix, query in pair_queries(pair).items():
            askers[query].append((prefix, ("modifier", "head") if prefix else ("head", "modifier")))
        origins = self._sentences(pair, progress)
        candidates = {text: [query for query in askers if has_wording(text, query)] for text in origins}
        channels = {(channel.role, channel.kind): channel for channel in CHANNELS}
        cited: dict[Channel, Cited] = {channel: defaultdict(list) for channel in CHANNELS}
        for query, text, findings in extract(candidates):
            for prefix, roles in askers[query]:
                for finding in findings:
                    channel = channels["relation" if len(roles) == 2 else roles[0], finding.kind]
                    nouns = tuple(zip(roles, finding.nouns, strict=True))
                    cited[channel][prefix + finding.term].append(Citation(text, origins[text], nouns, finding.words))
        return {channel: _ranked(found) for channel, found in cited.items()}

    def _sentences(self, pair: Pair, progress: Progress) -> dict[str, str]:
        """The snippets' whole sentences, each with the index that it came from."""
        if max(map(len, pair)) > _LONGEST_NOUN:
            raise RelSimError(f"A noun to search the web for may have {_LONGEST_NOUN} characters at most.")
        origins: dict[str, str] = {}
        with requests.Session() as session:
            service = InfiniGram(self.url, session)
            progress("Searching the web", 0, 1)
            wanted = self._find_pair(service, pair)
            for noun in dict.fromkeys(pair):
                wanted += self._find_noun(service, noun)
            for done, request in enumerate(wanted):
                progress("Fetching snippets", done, len(wanted))
                origins |= dict.fromkeys(_whole_sentences(service.snippet(request)), str(request["index"]))
        return origins

    def _find_pair(self, service: InfiniGram, pair: Pair) -> list[Request]:
        found: list[Request] = []
        for index in self.indexes:
            if room := PAIR_SNIPPETS - len(found):
                found += service.find_near(index, [_forms(noun) for noun in pair], WORDS_BETWEEN + 2, room)
        return found

    def _find_noun(self, service: InfiniGram, noun: str) -> list[Request]:
        """The singular and the plural take turns, so that each gets half where both are common."""
        found: list[Request] = []
        for index in self.indexes:
            if room := NOUN_SNIPPETS - len(found):
                by_form = [service.find_phrase(index, f"such as {form} and", room) for form in _forms(noun)]
                found += [places[turn] for turn in range(room) for places in by_form if turn < len(places)][:room]
        return found


def _forms(noun: str) -> list[str]:
    """The longest first, as the service marks matches in this order and would else cut `otters` after `otter`."""
    return sorted(inflections(noun), key=lambda form: (-len(form), form))


def _whole_sentences(snippet: str) -> list[str]:
    """A snippet is cut out of its document, so its first and last sentence may be parts only."""
    sentences = [" ".join(snippet[start:end].split()) for start, end in split_sentences(snippet)]
    if sentences and not sentences[-1].rstrip("\"')”’").endswith((".", "!", "?")):
        sentences.pop()
    if sentences and not sentences[0][0].isupper():
        sentences.pop(0)
    return sentences


def _ranked(cited: Cited) -> Cited:
    terms = sorted(cited, key=lambda term: (-len(cited[term]), term))
    return {term: sorted(cited[term], key=lambda citation: (len(citation.text), citation.text)) for term in terms}
