"""Patterns to and from NumPy."""

import lifejump
import numpy as np
import pytest
from lifejump import Pattern

CELLS = np.random.default_rng(1).integers(0, 2, (37, 70))


def test_a_step_agrees_with_numpy():
    padded = np.pad(CELLS, 2)
    block = sum(np.roll(padded, (dy, dx), (0, 1)) for dx in (-1, 0, 1) for dy in (-1, 0, 1))
    expected = (block == 3) | (block == 4) & (padded == 1)
    assert np.array_equal(Pattern.from_numpy(CELLS)[1].to_numpy((-2, -2, 74, 41)), expected)


@pytest.mark.parametrize(
    "array",
    [
        CELLS.astype(bool),
        CELLS.astype(float),
        CELLS.astype(">i4"),
        np.asfortranarray(CELLS, np.uint8),
        CELLS.astype(np.uint8)[::-1, ::2],
        CELLS.tolist(),
    ],
)
def test_any_layout_is_read_by_row_and_column(array):
    assert set(Pattern.from_numpy(array)) == {(x, y) for y, x in np.argwhere(array)}


def test_states_and_empty_arrays_round_trip():
    states = np.arange(256).reshape(8, 32)
    assert np.array_equal(Pattern.from_numpy(states, "/2/256").to_numpy(), states)
    assert Pattern.from_numpy(np.zeros((5, 0))).to_numpy().shape == (0, 0)


@pytest.mark.parametrize("array", [[1], [[2]], [[-1]], [[257]], [[0.5]], [[np.nan]], [["o"]], None])
def test_what_is_no_state_is_refused(array):
    with pytest.raises(lifejump.InputError):
        Pattern.from_numpy(array)


def test_a_huge_array_is_refused_before_it_is_allocated(gun):
    for generations in 10**8, 10**30:
        with pytest.raises(lifejump.LimitError, match="does not fit"):
            gun[generations].to_numpy()
