from dataclasses import dataclass

import pytest
from hypothesis import given
from hypothesis import strategies as st

from relsim_core.data.dataset import Pair
from relsim_core.mining.combined import CombinedSource
from relsim_core.mining.coverage import NotMined, cached_evidence, coverage
from relsim_core.mining.evidence import Evidence, Vectors
from relsim_core.mining.masked import MaskedSource

PAIR = Pair("coffee", "guy")
vectors = st.dictionaries(st.sampled_from("abcdef"), st.integers(1, 1000))


@dataclass
class Given:
    coffee: dict
    guy: dict

    def evidence(self, pairs, progress=None):
        nouns = Vectors.from_dicts({"unasked": {"z": 1}, "guy": self.guy, "coffee": self.coffee})
        return Evidence(
            nouns,
            Vectors.from_dicts({"coffee": {}, "guy": {}}),
            Vectors.from_dicts({"coffee\tguy": self.guy}),
        )


@given(vectors, vectors, vectors, st.floats(1, 1000))
def test_the_posterior_mean(expected, observed, untouched, prior):
    both = CombinedSource(Given(expected, untouched), Given(observed, {}), prior).evidence([PAIR])
    total, sentences = sum(expected.values()) or 1000, sum(observed.values())
    plain = {
        term: total * (prior * expected.get(term, 0) / total + observed.get(term, 0)) / (prior + sentences)
        for term in expected | observed
    }
    assert both.hypernyms["coffee"] == pytest.approx(plain)
    assert both.hypernyms["guy"] == both.paraphrases["coffee\tguy"] == untouched
    assert list(both.hypernyms.terms) == sorted(both.hypernyms.terms)


def test_coverage_counts_distinct_nouns_and_pairs():
    found = coverage(Given({"drink": 2}, {}).evidence([PAIR]), [PAIR, PAIR])
    assert (found.hypernyms, found.cohyponyms, found.paraphrases) == (50, 0, 0)
    assert found.nouns_without == ("guy",)


def test_no_pairs(corpus):
    source = corpus("Nothing.")
    assert coverage(CombinedSource(source, source).evidence([]), []).nouns_without == ()


def test_cached_evidence_mines_nothing():
    assert cached_evidence(MaskedSource(), [PAIR]).hypernyms[PAIR.head]
    with pytest.raises(NotMined):
        cached_evidence(MaskedSource(), [Pair("zorb", "guy")])
