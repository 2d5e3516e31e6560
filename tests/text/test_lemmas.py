import pytest

from relsim_core.text.lemmas import head_noun

SINGULARS = {
    "protein kinases": "kinase",
    "proteases": "protease",
    "smoothies": "smoothie",
    "selfies": "selfie",
    "stenoses": "stenosis",
    "transaminases": "transaminase",
    "neuropathies": "neuropathy",
    "ascites": "ascites",
    "genomics": "genomics",
    "Texas": "texas",
    # In neither dictionary:
    "sulfotransferases": "sulfotransferase",
    "hemodialyses": "hemodialysis",
    "tubulopathies": "tubulopathy",
    "bocaviruses": "bocavirus",
    "taxanes": "taxane",
}


@pytest.mark.parametrize("nominal", SINGULARS)
def test_a_rare_plural_gives_a_real_word(nominal):
    assert head_noun(nominal) == SINGULARS[nominal]
