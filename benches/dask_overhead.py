"""Measures what one task of `lifejump.cluster.search` costs beyond its soups.

usage: python benches/dask_overhead.py      (after `pip install '.[dask]'`)

The scheduler and the client share this process, and there is one of each however large a cluster
is. So their processor time for each task bounds the tasks that any cluster can run in a second.
"""

import pickle
import time

import lifejump
import lifejump.cluster
from distributed import Client, LocalCluster

TASKS = 500
SOUPS = 100_000


def main():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        lifejump.cluster.search(client, soups=20, soups_per_task=1)
        wall, processor = time.perf_counter(), time.process_time()
        lifejump.cluster.search(client, soups=TASKS, soups_per_task=1)
        wall, processor = time.perf_counter() - wall, time.process_time() - processor
    print(f"a task of one soup: {wall / TASKS * 1e3:.1f} ms on the clock,")
    print(f"  and {processor / TASKS * 1e3:.1f} ms of processor time in scheduler and client")

    start = time.process_time()
    sent = pickle.dumps(lifejump.search(root="a", soups=SOUPS))
    print(
        f"{SOUPS} soups: {time.process_time() - start:.1f} s of processor time, {len(sent)} bytes"
    )
    earlier = lifejump.search(root="b", soups=1)
    start = time.process_time()
    lifejump.SearchResult.merged([earlier, pickle.loads(sent)])
    print(f"  and {(time.process_time() - start) * 1e3:.1f} ms in the client to read and merge")


if __name__ == "__main__":
    main()
