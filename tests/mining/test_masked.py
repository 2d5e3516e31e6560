import subprocess
import sys
import time

import pytest
import transformers

from relsim_core import MaskedSource, RelSimError, SentenceSource, inspect, load_dataset
from relsim_core.data.dataset import Pair
from relsim_core.encoder.language_model import load_language_model
from relsim_core.mining import masked, patterns, vector_cache
from relsim_core.mining.evidence import Vectors
from relsim_core.mining.fills import GAP, gap_states, word_classes
from relsim_core.mining.vector_cache import VectorCache
from relsim_core.text.lemmas import head_noun
from relsim_core.text.word_classes import FUNCTION_WORDS
from tests.encoder.test_language_model import saved

# Mines made-up pairs with a stand-in for the model, and logs each one that it mines.
MINER = """
import sys, time
from relsim_core.data.dataset import Pair
from relsim_core.mining import masked, patterns, vector_cache

def mine_pairs(model, pairs):
    time.sleep(0.05)
    print(*(pair.modifier for pair in pairs), flush=True)
    return [{"V:" + pair.modifier: 1.5} for pair in pairs]

masked.tokens_of = lambda model, text: [0]
vector_cache._CHUNK, masked.load_language_model, patterns.mine_pairs = 2, str, mine_pairs
patterns.mine_nouns = lambda model, nouns: ([{"a": 1}] * len(nouns),) * 2
evidence = masked.MaskedSource().evidence([Pair(f"x{i}", "y") for i in range(80)])
assert all(evidence.paraphrases[f"x{i}\\ty"] == {f"V:x{i}": 1.5} for i in range(80))
"""


def start_miner():
    return subprocess.Popen([sys.executable, "-c", MINER], stdout=subprocess.PIPE, text=True)


@pytest.mark.parametrize(
    ("nominal", "noun"),
    [
        ("Bark chips", "chip"),
        ("bottles of wine", "bottle"),
        ("leaves", "leaf"),
        ("women's", "woman"),
        ("e-mails", "e-mail"),
    ],
)
def test_head_nouns(nominal, noun):
    assert head_noun(nominal) == noun


def test_coffee_guy_reads_like_the_papers_tables():
    report = inspect("coffee", "guys")
    assert {"beverage", "drink", "product"} <= set(list(report["modifier"]["hypernyms"])[:6])
    assert next(iter(report["modifier"]["cohyponyms"])) == "tea"
    assert next(iter(report["head"]["hypernyms"])) == "people"
    assert next(iter(report["paraphrases"])) == "V:make"
    assert {"V:sell", "V:serve", "RV:be made by", "P:with", "RP:for", "RC:and"} <= set(report["paraphrases"])


def test_the_shipped_cache_covers_the_samples_and_benchmarks(shared_data, monkeypatch):
    monkeypatch.setattr(masked, "load_language_model", None)
    names = ["sample", "sample-multiway", shared_data / "semeval2007", shared_data / "semeval2010"]
    evidence = MaskedSource().evidence([x.pair for name in names for x in load_dataset(name).examples])
    nouns = {*evidence.hypernyms.terms, *evidence.cohyponyms.terms}
    assert not nouns & FUNCTION_WORDS
    assert all(len(noun) > 2 and noun.isalpha() and noun.islower() for noun in nouns)
    assert sum(path.stat().st_size for path in vector_cache.SHIPPED_CACHE.rglob("*")) < 35e6


def test_the_shipped_cache_is_what_the_patterns_give_today():
    model, shipped = load_language_model(), inspect("coffee", "guy")
    fresh = patterns.mine_nouns(model, ["coffee"])[0][0] | patterns.mine_pairs(model, [Pair("coffee", "guy")])[0]
    for vector in (shipped["modifier"]["hypernyms"], shipped["paraphrases"]):
        top = dict(list(vector.items())[:3])
        # bfloat16 and float32 differ by a few percent.
        assert {term: fresh[term] for term in top} == pytest.approx(top, rel=0.2)


@pytest.mark.parametrize("name", ["FacebookAI/roberta-base", "distilbert/distilbert-base-uncased"])
def test_fills_agree_with_the_whole_model(name):
    model = load_language_model(name)
    prompts = [f"Many {GAP} such as tea and {GAP} are known.", f"The {GAP} barks.", f"The {GAP} flies."]
    links = word_classes(model)["link"]
    tokens = [model.tokenizer(f" {word}", add_special_tokens=False)["input_ids"][0] for word in links.terms]
    for prompt, states in zip(prompts, gap_states(model, prompts), strict=True):
        ids = model.tokenizer(prompt.replace(GAP, model.tokenizer.mask_token), return_tensors="pt")["input_ids"]
        logits = model.network(ids.to(model.network.device)).logits[0, ids[0] == model.tokenizer.mask_token_id]
        assert links.distribution(states, 1) == pytest.approx(
            logits[:, tokens].float().softmax(1).cpu().numpy(), abs=0.04
        )


def test_a_new_noun_is_mined_once(monkeypatch):
    first = inspect("otter", "{weird} \0")
    assert {"animal", "mammal"} <= set(first["modifier"]["hypernyms"])
    vector_cache._open.cache_clear()
    monkeypatch.setattr(masked, "load_language_model", None)
    assert inspect("otters", "weird") == first


def test_mining_resumes_after_a_kill(home):
    killed = start_miner()
    while len(list(home.glob("cache/vectors/*/paraphrases/*.parquet"))) < 3 and killed.poll() is None:
        time.sleep(0.01)
    killed.kill()
    before, resumed = killed.communicate()[0].split(), start_miner()
    after = resumed.communicate()[0].split()
    assert resumed.returncode == 0
    assert 6 <= len(before) < 80
    assert len(set(before) & set(after)) <= 2


def test_two_processes_mine_into_one_cache():
    miners = [start_miner(), start_miner()]
    assert [miner.wait() for miner in miners] == [0, 0]
    assert start_miner().communicate()[0] == ""


def test_merging_parts_loses_nothing_even_under_another_reader(tmp_path, monkeypatch):
    monkeypatch.setattr(vector_cache, "_MAX_PARTS", 4)
    rows = {f"k{i}": {f"t{j}": i + j + 0.5 for j in range(i % 4)} for i in range(30)}
    caches = [VectorCache(tmp_path / "none", tmp_path / "parts") for _ in range(3)]
    for i, (key, row) in enumerate(rows.items()):
        caches[i % 2].add(Vectors.from_dicts({key: row}))
    assert len(list((tmp_path / "parts").glob("*.parquet"))) <= 4
    for cache in caches:
        assert cache.missing(list(rows)) == []
        assert {key: cache.get(list(rows))[key] for key in rows} == rows


def test_a_folder_that_is_no_model_gets_a_message(tmp_path):
    with pytest.raises(RelSimError, match="masked language model"):
        inspect("coffee", "guy", MaskedSource(str(tmp_path)))


def test_a_model_with_no_head_mines_and_caches_nothing(tmp_path, home):
    headless = saved(tmp_path / "headless", transformers.BertModel)
    with pytest.raises(RelSimError, match="no masked-LM head"):
        inspect("coffee", "guy", SentenceSource(headless), sentence="The guy makes coffee.")
    assert list(home.rglob("*.parquet")) == []
