import itertools

import pytest

from relsim_core.mining.corpus import CorpusSource


@pytest.fixture
def corpus(tmp_path):
    """A source over one new file for each text."""
    numbers = itertools.count()

    def make(*texts, **options):
        paths = [tmp_path / f"text-{next(numbers)}.txt" for _ in texts]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, encoding="utf-8")
        return CorpusSource(tuple(map(str, paths)), **options)

    return make
