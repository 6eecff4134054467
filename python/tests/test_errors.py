"""Bad input raises, and long calls can be stopped."""

import contextlib
import errno
import inspect
import itertools
import pickle
import signal
import threading
import warnings

import lifejump
import pytest
from lifejump import Pattern

CHAOS = Pattern.soup(200, 200, rule="B34/S34")


@pytest.mark.parametrize(
    ("call", "usual"),
    [
        (lambda: Pattern("3o!", "B9/S"), ValueError),
        (lambda: Pattern("3o!")[-1], ValueError),
        (lambda: Pattern("3o!").turned("sideways"), ValueError),
        (lambda: Pattern.from_cells({(0, 0): 256}), ValueError),
        (lambda: lifejump.search(soups=-1), ValueError),
        (lambda: lifejump.load("no such file.rle"), FileNotFoundError),
        (lambda: Pattern("3o!").save("no such folder/a.rle"), OSError),
        (lambda: Pattern("3o!")[2**70000], OverflowError),
        (lambda: Pattern(f"{10**15}o!").cells(), OverflowError),
        (lambda: Pattern.soup(4000, 4000).advanced(100, memory=1 << 20), MemoryError),
    ],
)
def test_errors_are_our_own_and_the_usual_ones(call, usual):
    with pytest.raises(usual) as raised:
        call()
    assert isinstance(raised.value, lifejump.Error)


def test_a_parse_error_keeps_its_place_through_a_pickle():
    with pytest.raises(lifejump.ParseError) as raised:
        Pattern("x = 3, y = 1\n2o?!")
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.line, error.column) == (2, 3)


def test_odd_arguments_raise_and_never_panic(glider, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    odd = [None, -1, 0, 2**64, -(2**70000), 0.5, "", "\0\ud800", b"o", (), glider, Pattern()]
    odd += [(0, 0, 0, 2**63), (2**99, 0, 1, 1), [(2**70000, 0), (0, 0)], slice(None)]
    methods = [method for _, method in inspect.getmembers(glider, inspect.isbuiltin)]
    methods = [method for method in methods if not method.__name__.startswith("_")]
    calls = 0
    for method in [*methods, glider.__getitem__, Pattern, lifejump.Rule]:
        for arguments in itertools.chain(zip(odd), itertools.product(odd, odd)):
            # A panic is a BaseException, and so gets through.
            with (
                warnings.catch_warnings(),
                contextlib.suppress(lifejump.Error, TypeError, ValueError),
            ):
                warnings.simplefilter("ignore")
                method(*arguments)
                calls += 1
    assert calls > 50


def test_an_exception_from_progress_stops_a_universe_and_leaves_it_valid():
    def stop(progress):
        assert progress.generation < 10**9 and progress.memory >= 0
        raise ZeroDivisionError

    universe = lifejump.Universe(CHAOS)
    with pytest.raises(ZeroDivisionError):
        universe.advance(10**9, progress=stop)
    universe.advance(1)
    assert universe.pattern == CHAOS[universe.generation]


def hours_of_finding():
    solid = Pattern.soup(1500, 1500, density=0.999)
    solid.find(Pattern.soup(800, 800, density=0.01), phase=0, isolated=False)


@pytest.mark.parametrize(
    "endless",
    [
        lambda: CHAOS[10**9],
        lambda: list(Pattern("3o!").series(10**30)),
        lambda: lifejump.search(soups=10**15),
        hours_of_finding,
    ],
)
def test_ctrl_c_stops_a_long_call(endless):
    # The timer can only fire if the call has released the GIL.
    timer = threading.Timer(0.3, signal.raise_signal, [signal.SIGINT])
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            endless()
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, previous)


@pytest.mark.parametrize(
    ("call", "name", "number"),
    [
        (lifejump.load, "missing\x1b[2J\n.rle", errno.ENOENT),
        (lifejump.load, "folder.rle", errno.EISDIR),
        (lifejump.load, "file.rle/inside.rle", errno.ENOTDIR),
        (Pattern("o!").save, "missing\x1b[2J\n/a.rle", errno.ENOENT),
        (Pattern("o!").save, "folder.rle", errno.EISDIR),
        (Pattern("o!").save, "file.rle/inside.rle", errno.ENOTDIR),
        (lambda path: lifejump.search(soups=1, checkpoint=path), "missing/a.json", errno.ENOENT),
    ],
)
def test_a_file_error_has_its_number_and_its_file(call, name, number, tmp_path):
    (tmp_path / "folder.rle").mkdir()
    (tmp_path / "file.rle").write_text("o!")
    with pytest.raises(lifejump.FileError) as raised:
        call(tmp_path / name)
    for error in raised.value, pickle.loads(pickle.dumps(raised.value)):
        assert (error.errno, error.filename) == (number, str(tmp_path / name))
        assert isinstance(error, FileNotFoundError) == (number == errno.ENOENT)
        assert error.strerror and str(error).isprintable()


def test_a_paths_control_characters_reach_no_message(tmp_path):
    path = tmp_path / "a\x1b[2J\n.rle"
    path.write_text("x = 3, y = 1\n2o?!")
    with pytest.raises(lifejump.ParseError, match=r"a\ufffd\[2J\ufffd\.rle: line 2"):
        lifejump.load(path)
    path.write_text("x = 2, y = 1, rule = LifeHistory\nAB!")
    with pytest.warns(lifejump.PatternWarning, match=r"a\ufffd\[2J\ufffd\.rle: the marks"):
        lifejump.load(path)
