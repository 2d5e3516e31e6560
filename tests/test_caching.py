import os

import numpy as np
import pytest

from relsim_core import RelSimError
from relsim_core.caching import array_cache, cache_database, digest, json_cache
from relsim_core.paths import cache_dir


@pytest.mark.parametrize("cache", [json_cache("t", 1000), array_cache("t", 1000)])
@pytest.mark.parametrize("kept", [0, 3, 100])
def test_a_file_is_built_once_and_again_if_cut_short(cache, kept, home):
    first, second = {"a": list(range(50))}, {"a": [7]}
    cache.get("name", lambda: first)
    assert list(cache.get("name", lambda: second)["a"]) == first["a"]
    path = home / "cache/t/name"
    path.write_bytes(path.read_bytes()[:kept])
    assert list(cache.get("name", lambda: second)["a"]) == [7]
    assert list(cache.get("name", lambda: first)["a"]) == [7]


def test_a_folder_keeps_to_its_size(home):
    for name in "abcde":
        json_cache("t", 250).get(name, lambda: "x" * 100)
    assert len(list((home / "cache/t").iterdir())) == 2


def test_a_digest_sees_all_of_an_array_and_where_parts_end():
    large, other = np.zeros(5000), np.zeros(5000)
    other[2500] = 1
    assert len({digest(large), digest(other), digest(large.reshape(50, 100)), digest(1, 23), digest(12, 3)}) == 5


def test_a_damaged_database_names_its_remedy(tmp_path):
    (path := tmp_path / "cache.sqlite").write_text("not a database" * 20)
    with pytest.raises(RelSimError, match="delete that file"), cache_database(path, "CREATE TABLE t (a)"):
        pass


def test_a_read_only_cache_is_read_and_what_is_new_goes_to_a_copy(home, monkeypatch):
    (cache_dir("t") / "kept").write_text("computed earlier")
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    (cache_dir("t") / "new").touch()
    assert (cache_dir("t") / "kept").read_text() == "computed earlier" and (cache_dir("t") / "new").exists()
    assert [path.name for path in (home / "cache/t").iterdir()] == ["kept"]
