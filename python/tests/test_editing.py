"""Building by hand, and watching a running machine."""

import os
import threading
import warnings

import lifejump
import pytest
from lifejump import Pattern, Universe

WIRE = "x = 6, y = 1, rule = WireWorld\nBA4C!"


def test_edits_leave_earlier_patterns_as_they_were(glider):
    versions = [Pattern()]
    for i in range(300):
        whole = versions[-1]
        whole |= glider.shifted(i * 37, i * i % 101)
        versions.append(whole)
    assert [whole.population for whole in versions] == list(range(0, 1505, 5))
    assert whole.with_cell(-3, 10**30, 1) - whole == Pattern("o!").at(-3, 10**30)
    assert whole.with_cell(1, 0, 0).population == whole.population - 1
    with pytest.raises(lifejump.InputError, match="state 2"):
        whole.with_cell(0, 0, 2)


def test_the_kept_memo_changes_no_answer():
    soup = Pattern.soup(200, 200)
    other = soup.replace(rule="B36/S23")
    expected = {start: start.advanced(12, threads=1) for start in (soup, other, soup.shifted(3, 1))}
    right = []

    def walk(start):
        pattern = start
        for _ in range(4):
            pattern = pattern[3]
        right.append(pattern == expected[start] and pattern.generation == 12)

    threads = [threading.Thread(target=walk, args=[start]) for start in expected]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    for start in expected:
        walk(start)
    assert right == [True] * 6

    last = soup[3]
    assert last.shifted(5, 0)[9] == expected[soup].shifted(5, 0)
    last = soup[3]
    assert last.replace(generation=0, name="renamed")[9].name == "renamed"
    lifejump.clear_memo()
    assert last[9] == expected[soup]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_child_goes_on_from_a_kept_memo():
    later = Pattern.soup(200, 200)[4]
    expected = later.advanced(4, threads=1)
    if not (child := os.fork()):
        os._exit(0 if later[4] == expected else 1)
    assert os.waitpid(child, 0)[1] == 0


def test_a_running_universe_is_edited_and_watched(glider):
    universe = Universe(glider)
    assert universe.advance_until_change((20, 20, 2, 2), 1000)
    universe.paste(Pattern("2o!"))
    universe[2, 0] = 1
    universe.clear((15, 15, 9, 9))
    assert (universe.generation, universe.pattern, universe[2, 0]) == (72, Pattern("3o!"), 1)
    assert not universe.advance_until_change((0, 0, 3, 1), 10**20, every=2)
    assert universe.generation == 72 + 10**20


def test_rewinding_and_a_ship_of_a_stream(glider, gun):
    assert glider.rewound(4 * 10**20) == glider.shifted(-(10**20), -(10**20))
    with pytest.raises(lifejump.InputError, match=r"at \(0, 0\)"):
        Pattern("b2o$2o$bo!").rewound(1)
    first = gun.identify().emits[0].first
    assert first.pattern.bounds[:2] == (first.x, first.y)
    assert gun[first.generation] & first.pattern == first.pattern


def test_states_are_counted_and_compared():
    wire = Pattern(WIRE)
    assert wire.state_populations == {1: 1, 2: 1, 3: 4}
    assert [sample.states for sample in wire.series(5, every=5, states=True)] == [
        {1: 1, 2: 1, 3: 4},
        {2: 1, 3: 5},
    ]
    assert (wire ^ wire[1]).cells() == {(0, 0): 2, (1, 0): 1, (2, 0): 3}
    assert wire.diff(wire[1] - Pattern("o!").at(5, 0)) == (Pattern("3o2bo!"), 1, 0, 3)


def test_codes_and_digests(glider):
    assert glider.apgcode == "xq4_153"
    assert len({glider.turned(way).canonical_digest for way in lifejump.ORIENTATIONS}) == 1
    assert glider.canonical_digest != glider[1].canonical_digest
    with pytest.raises(lifejump.InputError):
        _ = Pattern("2o!").apgcode


def test_habits_from_lifelib_are_told_the_spelling(glider):
    for habit, spelling in [
        ("p + p", r"p \| q"),
        ("p(3, 4)", "shifted"),
        ("p[0, 0] = 1", "with_cell"),
        ("p in p", "find"),
    ]:
        with pytest.raises(TypeError, match=spelling):
            exec(habit, {"p": glider})


def test_text_warns_only_when_it_loses_the_rule(glider):
    with pytest.warns(lifejump.PatternWarning, match="loses the rule"):
        glider.replace(rule="B36/S23").to_text("cells")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        glider[40].to_text("cells")
