"""Patterns as Python values."""

import copy
import pickle
import xml.etree.ElementTree

import lifejump
import pytest
from lifejump import Pattern, Rule


def test_every_spelling_gives_the_same_cells(glider):
    assert Pattern(" o\n  o\nooo") == glider
    assert Pattern("xq4_153").turned("flip-y").at(0, 0) == glider
    assert Pattern.from_cells([(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)]) == glider
    assert Pattern.from_cells(glider.cells()) == glider
    assert not Pattern() and Pattern().bounds is None


def test_integers_have_any_size(glider):
    later = glider[4 * 10**100]
    assert later.bounds == (10**100, 10**100, 3, 3)
    assert later.generation == 4 * 10**100
    assert later.shifted(-(10**100), -(10**100)) == glider
    assert glider.shifted(-(2**63) - 1, 2**63).bounds[:2] == (-(2**63) - 1, 2**63)


def test_operators_act_as_on_sets():
    a, b = Pattern.soup(30, 30, seed=1), Pattern.soup(300, 300, seed=2).shifted(-7, 11)
    assert set(a | b) == set(a) | set(b)
    assert set(a & b) == set(a) & set(b)
    assert set(a - b) == set(a) - set(b)
    assert set(a ^ b) == set(a) ^ set(b)
    with pytest.raises(TypeError):
        a | 1


def test_slices_are_windows_in_the_planes_own_coordinates():
    soup = Pattern.soup(20, 20).shifted(-10, -10)
    assert set(soup[-3:4, :0]) == {(x, y) for x, y in soup if -3 <= x < 4 and y < 0}
    assert set(soup[2, 5:]) == {(x, y) for x, y in soup if x == 2 and y >= 5}
    assert soup[:, :] == soup and not soup[5:2, :]
    assert all(soup[x, 0] == ((x, 0) in soup) for x in range(-12, 12))
    with pytest.raises(lifejump.InputError):
        soup[::2, :]


def test_patterns_are_immutable_and_hashable(glider):
    assert len({glider, glider[4].shifted(-1, -1), glider[1], glider.replace(rule="B36/S23")}) == 3
    with pytest.raises(AttributeError):
        glider.generation = 1


def test_a_pickle_loses_nothing(gun, table_rule):
    patterns = [
        gun[10**30].replace(name="a\nb", comments=["", " é "]),
        Pattern(),
        Pattern("A2BC!", "345/2/4"),
        Pattern("3o!", "B0/S2")[1],
        Pattern("3o!").shifted(100, 0).replace(rule="B3/S23:T8,8"),
        Pattern("A2BC!", "LifeHistory"),
        Pattern("A2.B!", table_rule),
    ]
    for pattern in patterns:
        for clone in pickle.loads(pickle.dumps(pattern)), copy.deepcopy(pattern):
            assert clone == pattern and hash(clone) == hash(pattern)
            for field in "generation", "name", "comments":
                assert getattr(clone, field) == getattr(pattern, field)


def test_a_rule_equals_its_text():
    assert Rule("HighLife") == "B36/S23" == str(Pattern("o!", "b36s23").rule)
    assert {Rule("Life"): 1}["B3/S23"] == 1


def test_a_universe_goes_on_where_it_was(gun, glider):
    universe = lifejump.Universe(gun, threads=1, memory=64 << 20)
    universe.advance(20)
    universe.advance(10)
    assert (universe.generation, universe.population, universe.pattern) == (30, 41, gun[30])
    universe.load(glider)
    universe.advance(4)
    assert universe.bounds == (1, 1, 3, 3)


def test_find_counts_lists_and_replaces(gun, glider):
    assert list(gun.find(Pattern("xs4_33"))) == [(34, 2, "identity", 0), (0, 4, "identity", 0)]
    gliders = gun[3 * 10**20].find(glider)
    assert gliders.count == 10**19
    assert gliders.replaced(Pattern()) == gun
    with pytest.raises(lifejump.LimitError, match=str(10**19)):
        list(gliders)
    assert not glider.find(glider, orientation="rot90", phase=0)
    assert Pattern("4o!").find(Pattern("3o!"), isolated=False).count == 2


def test_identify_and_objects_fill_their_records(gun, glider):
    ship = glider.identify()
    assert (ship.kind, ship.period, ship.dx, ship.dy) == ("spaceship", 4, 1, 1)
    assert (ship.speed, ship.apgcode, ship.mod) == ("c/4 diagonal", "xq4_153", 2)
    assert Pattern("3o!").identify().statistics == lifejump.Statistics(
        3, 3, 4, 1, 4, pytest.approx(0.8)
    )
    assert gun.identify().emits == [
        lifejump.Emission("xq4_153", "glider", 30, 1, 1, "c/4 diagonal")
    ]
    settled = Pattern("b2o$2o$bo!").identify()
    assert (settled.lifespan, settled.final_population, settled.census["xs4_33"]) == (1103, 116, 8)
    outlook = Pattern("b2o$2o$bo!").identify(max_generations=100).outlook
    assert (outlook.reason, outlook.generations) == ("generations", 100)
    assert glider.objects() == [lifejump.Object("xq4_153", "glider", (0, 0, 3, 3), 5, 4, 1, 1)]
    assert glider.objects()[0].pattern == glider
    assert pickle.loads(pickle.dumps(ship)) == ship


def test_a_series_is_lazy(gun):
    assert [sample.population for sample in gun.series(90, 30)] == [36, 41, 46, 51]
    assert [sample.generation for sample in gun.series(5, None)] == [0, 1, 2, 4, 5]
    assert next(gun.series(10**100, window=(0, 4, 2, 2))) == (0, 4, (0, 4, 2, 2))


def test_files_round_trip_and_warn_of_losses(gun, tmp_path):
    far = gun[10**30]
    far.save(tmp_path / "far.mc.gz")
    assert lifejump.load(str(tmp_path / "far.mc.gz")) == far
    with pytest.warns(lifejump.PatternWarning, match="generation"):
        gun[1].save(tmp_path / "gun.cells")


def test_pictures(glider):
    assert glider._repr_png_().startswith(b"\x89PNG") and Pattern()._repr_png_()
    assert glider.to_png(size=(40, 30))[16:24] == bytes([0, 0, 0, 40, 0, 0, 0, 30])
    svg = xml.etree.ElementTree.fromstring(glider.to_svg(window=(0, 0, 5, 4), scale=10))
    assert (svg.get("width"), svg.get("height")) == ("50", "40")
    assert glider.to_gif(theme="light").startswith(b"GIF89a")


@pytest.mark.filterwarnings("error")
def test_metafy_covers_the_box_a_margin_or_a_window():
    tiles = Pattern("o!"), Pattern("2o$2o!"), 4
    boxed = Pattern("x = 5, y = 5\n2$b3o!")
    assert boxed.metafy(*tiles).population == 22 + 3 * 4
    assert pickle.loads(pickle.dumps(boxed)).metafy(*tiles) == boxed.metafy(*tiles)
    assert boxed.metafy(*tiles, margin=1).population == 46 + 3 * 4
    assert boxed.metafy(*tiles, window=(1, 1, 3, 3)).population == 6 + 3 * 4
    with pytest.warns(lifejump.PatternWarning, match="leave the 3 x 1 tiles after 1 generation;"):
        Pattern("3o!").metafy(*tiles)
    with pytest.raises(lifejump.InputError, match="not both"):
        boxed.metafy(*tiles, margin=1, window=(0, 0, 1, 1))
