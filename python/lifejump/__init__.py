"""A fast, exact HashLife engine for the Game of Life and other cellular automata.

>>> import lifejump
>>> acorn = lifejump.Pattern("bo$3bo$2o2b3o!")
>>> acorn.advanced(10**30).population
633

`Pattern` is where to start. `search` counts what random soups leave, and `lifejump.cluster` spreads
work over Dask. Long calls release the GIL and stop on Ctrl-C.
"""

import os

from lifejump._errors import (
    Error,
    FileError,
    FilePermissionError,
    InputError,
    LimitError,
    MemoryLimitError,
    MissingFileError,
    ParseError,
    PatternWarning,
)
from lifejump._native import (
    Exploration,
    Matches,
    Pattern,
    PatternList,
    Rule,
    SearchResult,
    Series,
    Universe,
    __version__,
    clear_memo,
    collide,
    explore,
    load,
    load_all,
    search,
)
from lifejump._records import (
    ORIENTATIONS,
    Diff,
    Emission,
    ExploreProgress,
    Find,
    Identity,
    Look,
    Match,
    Object,
    Orientation,
    Outlook,
    Progress,
    Rect,
    RuleRange,
    Sample,
    SearchProgress,
    Ship,
    SoupCensus,
    SoupRange,
    StateSample,
    Statistics,
)

__all__ = [
    "ORIENTATIONS",
    "Diff",
    "Emission",
    "Error",
    "Exploration",
    "ExploreProgress",
    "FileError",
    "FilePermissionError",
    "Find",
    "Identity",
    "InputError",
    "LimitError",
    "Look",
    "Match",
    "Matches",
    "MemoryLimitError",
    "MissingFileError",
    "Object",
    "Orientation",
    "Outlook",
    "ParseError",
    "Pattern",
    "PatternList",
    "PatternWarning",
    "Progress",
    "Rect",
    "Rule",
    "RuleRange",
    "Sample",
    "SearchProgress",
    "SearchResult",
    "Series",
    "Ship",
    "SoupCensus",
    "SoupRange",
    "StateSample",
    "Statistics",
    "Universe",
    "__version__",
    "clear_memo",
    "collide",
    "explore",
    "load",
    "load_all",
    "search",
]

if hasattr(os, "register_at_fork"):
    # Python warns of a fork while threads are alive, and the kept memo may have some asleep.
    os.register_at_fork(before=clear_memo)
