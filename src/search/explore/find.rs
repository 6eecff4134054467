//! What an exploration finds, and which finds are worth keeping.

use hashbrown::HashMap;

use crate::analysis::cells::{self, Cell};
use crate::analysis::period::Motion;
use crate::analysis::{Cycle, Kind};
use crate::context::pipeline::Queued;
use crate::error::Result;
use crate::format::Format;
use crate::geometry::Point;
use crate::pattern::Pattern;
use crate::record::Record;
use crate::rule::Rule;
use crate::transform::Orientation;

/// A spaceship, oscillator, gun or puffer, with a rule in which it works.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Find {
    /// The number of its rule in the exploration.
    pub index: u64,
    /// What it is.
    pub kind: Kind,
    /// Its period and movement. A spaceship is turned so that dx >= dy >= 0.
    pub cycle: Cycle,
    /// The code of a spaceship or oscillator, unless its phases have over a million cells together.
    pub apgcode: Option<String>,
    /// Its generation with the fewest cells, under its rule. That of a gun or puffer may be one from
    /// before it had formed.
    pub pattern: Pattern,
}

impl Find {
    /// The find that has these `cells` at generation 0 of `rule`.
    pub(super) fn new(
        index: u64,
        rule: &Rule,
        kind: Kind,
        motion: Motion,
        cells: &[Cell],
    ) -> Result<Self> {
        // A puffer may have several engines, and once turned could be identified by another.
        let heading = if kind == Kind::Spaceship { upright(motion) } else { motion };
        let mut orientations = Orientation::SQUARE.into_iter();
        let turn =
            orientations.find(|it| it.apply(motion.dx, motion.dy) == (heading.dx, heading.dy));
        let turn = turn.expect("the two headings differ by an orientation");
        let turned = Vec::from_iter(cells.iter().map(|cell| {
            let (x, y) = turn.apply(cell.x, cell.y);
            Cell { x, y, ..*cell }
        }));
        let [left, top] = cells::area(&turned).map_or([0, 0], |area| area.start);
        let placed = turned.iter().map(|cell| (Point::new(cell.x - left, cell.y - top), 1));
        let pattern = Pattern::from_cells(rule.clone(), placed)?;
        Ok(Self { index, kind, cycle: heading.into(), apgcode: None, pattern })
    }

    /// The line that the 5S project would list it with: population, rule, dx, dy, period and cells.
    /// A gun or a puffer has none.
    ///
    /// # Errors
    /// If the pattern is too large to write.
    pub fn to_5s(&self) -> Result<Option<String>> {
        if !matches!(self.kind, Kind::Spaceship | Kind::Oscillator) {
            return Ok(None);
        }
        let Cycle { period, dx, dy } = &self.cycle;
        let (population, rule) = (self.pattern.population(), self.pattern.rule());
        Ok(Some(format!("{population}, {rule}, {dx}, {dy}, {period}, {}", self.body()?)))
    }

    /// Its cells as RLE on one line, without a header.
    ///
    /// # Errors
    /// If the pattern is too large to write.
    pub fn body(&self) -> Result<String> {
        let text = self.pattern.to_text(Format::Rle)?;
        Ok(text.lines().filter(|line| !line.starts_with(['#', 'x'])).collect())
    }

    #[doc(hidden)]
    pub fn record(&self) -> Record {
        Record::new("Find")
            .with("index", self.index)
            .with("rule", self.pattern.rule())
            .with("kind", self.kind.to_string())
            .with("apgcode", self.apgcode.as_deref())
            .with("period", &self.cycle.period)
            .with("dx", &self.cycle.dx)
            .with("dy", &self.cycle.dy)
            .with("speed", self.cycle.speed())
            .with("population", &self.pattern.population())
            .with("pattern", &self.pattern)
    }
}

impl Queued for Find {
    fn bytes(&self) -> u64 {
        // With its rule, its code and its place in `Finds::least`.
        const OVERHEAD: u64 = 1024;
        OVERHEAD + self.pattern.memory()
    }
}

/// `motion` with dx >= dy >= 0.
fn upright(motion: Motion) -> Motion {
    let (x, y) = (motion.dx.saturating_abs(), motion.dy.saturating_abs());
    Motion { dx: x.max(y), dy: x.min(y), ..motion }
}

/// The finds that were, in their turn, the first or the smallest of their kind, period and speed.
///
/// What a later part of a sequence drops, the whole would drop too. So parts can be filtered apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Finds {
    pub list: Vec<Find>,
    least: HashMap<(Kind, Motion), u64>,
    bytes: u64,
}

impl Finds {
    /// Whether such a find would be kept.
    pub fn wants(&self, kind: Kind, motion: Motion, population: usize) -> bool {
        self.is_least(&(kind, upright(motion)), population as u64)
    }

    pub fn offer(&mut self, find: Find) {
        let Some(motion) = find.cycle.motion() else { return };
        let class = (find.kind, upright(motion));
        let population = u64::try_from(find.pattern.population()).unwrap_or(u64::MAX);
        if self.is_least(&class, population) {
            self.least.insert(class, population);
            self.bytes += find.bytes();
            self.list.push(find);
        }
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    fn is_least(&self, class: &(Kind, Motion), population: u64) -> bool {
        self.least.get(class).is_none_or(|&least| population < least)
    }
}
