import numpy as np
import pytest
import torch
import transformers

from relsim_core.encoder import one_pass
from relsim_core.encoder.language_model import load_language_model
from relsim_core.encoder.one_pass import MEANING, read_sentences
from relsim_core.encoder.words import split_words


def test_tokenised_and_running_text_read_alike_and_keep_their_offsets():
    tokenised, running = "Booth , who -LRB- in 1865 -RRB- did n't act .", "Booth, who (in 1865)\ndid n't act."
    assert "".join(split_words(tokenised).spelled) == " Booth, who (in 1865) didn't act."
    assert split_words(tokenised).spelled == split_words(running).spelled
    words = split_words("an azithromycin-induced rash")
    assert words.characters(words.covering((3, 15))) == (3, 15)


def test_states_and_attention_agree_with_a_plain_pass(tiny):
    sentences = ["Aspirin inhibits thrombins.", "Warfarin is used to treat deep vein thrombosis, not gout."]
    reading, _ = read_sentences(sentences, tiny, keep=False)
    network = transformers.AutoModel.from_pretrained(tiny, attn_implementation="eager")
    inputs = load_language_model(tiny).tokenizer(sentences[0], return_tensors="pt")
    with torch.no_grad():
        plain = network(**inputs, output_hidden_states=True, output_attentions=True)
    rounding = 5e-2 if load_language_model(tiny).network.dtype == torch.bfloat16 else 5e-3
    # [CLS] aspirin inhibits thrombin ##s . [SEP]
    states = (plain.hidden_states[2] + plain.hidden_states[3])[0].numpy() / 2
    assert np.allclose(reading.states[:, MEANING], [*states[1:3], states[3:5].mean(axis=0), states[5]], atol=rounding)
    shares = torch.cat(plain.attentions, dim=1)[0].numpy()
    assert np.allclose(reading.attention()[:, 0, 2], shares[:, 1, 3:5].sum(axis=1), atol=rounding)


def test_a_sentence_longer_than_the_model_takes_is_read_to_its_end(tiny):
    (reading,) = read_sentences(["aspirin and gout " * 100], tiny, keep=False)
    assert len(reading.states) == 300
    assert np.abs(reading.states).sum(axis=(1, 2)).min() > 0


def test_the_cache_spares_the_model_survives_damage_and_is_bounded(tiny, home, monkeypatch):
    sentences = ["Aspirin relieves pain.", "Morphine relieves pain."]
    first = list(read_sentences(sentences, tiny))
    assert one_pass._unread([*sentences, "Gout."], tiny) == ["Gout."]
    with monkeypatch.context() as patch:
        patch.setattr(one_pass, "load_language_model", lambda name: pytest.fail("read again"))
        assert np.array_equal(next(read_sentences(sentences, tiny)).states, first[0].states)
    for file in (home / "cache/words").iterdir():
        file.write_bytes(file.read_bytes()[:200])
    monkeypatch.setattr(one_pass, "CACHE_BYTES", 1)
    assert np.array_equal(next(read_sentences(sentences, tiny)).states, first[0].states)
    assert len(one_pass._unread(sentences, tiny)) == 1
