"""Running an encoder in two parts, for each family of encoders."""

import numpy as np
import pytest
import torch
import transformers

from relsim_core import Example
from relsim_core.encoder.language_model import LanguageModel, load_language_model
from relsim_core.encoder.layers import Layers
from relsim_core.encoder.words import split_words
from relsim_core.models.finetuned.network import Network
from relsim_core.models.finetuned.passages import prompted_passages, sentence_passages

SHAPE = {"hidden_size": 16, "num_hidden_layers": 4, "num_attention_heads": 2, "intermediate_size": 8}
INPUTS = [[2, 7, 8, 9, 10, 3], [2, 11, 3]]


def encoder(family, tiny, dtype=torch.float32):
    tokenizer = load_language_model(tiny).tokenizer
    special = {"pad_token_id": 0, "bos_token_id": 2, "eos_token_id": 3, "cls_token_id": 2, "sep_token_id": 3}
    config = transformers.AutoConfig.for_model(family, vocab_size=len(tokenizer), **SHAPE, **special)
    torch.manual_seed(0)
    network = transformers.AutoModelForMaskedLM.from_config(config).to(dtype).eval().requires_grad_(False)
    return LanguageModel(family, tokenizer, network, has_head=True)


def plain_states(lm, layer):
    """Each input alone, by transformers itself."""
    outputs = [lm.network.base_model(torch.tensor([ids]), output_hidden_states=True) for ids in INPUTS]
    return torch.cat([output.hidden_states[layer][0] for output in outputs])


@pytest.mark.filterwarnings("ignore:`torch.jit.script`")
@pytest.mark.parametrize("family", ["bert", "roberta", "distilbert", "electra", "deberta-v2", "mpnet", "modernbert"])
def test_two_runs_of_layers_give_the_states_of_the_whole(family, tiny):
    lm = encoder(family, tiny)
    expected = plain_states(lm, 3)
    lower = Layers(lm, 0, 1)(INPUTS)
    torch.testing.assert_close(lower, plain_states(lm, 1), atol=1e-5, rtol=0)
    torch.testing.assert_close(Layers(lm, 1, 3)(INPUTS, lower), expected, atol=1e-5, rtol=0)
    assert not torch.allclose(Layers(lm, 1, 3)(INPUTS, -lower), expected, atol=1e-3)
    torch.testing.assert_close(plain_states(lm, 3), expected)


@pytest.mark.parametrize(("family", "dtype"), [("bert", torch.bfloat16), ("albert", torch.float32)])
def test_gradients_reach_the_adapters_and_nothing_of_the_encoder(family, dtype, tiny):
    lm = encoder(family, tiny, dtype)
    passages = prompted_passages([Example.from_pair("aspirin", "gout")], lm)
    network = Network(lm, tuned_layers=None)
    network.initialise(passages, 2, 0, None, np.random.default_rng(0))
    states = network.states(passages)
    torch.testing.assert_close(states.upper, network.untuned_states(passages).upper, atol=0.02, rtol=0)
    states.upper[3].square().sum().backward()
    assert any(weight.grad is not None and weight.grad.abs().sum() > 0 for weight in network.adapters.values())
    assert all(weight.grad is None and not weight.requires_grad for weight in lm.network.parameters())
    assert not any("lora" in name for name, _ in lm.network.named_modules())


def test_each_view_holds_its_own_tokens_even_past_the_encoders_limit(tiny):
    lm = load_language_model(tiny)
    text = "the patient " * 100 + "with gout was treated with aspirin ."
    spans = [(text.index(word), text.index(word) + len(word)) for word in ("aspirin", "gout")]
    (passage,) = sentence_passages([Example("", text, *spans)], lm)
    tokens = lm.tokenizer.convert_ids_to_tokens([token for window in passage.windows for token in window])
    assert len(passage.windows) == 2 and len(passage.words) == len(split_words(text).spelled)
    views = [" ".join(tokens[start:end]) for start, end in passage.views[0]]
    assert views == ["aspirin", "gout", "was", "with", "was treated with"]
