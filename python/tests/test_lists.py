"""Lists of patterns, and collisions."""

import gzip
import itertools
import pickle
import threading

import lifejump
import pytest
from lifejump import Pattern

TEXT = "searching\r\nxq4_153\r\nx = 3, y = 2, rule = B36/S23\r\n3o$bo!\r\n3o?!\r\nxs4_33\r\n"


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "list.txt.gz"
    path.write_bytes(gzip.compress(TEXT.encode()))
    return path


def test_a_bad_pattern_is_named_and_reading_goes_on(file):
    patterns = lifejump.load_all(file)
    assert [str(p.rule) for p in itertools.islice(patterns, 2)] == ["B3/S23", "B36/S23"]
    with pytest.raises(lifejump.ParseError, match=r"list\.txt\.gz") as caught:
        next(patterns)
    assert caught.value.line == 5
    assert list(patterns) == [Pattern("xs4_33")] and list(patterns) == []
    with pytest.raises(FileNotFoundError):
        lifejump.load_all(file.with_name("gone"))


def test_a_search_of_a_file_keeps_what_came_before_a_bad_pattern(file):
    with pytest.raises(lifejump.ParseError, match=r"list\.txt\.gz: line 5") as caught:
        lifejump.search(patterns=lifejump.load_all(file))
    partial = caught.value.partial
    assert (partial.soups, partial.rule) == (2, "several rules")
    rest = lifejump.load_all(file)
    assert lifejump.search(patterns=rest, soups=2) == partial == pickle.loads(pickle.dumps(partial))
    with pytest.raises(lifejump.ParseError):
        next(rest)


def test_any_iterable_is_searched_on_the_calling_thread():
    def soups():
        for number in range(10):
            assert threading.current_thread() is threading.main_thread()
            soup = Pattern.from_seed(f"a{number}")
            yield soup if number % 2 else soup.to_text()
        raise KeyError("no more")

    with pytest.raises(KeyError) as caught:
        lifejump.search(patterns=soups(), threads=3)
    assert caught.value.partial.census == lifejump.search(root="a", soups=10).census
    assert lifejump.search(patterns=itertools.repeat("3o!"), soups=5).census == {"xp2_7": 5}
    assert lifejump.search(patterns=["3o!", Pattern("3o!")], rule="B3/S").census == {}
    for wrong in "3o!", [7], None:
        with pytest.raises(TypeError):
            lifejump.search(patterns=wrong)


def test_each_soup_that_is_wanted_is_reported():
    found = []
    result = lifejump.search(patterns=lifejump.collide(), each=found.append, want=["xs7_178c"])
    assert result.soups == 71
    assert [str(soup.index) for soup in found] == result.samples("xs7_178c") != []
    assert all(soup.pattern.identify().census == soup.census for soup in found)
    with pytest.raises(lifejump.InputError, match="each"):
        lifejump.search(soups=1, want=["xs4_33"])


def test_collisions():
    assert len(list(lifejump.collide(1, target=Pattern("xs4_33")))) == 6
    drawn = list(lifejump.collide(3, count=20, seed=1, rule="B36/S23"))
    assert len({p.canonical_digest for p in drawn}) == 20
    assert {(p.population, str(p.rule)) for p in drawn} == {(15, "B36/S23")}
    with pytest.raises(lifejump.InputError, match="count"):
        lifejump.collide(3)
