"""The package shares its process: with limits on memory, forks, signals and other threads."""

import os
import signal
import subprocess
import sys
import textwrap
import threading

import lifejump
import pytest
from lifejump import Pattern

CHAOS = Pattern.soup(60, 60, rule="B34/S34:T60,60")

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux's limits or fork")

PRELUDE = """
import os, pickle, resource, signal, sys, threading, lifejump
from lifejump import Pattern

def leave(mebibytes, limit=resource.RLIMIT_AS):
    column = 0 if limit == resource.RLIMIT_AS else 5
    used = int(open("/proc/self/statm").read().split()[column]) * resource.getpagesize()
    resource.setrlimit(limit, (used + (mebibytes << 20), -1))

def in_a_child(work):
    if not (child := os.fork()):
        signal.alarm(100)
        try:
            work()
            os._exit(0)
        finally:
            os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
"""


def run(program):
    """Runs `program` in an interpreter of its own, which must end well."""
    command = [sys.executable, "-W", "ignore", "-c", PRELUDE + textwrap.dedent(program)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, "")


@on_linux
@pytest.mark.parametrize("limit", ["RLIMIT_AS", "RLIMIT_DATA"])
@pytest.mark.parametrize(
    "call",
    [
        "far.to_numpy()",
        "Pattern('100000000o!').to_text('text')",
        "Pattern.soup(40000, 40000)",
        "Pattern('10000000o!').cells()",
        "Pattern.from_cells((i << 40, i << 30) for i in range(10**9))",
        "Pattern('3o!').to_gif(size=(8000, 8000))",
        "[Pattern.soup(300, 300, seed=seed) for seed in range(10**9)]",
    ],
)
def test_refused_memory_raises_and_leaves_the_package_usable(call, limit):
    run(f"""
        far = Pattern("o!") | Pattern("o!").shifted(25000, 25000)
        Pattern("o!").to_numpy()
        leave(8, resource.{limit})
        try:
            {call}
            sys.exit("it fitted")
        except MemoryError:
            pass
        resource.setrlimit(resource.{limit}, (-1, -1))
        assert Pattern("b2o$2o$bo!")[1103].population == 116
        assert far.to_numpy((0, 0, 5000, 5000)).sum() == 1
    """)


@on_linux
def test_work_on_every_node_is_refused_before_it_begins():
    run("""
        soup = Pattern.soup(4000, 4000)
        leave(2)
        for call in Pattern.to_png, Pattern.to_svg, hash:
            try:
                call(soup)
                sys.exit("it began")
            except MemoryError:
                pass
    """)


@on_linux
def test_a_call_ends_well_when_python_takes_the_last_memory_meanwhile():
    run("""
        def cells():
            hoard = []
            try:
                while True:
                    hoard.append(bytes(1 << 16))
            except MemoryError:
                del hoard[-2:]
            for i in range(3000):
                yield i << 20, i << 10
        Pattern("o!")
        leave(64)
        assert Pattern.from_cells(cells()).population == 3000
    """)


@on_linux
def test_a_forked_child_uses_and_drops_the_universes_of_its_parent():
    run("""
        soup = Pattern.soup(512, 512)
        universes = [lifejump.Universe(soup, threads=2) for _ in range(2)]
        [universe.advance(300) for universe in universes]
        def work():
            universes[0].advance(100)
            assert universes[0].pattern == soup.advanced(400, threads=1)
            universes.clear()
        in_a_child(work)
    """)


@on_linux
def test_a_child_forked_while_a_thread_compiles_a_rule():
    run("""
        rules = [lifejump.Rule(f"B2-a3{n}/S12-k4i") for n in "45678"]
        done = threading.Semaphore(0)
        def compile_all():
            for rule in rules:
                done.release()
                Pattern.soup(20, 20, rule=rule)[4]
        threading.Thread(target=compile_all).start()
        done.acquire()
        in_a_child(lambda: [Pattern.soup(20, 20, rule=rule)[4] for rule in rules])
    """)


@on_linux
def test_a_child_is_told_of_a_universe_that_it_got_in_mid_advance():
    run("""
        universe = lifejump.Universe(Pattern.soup(200, 200, rule="B34/S34"))
        def refused():
            try:
                universe.population
            except lifejump.InputError as error:
                assert "forked" in str(error)
            else:
                sys.exit(1)
        def fork(progress):
            in_a_child(refused)
            sys.exit(0)
        universe.advance(10**9, progress=fork)
    """)


def test_ctrl_c_in_the_first_array_is_a_keyboard_interrupt():
    # The signal comes with the first Python function that the call runs.
    for call in "glider.to_numpy()", "Pattern.from_numpy([[1]])":
        for skipped in range(3):
            run(f"""
                import numpy, lifejump._arrays
                signal.signal(signal.SIGINT, signal.default_int_handler)
                glider = Pattern("bo$2bo$3o!")
                calls = iter(range(10**6))
                def interrupt(frame, event, argument):
                    if event == "call" and next(calls) == {skipped}:
                        signal.raise_signal(signal.SIGINT)
                try:
                    sys.setprofile(interrupt)
                    {call}
                    sys.setprofile(None)
                    assert {skipped} > 0
                except KeyboardInterrupt:
                    pass
                assert Pattern.from_numpy(glider.to_numpy()) == glider
            """)


class Enough(Exception):
    pass


@pytest.mark.parametrize("start", [CHAOS, Pattern.soup(100, 100, rule="B34/S34")])
def test_progress_reads_the_universe_at_one_generation(start):
    universe, seen = lifejump.Universe(start), []

    def read(progress):
        seen.append((universe.generation, universe.population, universe.bounds, universe.pattern))
        assert f"generation {seen[-1][0]}>" in repr(universe)
        if len(seen) == 3:
            raise Enough

    with pytest.raises(Enough):
        universe.advance(10**9, progress=read)
    assert 0 < seen[0][0] < seen[1][0] < seen[2][0] <= universe.generation
    for generation, population, bounds, pattern in seen:
        assert (pattern.population, pattern.bounds) == (population, bounds)
        assert pattern == start[generation]


def test_a_jump_that_is_read_at_every_report_still_ends_exactly():
    start = Pattern.soup(100, 100)
    universe = lifejump.Universe(start)
    universe.advance(10**300, progress=lambda now: universe.population)
    assert universe.generation == 10**300 and universe.pattern == start[10**300]


def test_threads_read_and_advance_one_universe():
    universe = lifejump.Universe(CHAOS)
    threads = [threading.Thread(target=universe.advance, args=[20000]) for _ in range(2)]
    for thread in threads:
        thread.start()
    seen = [universe.pattern]
    while any(thread.is_alive() for thread in threads):
        seen.append(universe.pattern)
    assert universe.generation == 40000 and universe.pattern == CHAOS[40000]
    middle = seen[len(seen) // 2]
    assert middle == CHAOS[middle.generation]


@on_linux
def test_a_signal_handler_is_refused_the_universe_and_does_not_wait_for_it():
    universe = lifejump.Universe(Pattern.soup(200, 200, rule="B34/S34"))
    previous = signal.signal(signal.SIGUSR1, lambda *_: universe.population and None)
    timer = threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGUSR1])
    try:
        with pytest.raises(lifejump.InputError, match="signal handler"):
            timer.start()
            universe.advance(10**9)
    finally:
        timer.cancel()
        signal.signal(signal.SIGUSR1, previous)


def test_a_series_refuses_a_second_reader_as_a_generator_does():
    samples = CHAOS.series(10**9, 10**9, progress=lambda now: next(iter(samples)))
    with pytest.raises(ValueError, match="already"):
        list(samples)
