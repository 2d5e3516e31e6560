import pytest
from hypothesis import given
from hypothesis import strategies as st

from relsim_core.text.sentences import split_sentences


def sentences(text):
    return [text[start:end] for start, end in split_sentences(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["😀 Dr. Lee gave 5 mg. of it, e.g. aspirin (Fig. 2).", "Café life went on."],
        ["Lee et al. found E. coli in the U.S. Army.", "p53 binds it.", "mRNA rose vs. controls."],
        ['He said "One is here.', 'Two is there."', '"Yes!" she said.', "“Go.”", "They left."],
        ['The 5" disk broke.', "It was old.", 'A 3" one did too.'],
        ["The variant p.V600E is in ASP.NET files.", "It is rare."],
        ["bees make honey.", "mills make flour."],
    ],
)
@pytest.mark.parametrize("gap", [" ", "  ", "\n", "\r\n\r\n"])
def test_sentences_are_found_whatever_parts_them(expected, gap):
    assert sentences(gap.join(expected)) == expected


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_title_stands_alone_and_a_wrapped_line_goes_on(line_end):
    wrapped = f"The patient was given a large dose of azithromycin and then{line_end}developed a rash."
    assert sentences(f"A case of rash{line_end}{wrapped}") == ["A case of rash", wrapped]


@given(st.lists(st.sampled_from([*'aB .?!"“”(\n\r\té😀', "Dr. ", ". The", "word " * 12])).map("".join))
def test_every_character_but_white_space_is_in_one_sentence(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
