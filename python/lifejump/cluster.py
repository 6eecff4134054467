"""Searches and batches on a Dask cluster. It needs `pip install 'lifejump[dask]'` on every machine.

A task's answer depends only on its arguments, so Dask may run one again when a worker is lost.
"""

from __future__ import annotations

import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from distributed import Client, Future, as_completed, get_worker

from lifejump import _native
from lifejump._errors import InputError
from lifejump._native import Exploration, Pattern, Rule, SearchResult

__all__ = ["explore", "map", "search"]

_Task = TypeVar("_Task")
_Answer = TypeVar("_Answer")

# Enough that no thread waits for the client between two tasks.
_TASKS_PER_THREAD = 4
# How long a task of `map` should last: far longer than sending it takes, and so long that the one
# scheduler, which handles about 150 tasks a second, keeps up with every thread.
_TASK_SECONDS = 0.2
_TASK_SECONDS_PER_THREAD = 0.03
# However quick the function is, a task has no more patterns, and takes no more once it is so large.
_TASK_PATTERNS = 1000
_TASK_BYTES = 4 << 20
# The most patterns that are sent with one task of `search`.
_SEARCH_PATTERNS = 10_000


def search(
    client: Client,
    *,
    soups: int | None = None,
    patterns: Iterable[Pattern | str] | None = None,
    rule: Rule | str | None = None,
    symmetry: str = "C1",
    root: str | None = None,
    first: int = 0,
    soups_per_task: int = 100_000,
    memory: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> SearchResult:
    """What `lifejump.search` gives, with each range of `soups_per_task` soups as a task.

    A task uses one thread and at most `memory` bytes, by default its share of the worker's limit.
    `progress` is called with the number of soups that are done. If an exception ends the search,
    its attribute `partial` holds those soups. `patterns` is read only as workers become free, and a
    task has at most 10,000 of them.
    """
    if (soups is not None and soups < 0) or soups_per_task < 1:
        raise InputError("soups cannot be negative, and soups_per_task must be at least 1")
    # A Rule carries its file to workers that lack it.
    rule = Rule(rule) if isinstance(rule, str) else rule
    # This checks the arguments before any task is sent, and picks the random root.
    nothing = _native.search(
        soups=None if soups is None else 0,
        patterns=None if patterns is None else [],
        rule=rule,
        symmetry=symmetry,
        root=root,
        first=first,
    )
    run = partial(_native.search, symmetry=symmetry, root=nothing.root, memory=memory, threads=1)

    def search_part(part: _Part) -> SearchResult:
        if part.patterns is None:
            return run(first=part.first, soups=part.soups, rule=rule)
        return run(first=part.first, patterns=_native.list_part(part.patterns, part.first, rule))

    def reported(answers: Iterable[tuple[_Part, SearchResult]]) -> Iterator[SearchResult]:
        done = 0
        for _, result in answers:
            yield result
            done += result.soups
            if progress is not None:
                progress(done)

    parts = _parts(patterns, first, soups, soups_per_task)
    with closing(_answers(client, search_part, lambda threads: next(parts, None))) as answers:
        return SearchResult.merged(chain([nothing], reported(answers)))


def explore(
    client: Client,
    pattern: Pattern,
    *,
    rules: int,
    match: int | None = None,
    min_rule: Rule | str | None = None,
    max_rule: Rule | str | None = None,
    seed: int = 0,
    first: int = 0,
    max_generations: int | None = None,
    max_population: int | None = None,
    rules_per_task: int = 20_000,
    memory: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> Exploration:
    """What `lifejump.explore` gives, with each range of `rules_per_task` rules as a task.

    `memory`, `progress` and `partial` are as for `search`, with rules for soups.
    """
    if rules < 0 or rules_per_task < 1:
        raise InputError("rules cannot be negative, and rules_per_task must be at least 1")
    run = partial(
        _native.explore,
        pattern,
        match=match,
        min_rule=min_rule,
        max_rule=max_rule,
        seed=seed,
        max_generations=max_generations,
        max_population=max_population,
        memory=memory,
        threads=1,
    )
    # This checks the arguments before any task is sent.
    whole = run(rules=0, first=first)
    end = min(first + rules, whole.range_size)

    def explore_range(start: int) -> Exploration:
        return run(first=start, rules=min(rules_per_task, end - start))

    # What is new depends on the order, so an answer waits for those before it.
    early: dict[int, Exploration] = {}
    starts = iter(range(first, end, rules_per_task))
    try:
        with closing(_answers(client, explore_range, lambda _: next(starts, None))) as answers:
            for start, part in answers:
                early[start] = part
                while first + whole.rules in early:
                    whole += early.pop(first + whole.rules)
                if progress is not None:
                    progress(whole.rules)
    except BaseException as error:
        with suppress(AttributeError):
            error.partial = whole  # type: ignore[attr-defined]
        raise
    return whole


class _Part(NamedTuple):
    """One task of `search`. It has no `patterns` if its soups are random."""

    first: int
    soups: int
    patterns: list[Pattern | str] | None


def _parts(
    patterns: Iterable[Pattern | str] | None, first: int, soups: int | None, size: int
) -> Iterator[_Part]:
    """The tasks of a search, with at most `size` soups each."""
    if patterns is None:
        end = first + (soups or 0)
        yield from (_Part(start, min(size, end - start), None) for start in range(first, end, size))
        return
    unread = islice(patterns, first, None if soups is None else first + soups)
    while part := list(islice(unread, min(size, _SEARCH_PATTERNS))):
        yield _Part(first, len(part), part)
        first += len(part)


def map(
    client: Client,
    function: Callable[[Pattern], _Answer],
    patterns: Iterable[Pattern],
    *,
    patterns_per_task: int | None = None,
) -> list[_Answer]:
    """`function` of each pattern, in order. `patterns` is read only as workers become free.

    By default the size of a task follows from how long `function` has taken so far. Within it, the
    default `memory` of each call is the task's share of its worker's limit.
    """
    if patterns_per_task is not None and patterns_per_task < 1:
        raise InputError("patterns_per_task must be at least 1")

    def map_batch(batch: _Batch) -> tuple[list[_Answer], float]:
        start = time.perf_counter()
        answers = []
        for pattern in batch.patterns:
            answers.append(function(pattern))
            if time.perf_counter() - start > batch.time_limit:
                break
        return answers, time.perf_counter() - start

    batches = _Batches(patterns, patterns_per_task)
    by_number: dict[int, _Answer] = {}
    with closing(_answers(client, map_batch, batches.take)) as ended:
        for batch, (answers, seconds) in ended:
            by_number.update(zip(batch.numbers, answers, strict=False))
            batches.record(batch, len(answers), seconds)
    return [by_number[number] for number in range(len(by_number))]


class _Batch(NamedTuple):
    """One task of `map`. After `time_limit` seconds it leaves its other patterns to later tasks."""

    numbers: list[int]
    patterns: list[Pattern]
    time_limit: float


class _Batches:
    """Cuts patterns into tasks of a fixed size, or else of about equal time."""

    def __init__(self, patterns: Iterable[Pattern], size: int | None) -> None:
        self._unread = enumerate(patterns)
        self._returned: deque[tuple[int, Pattern]] = deque()
        self._size = size
        self._patterns_per_second = 0.0

    def take(self, threads: int) -> _Batch | None:
        """The next task for a cluster of so many threads, if any pattern is waiting."""
        seconds = max(_TASK_SECONDS, _TASK_SECONDS_PER_THREAD * threads)
        fitting = min(int(seconds * self._patterns_per_second) + 1, _TASK_PATTERNS)
        batch = _Batch([], [], 2 * seconds if self._size is None else float("inf"))
        held = 0
        for _ in range(self._size or fitting):
            waiting = self._returned.popleft() if self._returned else next(self._unread, None)
            if waiting is None:
                break
            number, pattern = waiting
            batch.numbers.append(number)
            batch.patterns.append(pattern)
            held += sys.getsizeof(pattern)
            if self._size is None and held > _TASK_BYTES:
                break
        return batch if batch.patterns else None

    def record(self, batch: _Batch, done: int, seconds: float) -> None:
        """Takes note that the first `done` patterns of `batch` took so long."""
        self._patterns_per_second = done / max(seconds, 1e-6)
        self._returned.extend(zip(batch.numbers[done:], batch.patterns[done:], strict=True))


def _answers(
    client: Client, run: Callable[[_Task], _Answer], next_task: Callable[[int], _Task | None]
) -> Generator[tuple[_Task, _Answer], None, None]:
    """Each task and its answer as it ends, with only a few waiting at a time.

    `next_task` is told the number of threads. After a `None` it is asked again when a task ends.
    """
    tasks: dict[Future[_Answer], _Task] = {}
    running = as_completed(loop=client.loop)
    try:
        while True:
            # Workers may have joined or left.
            threads = max(1, sum(client.nthreads().values()))
            while len(tasks) < _TASKS_PER_THREAD * threads:
                task = next_task(threads)
                if task is None:
                    break
                # As an argument, Dask would search the task for keys and futures.
                future = client.submit(partial(_within_limit, run, task), pure=False)
                tasks[future] = task
                running.add(future)
            if not tasks:
                return
            ended = running.next_batch()
            for future, answer in zip(ended, client.gather(ended), strict=True):
                yield tasks.pop(future), answer
    finally:
        client.cancel(list(tasks))


_lock = threading.Lock()
_tasks_in_process = 0


def _within_limit(run: Callable[[_Task], _Answer], task: _Task) -> _Answer:
    """Runs on a worker. The cap ends with the last task, as the client may share the process."""
    global _tasks_in_process
    with _lock:
        if _tasks_in_process == 0:
            _native.cap_default_memory(_share_of_limit())
        _tasks_in_process += 1
    try:
        return run(task)
    finally:
        with _lock:
            _tasks_in_process -= 1
            if _tasks_in_process == 0:
                _native.cap_default_memory(None)


def _share_of_limit() -> int | None:
    """The bytes for each thread of this worker, which Dask pauses at 80% of its limit."""
    worker = get_worker()
    limit = worker.memory_manager.memory_limit
    if not limit:
        return None
    room = max(0, limit * 3 // 4 - worker.monitor.get_process_memory())
    return int(room // worker.state.nthreads)
