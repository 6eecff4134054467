"""Times the Python package beside lifelib, and checks that the two agree.

usage: python benches/beside_lifelib.py [--only WORD] [--machine FILE] [FILE...]

It needs `pip install . python-lifelib`. The gliders in each FILE are counted too. The machine, a
large pattern of Life, is edited and stepped. A figure is the least of three runs, each of which
starts without a memo, so that no run finds another's results.
"""

import argparse
import time
from pathlib import Path

import lifejump
import lifelib
import numpy as np

GLIDER = "bo$2bo$3o!"
EATER = "xs7_178c"
GUN = Path(__file__).parents[1] / "patterns/gosper-glider-gun.rle"
LIFELIB_TURNS = [
    "identity",
    "rot90",
    "rot180",
    "rot270",
    "flip_x",
    "flip_y",
    "swap_xy",
    "swap_xy_flip",
]
OFFSETS = [(dx, dy) for dx in range(10, 110) for dy in range(-50, 50)]


def small_calls(tree):
    glider = tree.pattern(GLIDER) if tree else lifejump.Pattern(GLIDER)
    return lambda: sum(glider[4].population for _ in range(10_000))


def collisions(tree):
    if tree:
        glider = tree.pattern(GLIDER)
        other = glider("flip_x").shift(-glider("flip_x").bounding_box[0], 0)
        return lambda: sum((glider + other(*at))[512].population for at in OFFSETS)
    glider = lifejump.Pattern(GLIDER)
    other = glider.turned("flip-x").at(0, 0)
    return lambda: sum((glider | other.shifted(*at))[512].population for at in OFFSETS)


def eaters_from_three_gliders(tree):
    # lifelib has no list of collisions, so it is handed them as text.
    texts = [p.to_text("rle") for p in lifejump.collide(3, count=2000)]

    def leaves_eater(text):
        ash = tree.pattern(text)[8192]
        parts = (part for part in ash.components() if part.population == 7)
        return any(part[1] == part and part.apgcode == EATER for part in parts)

    def through_lifelib():
        return [index for index, text in enumerate(texts) if leaves_eater(text)]

    def through_lifejump():
        found = []
        drawn = lifejump.collide(3, count=len(texts))
        lifejump.search(patterns=drawn, each=found.append, want=[EATER], threads=1)
        return [soup.index for soup in found]

    return through_lifelib if tree else through_lifejump


def array_in_and_out(tree):
    array = np.random.default_rng(0).integers(0, 2, (4096, 4096), np.uint8)

    def through_lifelib():
        pattern = tree.pattern()
        pattern[np.argwhere(array)[:, ::-1]] = np.ones(np.count_nonzero(array))
        x, y = pattern.coords().T
        back = np.zeros_like(array)
        back[y, x] = 1
        return np.array_equal(back, array)

    def through_lifejump():
        return np.array_equal(lifejump.Pattern.from_numpy(array).to_numpy(), array)

    return through_lifelib if tree else through_lifejump


def gliders_in(file, generations=0):
    def prepare(tree):
        pattern = lifejump.load(file)[generations]
        if not tree:
            return lambda: pattern.find(lifejump.Pattern(GLIDER)).count
        theirs, glider = tree.pattern(pattern.to_text("mc")), tree.pattern(GLIDER)
        forms = [glider[phase](turn) for phase in (0, 1) for turn in LIFELIB_TURNS]
        return lambda: sum(theirs.match(form, halo="3o$3o$3o!").population for form in forms)

    return prepare


def gliders_one_by_one(tree):
    places = [(i * 7919 % 100_003, i * i % 100_019) for i in range(16_000)]

    def through_lifelib():
        whole, glider = tree.pattern(), tree.pattern(GLIDER)
        for place in places:
            whole += glider(*place)
        return whole.population

    def through_lifejump():
        whole, glider = lifejump.Pattern(), lifejump.Pattern(GLIDER)
        for place in places:
            whole |= glider.shifted(*place)
        return whole.population

    return through_lifelib if tree else through_lifejump


def loaded(file, tree):
    pattern = lifejump.load(file)
    return tree.pattern(pattern.to_text("mc")) if tree else pattern


def cells_set_in(file):
    def prepare(tree):
        start = loaded(file, tree)
        # The two put a macrocell in different places.
        x, y, width, height = start.bounding_box if tree else start.bounds
        places = [(x + i * 7919 % width, y + i * i % height) for i in range(1000)]

        def through_lifelib():
            for place in places:
                start[place] = 1
            return start.population

        def through_lifejump():
            pattern = start
            for place in places:
                pattern = pattern.with_cell(*place, 1)
            return pattern.population

        return through_lifelib if tree else through_lifejump

    return prepare


def steps_of(file):
    def prepare(tree):
        start = loaded(file, tree)

        def work():
            pattern = start
            for _ in range(100):
                pattern = pattern[1024]
            return pattern.population

        return work

    return prepare


def timed(prepare, new_tree, runs):
    """The least time of the work that `prepare` returns, and its answer."""
    times = []
    for _ in range(runs):
        work = prepare(new_tree())
        lifejump.clear_memo()
        start = time.perf_counter()
        answer = work()
        times.append(time.perf_counter() - start)
    return min(times), answer


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--only", default="", help="run the rows whose names hold this")
    parser.add_argument("--machine", type=Path, help="a large pattern to edit and step")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    rows = {
        "10,000 times `glider[4].population`": small_calls,
        "10,000 two-glider collisions, 512 generations each": collisions,
        "Which of 2,000 three-glider collisions leave an eater": eaters_from_three_gliders,
        "A 4096x4096 array, in and out": array_in_and_out,
        "Count the gliders of the Gosper gun at generation 3e9": gliders_in(GUN, 3 * 10**9),
        "Add 16,000 gliders one by one": gliders_one_by_one,
    }
    if machine := arguments.machine:
        rows[f"Set 1,000 cells one by one in {machine.name}"] = cells_set_in(machine)
        rows[f"100 times `p = p[1024]` on {machine.name}"] = steps_of(machine)
    rows |= {f"Count the gliders in {file.name}": gliders_in(file) for file in arguments.files}
    session = lifelib.load_rules("b3s23")
    print("| Work | lifejump | lifelib | Speed-up |\n|---|---|---|---|")
    for name, prepare in rows.items():
        if arguments.only in name:
            ours, answer = timed(prepare, lambda: None, arguments.runs)
            theirs, other = timed(prepare, lambda: session.lifetree(n_layers=1), arguments.runs)
            assert answer == other, f"{name}: {answer} and {other}"
            print(
                f"| {name} | {ours * 1e3:.1f} ms | {theirs * 1e3:.1f} ms | {theirs / ours:.1f}x |",
                flush=True,
            )


if __name__ == "__main__":
    main()
