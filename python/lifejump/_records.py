"""The plain values that calls take and return.

The library defines each answer's fields and fills them in by name; here they get their types. A
pickle lists a dataclass's fields in order, so a new one goes last and has a default.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple, TypedDict, get_args

if TYPE_CHECKING:
    from lifejump._native import Pattern, Rule

Orientation = Literal[
    "identity", "rot90", "rot180", "rot270", "flip-x", "flip-y", "transpose", "anti-transpose"
]

ORIENTATIONS: tuple[Orientation, ...] = get_args(Orientation)
"""The eight ways to rotate or reflect a pattern."""

HexagonalOrientation = Literal[
    "rot60", "rot120", "rot240", "rot300", "flip0", "flip30", "flip90", "flip120"
]
"""The turns and mirrors of hexagons that squares lack."""


class Rect(NamedTuple):
    """A rectangle of cells, with (x, y) at its top left."""

    x: int
    y: int
    width: int
    height: int


class Look(TypedDict, total=False):
    """The keywords of a picture. By default it shows all the cells, at a scale that suits them."""

    window: tuple[int, int, int, int]
    """The x, y, width and height of the cells to show."""
    size: tuple[int, int]
    """The width and height in pixels."""
    scale: int
    """The pixels along one side of a cell."""
    theme: Literal["dark", "light"]
    grid: bool
    """Whether to draw lines between large cells."""


class Progress(NamedTuple):
    """The generation that a run has reached everywhere, and the bytes that it uses."""

    generation: int
    memory: int


class SearchProgress(NamedTuple):
    """The soups that a search has finished, and the objects that they left."""

    soups: int
    objects: int


class ExploreProgress(NamedTuple):
    """The rules that an exploration has finished, and its finds since the last report."""

    rules: int
    finds: list[Find]


class Sample(NamedTuple):
    """A pattern's size at one generation."""

    generation: int
    population: int
    bounds: Rect | None


class StateSample(NamedTuple):
    """A `Sample` with the number of cells of each state other than 0 that some cell has."""

    generation: int
    population: int
    bounds: Rect | None
    states: dict[int, int]


class Diff(NamedTuple):
    """Where two patterns differ, and how many cells only one has, or both in different states."""

    cells: Pattern
    """A live cell at each such place."""
    only_in_first: int
    only_in_second: int
    changed: int


class Match(NamedTuple):
    """A copy of the needle, advanced by `phase` and then turned, with its top left at (x, y)."""

    x: int
    y: int
    orientation: Orientation | HexagonalOrientation
    phase: int


@dataclass(frozen=True, slots=True)
class SoupCensus:
    """What one soup, or one pattern of a list, leaves."""

    index: int
    rule: Rule
    pattern: Pattern
    census: dict[str, int]
    """The count of each code, commonest first."""


class SoupRange(NamedTuple):
    """The soups whose seeds are `root` and each of `soups` numbers from `first` on."""

    root: str
    first: int
    soups: int


class RuleRange(NamedTuple):
    """The rules with the fewest and with the most transitions."""

    min_rule: Rule
    max_rule: Rule


class _Extended:
    """A dataclass with fields that a pickle of release 0.1.0 leaves unset. They read as `None`."""

    __slots__ = ()

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> None:
            if name not in self.__dataclass_fields__:
                raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")


@dataclass(frozen=True, slots=True)
class Object(_Extended):
    """One of the separate parts of a pattern. Only a periodic one has a code and a period."""

    apgcode: str | None
    name: str | None
    bounds: Rect
    population: int
    period: int | None
    dx: int | None
    dy: int | None
    pattern: Pattern | None = field(default=None, compare=False, repr=False)
    """Its cells in their place. `None` in a record that was made or pickled without them."""


@dataclass(frozen=True, slots=True)
class Statistics:
    """The figures of one period. A spaceship has no rotor, stator or volatility."""

    min_population: int
    max_population: int
    rotor: int | None
    stator: int | None
    heat: float
    volatility: float | None


@dataclass(frozen=True, slots=True)
class Ship:
    """A ship's cells and top-left corner, `generation` generations after its source's own."""

    generation: int
    x: int
    y: int
    pattern: Pattern


@dataclass(frozen=True, slots=True)
class Emission(_Extended):
    """One stream of ships. `period` is the stream's; `dx` and `dy` are a ship's own movement."""

    apgcode: str | None
    name: str | None
    period: int
    dx: int
    dy: int
    speed: str | None
    ship_period: int | None = field(default=None, compare=False)
    """The time in which a ship moves so. `None` in a record that was made or pickled without it."""
    first: Ship | None = field(default=None, compare=False)
    """One ship of the stream, which fixes its lane and timing. `None` likewise."""


@dataclass(frozen=True, slots=True)
class Outlook:
    """Why identifying gave up, how far it got, and the power of time by which the pattern grew."""

    reason: str
    generations: int
    population: int
    growth: float | None


@dataclass(frozen=True, slots=True)
class Identity:
    """What a pattern is and what becomes of it. A field that does not apply is `None`."""

    kind: str
    """One of still life, oscillator, spaceship, dies, settles, gun, puffer and unknown."""
    period: int | None
    dx: int | None
    dy: int | None
    speed: str | None
    apgcode: str | None
    lifespan: int | None
    """The first generation from which everything is periodic."""
    final_population: int | None
    census: dict[str, int] | None
    """The count of each final object, commonest first."""
    statistics: Statistics | None
    mod: int | None
    """The least time after which it recurs in any orientation."""
    rule_range: RuleRange | None
    """The isotropic rules between which it evolves as it does here."""
    emits: list[Emission] | None
    outlook: Outlook | None


@dataclass(frozen=True, slots=True)
class Find:
    """What `explore` found under the rule numbered `index`. A spaceship has dx >= dy >= 0."""

    index: int
    rule: Rule
    kind: str
    """One of spaceship, oscillator, gun and puffer."""
    apgcode: str | None
    period: int
    dx: int
    dy: int
    speed: str | None
    population: int
    pattern: Pattern
    """Its generation with the fewest cells."""
