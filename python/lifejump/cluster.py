"""Searches and batches on a Dask cluster. It needs `pip install 'lifejump[dask]'` on every machine.

A task's answer depends only on its arguments, so Dask may run one again when a worker is lost.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from distributed import Client, Future, as_completed

from lifejump import _native
from lifejump._errors import InputError
from lifejump._native import Pattern, Rule, SearchResult

__all__ = ["map", "search"]

_Task = TypeVar("_Task")
_Answer = TypeVar("_Answer")

# Enough that no thread waits for the client between two tasks.
_TASKS_PER_THREAD = 4


def search(
    client: Client,
    *,
    soups: int,
    rule: Rule | str | None = None,
    symmetry: str = "C1",
    root: str | None = None,
    first: int = 0,
    soups_per_task: int = 100_000,
    memory: int | None = None,
    progress: Callable[[int], object] | None = None,
) -> SearchResult:
    """What `lifejump.search` gives, with each range of `soups_per_task` soups as a task.

    A task uses one thread and at most `memory` bytes. `progress` is called with the number of soups
    that are done. If an exception ends the search, its attribute `partial` holds those soups.
    """
    if soups < 0 or soups_per_task < 1:
        raise InputError("soups cannot be negative, and soups_per_task must be at least 1")
    # A Rule carries its file to workers that lack it.
    rule = Rule(rule) if isinstance(rule, str) else rule
    # This checks the arguments before any task is sent, and picks the random root.
    nothing = _native.search(soups=0, rule=rule, symmetry=symmetry, root=root, first=first)
    run = partial(_native.search, rule=rule, symmetry=symmetry, root=nothing.root, memory=memory)

    def search_range(start: int) -> SearchResult:
        return run(first=start, soups=min(soups_per_task, first + soups - start), threads=1)

    def reported(answers: Iterable[tuple[int, SearchResult]]) -> Iterator[SearchResult]:
        done = 0
        for _, result in answers:
            yield result
            done += result.soups
            if progress is not None:
                progress(done)

    starts = range(first, first + soups, soups_per_task)
    with closing(_answers(client, search_range, starts)) as answers:
        return SearchResult.merged(chain([nothing], reported(answers)))


def map(
    client: Client,
    function: Callable[[Pattern], _Answer],
    patterns: Iterable[Pattern],
    *,
    patterns_per_task: int = 1,
) -> list[_Answer]:
    """`function` of each pattern, in order. `patterns` is read only as workers become free."""
    if patterns_per_task < 1:
        raise InputError("patterns_per_task must be at least 1")

    def map_batch(batch: list[Pattern]) -> list[_Answer]:
        return [function(pattern) for pattern in batch]

    rest = iter(patterns)
    batches = iter(lambda: list(islice(rest, patterns_per_task)), [])
    with closing(_answers(client, map_batch, batches)) as answers:
        by_number = dict(answers)
    return [answer for number in sorted(by_number) for answer in by_number[number]]


def _answers(
    client: Client, run: Callable[[_Task], _Answer], tasks: Iterable[_Task]
) -> Generator[tuple[int, _Answer], None, None]:
    """The number and the answer of each task as it ends, with only a few waiting at a time."""
    numbered = enumerate(tasks)
    numbers: dict[Future[_Answer], int] = {}
    running = as_completed(loop=client.loop)
    try:
        while True:
            # Workers may have joined or left.
            threads = max(1, sum(client.nthreads().values()))
            for number, task in islice(
                numbered, max(0, _TASKS_PER_THREAD * threads - len(numbers))
            ):
                future = client.submit(run, task, pure=False)
                numbers[future] = number
                running.add(future)
            if not numbers:
                return
            ended = running.next_batch()
            for future, answer in zip(ended, client.gather(ended), strict=True):
                yield numbers.pop(future), answer
    finally:
        client.cancel(list(numbers))
