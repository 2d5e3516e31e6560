import json
import time

import pytest
from typer.testing import CliRunner

from relsim_core import CorpusSource, RelSimError, inspect
from relsim_core.cli import app
from relsim_core.data.dataset import Pair
from relsim_core.mining.evidence import CHANNELS
from relsim_core.mining.web import WebSource, infini_gram, source
from tests.mining.search_service import INDEX, serving

PAIR = Pair("coffee", "guy")
SHARDS = [
    ["It was late. The guy makes coffee. We left.", "They sell beverages such as coffee and tea.", "No match here."],
    ["I like the coffee that is made by the guy.", "We met people such as guys and girls.", "The guys make coffee."],
]


@pytest.fixture
def service(tmp_path, monkeypatch):
    monkeypatch.setattr(infini_gram, "_REQUEST_GAP", 0)
    monkeypatch.setattr(infini_gram, "_RETRY_WAITS", (0, 0))
    with serving(SHARDS, tmp_path / "index") as running:
        monkeypatch.setenv(source.URL_VARIABLE, running.url)
        monkeypatch.setenv(source.INDEX_VARIABLE, INDEX)
        yield running


def test_the_web_gives_what_the_same_text_gives_as_a_corpus(service, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(text for shard in SHARDS for text in shard))
    web, corpus = WebSource().evidence([PAIR]), CorpusSource(str(tmp_path / "text.txt")).evidence([PAIR])
    assert [web.vector(channel, PAIR) for channel in CHANNELS] == [corpus.vector(channel, PAIR) for channel in CHANNELS]
    assert web.vector(CHANNELS[-1], PAIR) == {"V:make": 2, "RV:be made by": 1}
    assert web.hypernyms["coffee"] == {"beverage": 1}


def test_inspect_shows_the_sentences_and_sends_only_the_nouns_once(service):
    arguments = ["inspect", "coffee", "guy", "--source", "web", "--sentence", "The secret guy spilt coffee."]
    report = json.loads(CliRunner().invoke(app, [*arguments, "--json"]).stdout)
    assert report["sentences"]["rel"]["V:make"] == ["The guy makes coffee.", "The guys make coffee."]
    sent = len(service.requests)
    assert "secret" not in json.dumps(service.requests)
    assert "They sell beverages such as coffee and tea." in CliRunner().invoke(app, arguments).stdout
    assert len(service.requests) == sent


def test_the_sample_is_bounded_and_spread(tmp_path, monkeypatch):
    monkeypatch.setattr(infini_gram, "_REQUEST_GAP", 0)
    monkeypatch.setattr(source, "NOUN_SNIPPETS", 8)
    shards = [[f"Shop {n} sells drinks such as coffee and {mate}." for n in range(20)] for mate in ("tea", "milk")]
    with serving(shards, tmp_path / "index") as service:
        mates = WebSource(service.url, (INDEX,)).evidence([PAIR])
    assert set(mates.cohyponyms["coffee"]) == {"tea", "milk"}
    assert sum(mates.cohyponyms["coffee"].values()) == 8
    assert sum(request["query_type"] == "get_doc_by_rank" for request in service.requests) == 8


def test_a_sentence_that_the_snippet_cuts_is_dropped():
    assert source._whole_sentences("of the guy makes coffee. It is good. The guy makes coffee") == ["It is good."]


def test_passing_faults_are_retried_after_the_wait_asked_for(service):
    service.faults = [(500, {}, {"error": "Internal server error"}), (429, {"Retry-After": "1"}, "slow down")]
    started = time.monotonic()
    assert inspect("coffee", "guy", WebSource())["paraphrases"]["V:make"] == 2
    assert time.monotonic() - started >= 1
    assert service.requests[0] == service.requests[1] == service.requests[2]


@pytest.mark.parametrize(
    ("fault", "tries", "message"),
    [
        ((503, {}, "<html>"), 3, "gave no answer: HTTP status 503"),
        ((429, {"Retry-After": "3600"}, ""), 1, "gave no answer"),
        ((200, {}, {"error": "Please limit your input"}), 1, "refused the request: Please limit"),
        ((403, {}, {"message": "Forbidden"}), 1, "refused the request: HTTP status 403"),
        ((200, {}, "<html>Sign in</html>"), 1, "refused the request"),
    ],
)
def test_a_lasting_fault_is_named_and_not_cached(service, fault, tries, message):
    service.faults = [None, *[fault] * tries]
    with pytest.raises(RelSimError, match=message):
        WebSource().evidence([PAIR])
    assert len(service.requests) == 1 + tries
    assert WebSource().evidence([PAIR]).hypernyms["coffee"] == {"beverage": 1}
    assert service.requests.count(service.requests[0]) == 1


def test_a_dataset_is_refused_before_anything_is_sent(service):
    with pytest.raises(RelSimError, match="--corpus"):
        WebSource().evidence([PAIR, Pair("honey", "bee")])
    assert "--corpus" in str(CliRunner().invoke(app, ["mine", "sample", "--source", "web"]).exception)
    assert service.requests == []
