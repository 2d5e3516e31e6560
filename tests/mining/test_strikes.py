import pytest

from relsim_core import MaskedSource, load_dataset
from relsim_core.annotation.strikes import restore, strike, strikes, with_strikes
from relsim_core.mining.evidence import CHANNELS
from relsim_core.mining.sentence import SentenceSource
from relsim_core.mining.source_json import source_from_dict, source_to_dict
from relsim_core.workspace.store import Workspace


@pytest.mark.parametrize("source", [MaskedSource(), SentenceSource()])
def test_a_strike_removes_one_term_of_one_noun_in_every_sentence_until_restored(source, tmp_path):
    workspace, examples = Workspace(tmp_path / "mine"), load_dataset("sample").examples
    mined = source.evidence(examples)
    term = next(iter(mined.vector(CHANNELS[0], next(x for x in examples if x.pair.modifier == "oil"))))
    for struck_term in (term, "absent"):
        strike("hypernyms", "oil", struck_term, workspace)
    struck = with_strikes(source, workspace)
    left, removed = struck.evidence(examples), 0
    for example in examples:
        for channel in CHANNELS:
            expected = mined.vector(channel, example)
            if (channel.kind, channel.key(example)) == ("hypernyms", "oil") and term in expected:
                del expected[term]
                removed += 1
            assert left.vector(channel, example) == expected
    assert removed > 1
    assert source_from_dict(source_to_dict(struck)) == struck == with_strikes(struck, workspace) != source
    assert strikes(Workspace(tmp_path / "another")) == ()
    for one in strikes(workspace):
        restore(*one, workspace)
    assert with_strikes(struck, workspace) is source
