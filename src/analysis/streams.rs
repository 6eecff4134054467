//! Proves that a pattern is a gun or a puffer.
//!
//! Say that a *shift* d holds in a region if the pattern there, one period on, is the pattern now
//! moved by d. Suppose that every cell lies in a disc round a hub or in a band along a stream
//! between two hubs (see [`Skeleton`]), that each hub's shift holds in its disc, that both ends'
//! shifts hold in each band, and that discs and bands are further apart than anything can travel
//! in a period. Where two shifts hold, the band repeats along its length by their difference. So
//! the next period has the same discs and the same bands, one repeat longer, and the same shifts
//! hold again; and since the skeleton only scales up, by induction they hold for ever.
//!
//! The hubs and streams are guessed; the conditions are then checked on every cell.

use hashbrown::HashMap;

use super::bodies::Splitter;
use super::cells::{self, Cell, MAX_CELLS};
use super::lifespan::Moment;
use super::period::{self, Motion};
use super::runner::Runner;
use super::skeleton::{Skeleton, Stream, Vector};
use crate::error::Result;
use crate::pattern::Pattern;

const MAX_HUBS: usize = 64;

/// A band's half-width must be this many periods: room for a light cone and a shift, diagonally.
const CLEARANCE: f64 = 4.0;

/// No pattern younger than this many periods has room for that clearance.
pub const MIN_PERIODS: u64 = 32;

/// Positions are compared as floats, which are exact to far less than a cell up to this time.
const MAX_TIME: u64 = 1 << 40;

type Shift = (i64, i64);

/// The cells of one generation, for walking and for looking up.
struct Frame {
    cells: Vec<Cell>,
    states: HashMap<(i64, i64), u8>,
}

impl Frame {
    fn of(pattern: &Pattern) -> Option<Self> {
        let cells = cells::list(pattern, MAX_CELLS)?;
        let states = cells.iter().map(|cell| ((cell.x, cell.y), cell.state)).collect();
        Some(Self { cells, states })
    }

    fn has(&self, cell: Cell) -> bool {
        self.states.get(&(cell.x, cell.y)) == Some(&cell.state)
    }

    /// The cells within `radius` of `centre` along both axes.
    fn near(&self, centre: Cell, radius: i64) -> impl Iterator<Item = Cell> {
        let first = self.cells.partition_point(|cell| cell.y < centre.y - radius);
        let rows = self.cells[first..].iter().take_while(move |cell| cell.y <= centre.y + radius);
        rows.filter(move |cell| (cell.x - centre.x).abs() <= radius).copied()
    }
}

/// The pattern now and one period on.
struct Trial<'a> {
    moment: &'a Moment,
    /// The middle of the pattern at the start.
    centre: (i64, i64),
    period: u64,
    now: &'a Frame,
    next: Frame,
}

/// The motion of the engine of a gun or puffer, if `moment` can be proved to be one. `rhythm` is
/// the period of its population's growth, and `centre` the place where it started.
pub fn engine(
    runner: &mut Runner,
    moment: &Moment,
    centre: (i64, i64),
    rhythm: u64,
) -> Result<Option<Motion>> {
    let Some(now) = Frame::of(&moment.state).filter(|_| moment.time <= MAX_TIME) else {
        return Ok(None);
    };
    // Gliders, blinkers and mirror images all hide periods from the population.
    for period in [1, 2, 4, 12].map(|multiple| multiple * rhythm) {
        if period * MIN_PERIODS > moment.time || moment.state.rule.is_strobing() && period % 2 == 1
        {
            continue;
        }
        let Some(next) = Frame::of(&runner.after(&moment.state, period)?) else { break };
        runner.spend(0)?;
        let trial = Trial { moment, centre, period, now: &now, next };
        if let Some(motion) = trial.prove(runner)? {
            return Ok(Some(motion));
        }
    }
    Ok(None)
}

impl Trial<'_> {
    fn place(&self, cell: Cell) -> Vector {
        Vector((cell.x - self.centre.0) as f64, (cell.y - self.centre.1) as f64)
    }

    /// Where something that has moved by `shift` in every period is now.
    fn hub(&self, (dx, dy): Shift) -> Vector {
        Vector(dx as f64, dy as f64).scaled(self.moment.time as f64 / self.period as f64)
    }

    fn prove(&self, runner: &mut Runner) -> Result<Option<Motion>> {
        let Some(shifts) = self.guess_shifts(runner)? else { return Ok(None) };
        let Some(skeleton) = self.guess_skeleton(&shifts) else { return Ok(None) };
        runner.spend(0)?;
        let radius = skeleton.radius();
        let width = skeleton.width(radius);
        let holds = |cells: &[Cell], other: &Frame, sign: i64| {
            cells.iter().all(|&cell| {
                let place = self.place(cell);
                let hub = skeleton.hub_at(place, radius).map(|hub| [hub, hub]);
                let shifted = |hub: usize| cell.moved(sign * shifts[hub].0, sign * shifts[hub].1);
                hub.or_else(|| skeleton.stream_at(place, width))
                    .is_some_and(|hubs| hubs.iter().all(|&hub| other.has(shifted(hub))))
            })
        };
        if width < CLEARANCE * self.period as f64
            || !holds(&self.now.cells, &self.next, 1)
            || !holds(&self.next.cells, self.now, -1)
        {
            return Ok(None);
        }
        let mut sources = self.sources(runner, &skeleton, &shifts, width)?;
        if sources.iter().any(|&hub| shifts[hub] != (0, 0)) {
            sources.retain(|&hub| shifts[hub] != (0, 0));
        }
        let sources: Vec<Shift> = sources.into_iter().map(|hub| shifts[hub]).collect();
        self.least_motion(runner, &sources, radius)
    }

    /// Shifts, one of which accounts for each cell of the next period.
    fn guess_shifts(&self, runner: &mut Runner) -> Result<Option<Vec<Shift>>> {
        let mut unexplained = self.next.cells.clone();
        let mut shifts = Vec::new();
        let reach = self.period as i64;
        // The outermost cell is at a hub, and not part-way along a stream.
        let far = |cell: &&Cell| self.place(**cell).length().to_bits();
        while let Some(&cell) = unexplained.iter().max_by_key(far) {
            runner.spend(0)?;
            let around: Vec<Cell> = self.next.near(cell, reach).collect();
            let fits = |&(dx, dy): &Shift| around.iter().all(|c| self.now.has(c.moved(-dx, -dy)));
            let miss = |&shift: &Shift| self.hub(shift).to(self.place(cell)).length().to_bits();
            let candidates =
                self.now.near(cell, reach).map(|from| (cell.x - from.x, cell.y - from.y));
            let best = candidates.filter(fits).min_by_key(miss);
            let Some((dx, dy)) = best.filter(|_| shifts.len() < MAX_HUBS) else { return Ok(None) };
            shifts.push((dx, dy));
            unexplained.retain(|cell| !self.now.has(cell.moved(-dx, -dy)));
        }
        Ok(Some(shifts))
    }

    /// Draws a stream between two hubs wherever there are cells away from all hubs.
    fn guess_skeleton(&self, shifts: &[Shift]) -> Option<Skeleton> {
        let hubs = shifts.iter().map(|&shift| self.hub(shift)).collect();
        let mut skeleton = Skeleton { hubs, streams: Vec::new() };
        let radius = skeleton.radius();
        let pairs = (0..shifts.len()).flat_map(|a| (0..a).map(move |b| [b, a]));
        let direct = |&pair: &Stream| {
            let mut others = (0..shifts.len()).filter(|hub| !pair.contains(hub));
            others.all(|hub| skeleton.distance(skeleton.hubs[hub], pair) > 1.0)
        };
        let pairs: Vec<Stream> = pairs.filter(direct).collect();
        for &cell in &self.now.cells {
            let place = self.place(cell);
            if skeleton.hub_at(place, radius).is_some()
                || skeleton.stream_at(place, radius / 2.0).is_some()
            {
                continue;
            }
            let follows = |&hub: &usize| self.next.has(cell.moved(shifts[hub].0, shifts[hub].1));
            let distance = |pair: Stream| skeleton.distance(place, pair);
            let fitting = pairs.iter().copied().filter(|pair| pair.iter().all(follows));
            let nearest = fitting.min_by_key(|&pair| distance(pair).to_bits());
            let stream = nearest.filter(|&pair| distance(pair) <= radius / 2.0)?;
            skeleton.streams.push(stream);
        }
        (!skeleton.streams.is_empty()).then_some(skeleton)
    }

    /// The hubs that streams flow out of and not into.
    fn sources(
        &self,
        runner: &mut Runner,
        skeleton: &Skeleton,
        shifts: &[Shift],
        width: f64,
    ) -> Result<Vec<usize>> {
        let (mut sources, mut sinks) = (Vec::new(), Vec::new());
        for &[a, b] in &skeleton.streams {
            let flow = self.flow(runner, skeleton, [a, b], width)?;
            for (hub, other) in [(a, b), (b, a)] {
                // How fast the stream's contents move away from this end.
                let away = |step: i64, own: i64, others: i64| {
                    let relative = i128::from(step) * i128::from(self.period)
                        - i128::from(own) * i128::from(flow.period);
                    relative * i128::from(others - own)
                };
                let outflow = away(flow.dx, shifts[hub].0, shifts[other].0)
                    + away(flow.dy, shifts[hub].1, shifts[other].1);
                sources.extend((outflow > 0).then_some(hub));
                sinks.extend((outflow < 0).then_some(hub));
            }
        }
        sources.retain(|hub| !sinks.contains(hub));
        Ok(sources)
    }

    /// How the objects in the middle of a stream move. An unbroken wick counts as standing still.
    fn flow(
        &self,
        runner: &mut Runner,
        skeleton: &Skeleton,
        ends: Stream,
        width: f64,
    ) -> Result<Motion> {
        let (a, b) = (skeleton.hubs[ends[0]], skeleton.hubs[ends[1]]);
        let repeat = a.to(b).length() * self.period as f64 / self.moment.time as f64;
        let way = a.to(b).scaled(1.0 / a.to(b).length());
        let off_middle =
            |cell: Cell| (a.to(self.place(cell)).dot(way) - a.to(b).length() / 2.0).abs();
        let span = a.to(b).length() / 4.0;
        let span = span.min(4.0 * repeat + 512.0);
        let inside = |cell: &Cell| {
            off_middle(*cell) <= span && skeleton.distance(self.place(*cell), ends) <= width
        };
        let sample: Vec<Cell> = self.now.cells.iter().copied().filter(inside).collect();
        let mut splitter = Splitter::new(&self.moment.state, self.period);
        for reach in [2, 4, 8, 16, 32, 64] {
            let mut islands = cells::islands(&sample, reach);
            islands.retain(|island| island.iter().any(|&cell| off_middle(cell) <= repeat));
            let whole = |cell: &Cell| off_middle(*cell) < span - 3.0 * reach as f64;
            if !islands.iter().flatten().all(whole) {
                break;
            }
            let motion = |island: &Vec<Cell>| {
                Ok(splitter.body(runner, island, reach)?.map(|body| body.shape.motion))
            };
            let motions: Option<Vec<Motion>> = islands.iter().map(motion).collect::<Result<_>>()?;
            if let Some(&motion) = motions.as_deref().and_then(<[Motion]>::first) {
                return Ok(motion);
            }
        }
        Ok(Motion { period: 1, dx: 0, dy: 0 })
    }

    /// The least period with which all the hubs with these shifts repeat, and the first one's move.
    fn least_motion(
        &self,
        runner: &mut Runner,
        shifts: &[Shift],
        radius: f64,
    ) -> Result<Option<Motion>> {
        let mut parts = 1;
        for prime in period::prime_factors(self.period) {
            while self.repeats_in_parts(runner, shifts, radius, parts * prime)? {
                parts *= prime;
            }
        }
        let (period, parts) = (self.period / parts, parts as i64);
        Ok(shifts.first().map(|&(dx, dy)| Motion { period, dx: dx / parts, dy: dy / parts }))
    }

    /// Whether those hubs repeat `parts` times in a period.
    fn repeats_in_parts(
        &self,
        runner: &mut Runner,
        shifts: &[Shift],
        radius: f64,
        parts: u64,
    ) -> Result<bool> {
        let beat = if self.moment.state.rule.is_strobing() { 2 } else { 1 };
        let divides = |&(dx, dy): &Shift| dx % parts as i64 == 0 && dy % parts as i64 == 0;
        if !self.period.is_multiple_of(parts * beat) || !shifts.iter().all(divides) {
            return Ok(false);
        }
        let Some(soon) = Frame::of(&runner.after(&self.moment.state, self.period / parts)?) else {
            return Ok(false);
        };
        Ok(shifts.iter().all(|&shift| {
            let (dx, dy) = (shift.0 / parts as i64, shift.1 / parts as i64);
            let near = |cell: &&Cell| self.hub(shift).to(self.place(**cell)).length() <= radius;
            self.now.cells.iter().filter(near).all(|cell| soon.has(cell.moved(dx, dy)))
                && soon.cells.iter().filter(near).all(|cell| self.now.has(cell.moved(-dx, -dy)))
        }))
    }
}
