"""A random language model that knows the sample's words. It reads no meaning, but tells words and places apart."""

import json
import re
from pathlib import Path

import torch
import transformers

import relsim_core.data

SAMPLE = Path(relsim_core.data.__file__).parent / "samples/sample-documents"


def sample_texts(part):
    return [json.loads(line)["text"] for line in (SAMPLE / f"{part}.jsonl").read_text().splitlines()]


def save_tiny_model(folder, positions=128):
    text = " ".join(sample_texts("train") + sample_texts("test")).lower()
    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "##s", *sorted(set(re.findall(r"\w+|[^\w\s]", text)))]
    shape = {"hidden_size": 48, "num_hidden_layers": 3, "num_attention_heads": 2, "intermediate_size": 16}
    config = transformers.BertConfig(vocab_size=len(words), max_position_embeddings=positions, **shape)
    torch.manual_seed(0)
    network = transformers.BertForMaskedLM(config)
    network.bert.embeddings.position_embeddings.weight.data *= 0.1
    network.save_pretrained(folder)
    transformers.BertTokenizer(vocab={word: i for i, word in enumerate(words)}).save_pretrained(folder)
    return str(folder)
