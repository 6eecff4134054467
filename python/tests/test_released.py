"""What release 0.1.0 pickled still opens. That release's package wrote the file."""

import pickle
from pathlib import Path

import lifejump
import pytest
from lifejump import Pattern

RELEASED = Path(__file__).parents[2] / "tests/cli/released"


@pytest.fixture(params=["opened", "pickled again"])
def old(request):
    values = pickle.loads((RELEASED / "python.pickle").read_bytes())
    return values if request.param == "opened" else pickle.loads(pickle.dumps(values))


def test_patterns(old, gun):
    assert old["gun"] == gun[30] and old["gun"].generation == 10**30
    assert (old["gun"].name, old["gun"].comments) == (gun.name, gun.comments)
    assert old["table"] == Pattern("A2B!", lifejump.Rule("Fade", rules_dir=RELEASED))
    assert old["marks"] == Pattern("A2BC!", "LifeHistory")
    assert old["torus"] == Pattern("3o!", "B3/S23:T8,8")


def test_records(old, gun):
    assert old["gun_identity"] == gun.identify()
    assert old["gun_identity"].emits[0].ship_period is None
    assert old["blinker_identity"] == Pattern("3o!").identify()
    assert old["unknown"] == Pattern("b2o$2o$bo!").identify(max_generations=100)
    assert old["objects"] == Pattern("2o5b3o$2o!").objects()
    assert old["objects"][0].pattern is None
    assert old["samples"] == list(gun.series(30, 30))
    assert old["matches"] == list(gun[30].find(Pattern("xq4_153")))


def test_a_search_result(old):
    first, second = lifejump.search(root="a", soups=3), lifejump.search(root="a", first=10, soups=2)
    assert old["search"] == first + second
    assert old["search"].ranges == [("a", 0, 3), ("a", 10, 2)]


def test_exceptions(old):
    assert (old["parse_error"].line, old["parse_error"].column) == (2, 3)
    assert isinstance(old["file_error"], FileNotFoundError)
    assert "missing.rle" in str(old["file_error"])
