import socket
from types import SimpleNamespace

import pytest
import transformers
from huggingface_hub import constants
from safetensors.torch import load_file, save_file

from relsim_core.encoder.language_model import _device, load_language_model
from relsim_core.errors import RelSimError

WORDS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "the", "guy", "makes", "coffee"]


def saved(folder, architecture=transformers.BertForMaskedLM, vocabulary=WORDS):
    shape = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    architecture(transformers.BertConfig(vocab_size=len(WORDS), **shape)).save_pretrained(folder)
    if vocabulary:
        (folder / "vocab.txt").write_text("\n".join(vocabulary))
    return str(folder)


def test_a_model_with_no_head_reads_sentences_but_fills_no_mask(tmp_path):
    assert load_language_model(saved(tmp_path / "whole")).output_layer().out_features == len(WORDS)
    headless = load_language_model(saved(tmp_path / "headless", transformers.BertModel))
    with pytest.raises(RelSimError, match="no masked-LM head"):
        headless.output_layer()


@pytest.mark.parametrize(
    ("vocabulary", "cause"), [(None, "no tokenizer files"), ([*WORDS, "tea"], "10 tokens, but its weights are for 9")]
)
def test_a_missing_or_foreign_tokenizer_is_refused(tmp_path, vocabulary, cause):
    with pytest.raises(RelSimError, match=cause):
        load_language_model(saved(tmp_path, vocabulary=vocabulary))


@pytest.mark.parametrize(
    ("content", "cause"), [("version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"), ("x", "Could not load")]
)
def test_a_file_that_holds_no_weights_is_refused(tmp_path, content, cause):
    name = saved(tmp_path)
    (tmp_path / "model.safetensors").write_text(content)
    with pytest.raises(RelSimError, match=cause):
        load_language_model(name)


def test_missing_layers_are_refused(tmp_path):
    name, path = saved(tmp_path), tmp_path / "model.safetensors"
    kept = {key: weight.clone() for key, weight in load_file(path).items() if "layer.0.output" not in key}
    save_file(kept, path, {"format": "pt"})
    with pytest.raises(RelSimError, match=r"lack bert\.encoder\.layer\.0\.output"):
        load_language_model(name)


def test_an_unreachable_hub_is_named_without_retries(monkeypatch):
    with socket.socket() as never_listening:
        never_listening.bind(("127.0.0.1", 0))
        monkeypatch.setattr(constants, "ENDPOINT", f"http://127.0.0.1:{never_listening.getsockname()[1]}")
        with pytest.raises(RelSimError, match="cannot be reached"):
            load_language_model("nobody/nothing")


def test_emulated_bfloat16_is_not_used():
    old_card = SimpleNamespace(
        is_available=lambda: True, is_bf16_supported=lambda including_emulation=True: including_emulation
    )
    assert _device(SimpleNamespace(cuda=old_card)) == ("cuda", False)
