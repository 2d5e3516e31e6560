import json

import pytest

from relsim_core.data.records import BadRecords
from tests.data.uploads import read_uploads


@pytest.fixture
def read():
    """Load text, bytes or a JSON value as one file, by default with a name that gives nothing away."""

    def load(content, name="file", **options):
        if not isinstance(content, str | bytes):
            content = json.dumps(content, indent=1)
        return read_uploads([(name, content.encode() if isinstance(content, str) else content)], **options)

    return load


@pytest.fixture
def triples(read):
    def load(content, **options):
        return [(e.modifier, e.head, e.label) for e in read(content, **options).examples]

    return load


@pytest.fixture
def problems(read):
    def load(content, **options):
        with pytest.raises(BadRecords) as caught:
            read(content, **options)
        return [(problem.place, problem.cause) for problem in caught.value.problems]

    return load
