//! Finds the engine of a pattern that grows linearly, and what it sends out.
//!
//! One repeat from the middle of each stream is taken apart into objects. Their velocities tell
//! which way the stream flows, and the engines are the hubs that streams only flow out of.

use std::collections::BTreeMap;

use hashbrown::HashSet;

use super::bodies::{Body, Splitter};
use super::cells::{self, Cell, MAX_CELLS};
use super::census::{self, Phases};
use super::identity::{Emission, Identity, Kind, Ship};
use super::linear_growth::{self, Growth};
use super::names;
use super::period::{self, Motion};
use super::runner::Runner;
use super::separation::Tracker;
use super::skeleton::{Shift, Stream};
use crate::error::Result;
use crate::geometry::Rect;
use crate::pattern::Pattern;

/// How many generations of a stream are watched to tell its objects apart: each is tried in turn.
const SPANS: [i64; 4] = [8, 64, 256, 1024];

/// The room that is left for an object at each end of a repeat, besides the span's light cone.
const MARGIN: i64 = 256;

const STILL: Motion = Motion { period: 1, dx: 0, dy: 0 };

/// One repeat of a stream: the cells from `start` to `start + repeat[axis]` along `axis`.
struct Stretch {
    stream: Stream,
    axis: usize,
    start: i64,
    repeat: Shift,
    /// The generations from the state of the growth to that of `cells` and `bodies`.
    delay: u64,
    /// In reading order.
    cells: Vec<Cell>,
    bodies: Vec<Body>,
    /// Whether some of it is one unbroken wick, which counts as standing still.
    has_wick: bool,
}

/// The identity of `growth`, unless a stream holds objects too large to tell which way it flows.
pub fn describe(runner: &mut Runner, growth: &Growth) -> Result<Option<Identity>> {
    let hubs = &growth.skeleton.hubs;
    let mut stretches = Vec::new();
    for &stream in &growth.skeleton.streams {
        let Some(stretch) = Stretch::of(runner, growth, stream)? else { return Ok(None) };
        stretches.push(stretch);
    }
    let flows = |hub: usize, sign: i128| {
        stretches.iter().filter(|it| it.stream.contains(&hub)).any(|stretch| {
            let motions = stretch.bodies.iter().map(|body| body.prototype.motion);
            let mut motions = motions.chain(stretch.has_wick.then_some(STILL));
            motions.any(|motion| stretch.outflow(growth, hub, motion) == sign)
        })
    };
    let mut sources: Vec<usize> = (0..hubs.len()).filter(|&hub| flows(hub, 1)).collect();
    if sources.iter().any(|&hub| !flows(hub, -1)) {
        sources.retain(|&hub| !flows(hub, -1));
    }
    let mut emits = Vec::new();
    for stretch in &stretches {
        for &hub in stretch.stream.iter().filter(|hub| sources.contains(hub)) {
            emits.extend(stretch.emissions(runner, growth, hub)?);
        }
    }
    emits.sort_by_key(|it| (it.apgcode.clone(), it.period, it.ship.dx.clone(), it.ship.dy.clone()));
    if sources.iter().any(|&hub| hubs[hub] != [0, 0]) {
        sources.retain(|&hub| hubs[hub] != [0, 0]);
    }
    Ok(least_motion(runner, growth, &sources)?.map(|motion| Identity {
        cycle: Some(motion.into()),
        emits: Some(emits),
        ..Identity::of_kind(if motion.moves() { Kind::Puffer } else { Kind::Gun })
    }))
}

/// The least period with which all of `hubs` repeat, and the first one's movement in it.
fn least_motion(runner: &mut Runner, growth: &Growth, hubs: &[usize]) -> Result<Option<Motion>> {
    let mut parts = 1;
    for prime in period::prime_factors(growth.period) {
        while repeat_in_parts(runner, growth, hubs, parts * prime)? {
            parts *= prime;
        }
    }
    Ok(hubs.first().map(|&hub| {
        let [dx, dy] = growth.skeleton.hubs[hub].map(|step| step / parts as i64);
        Motion { period: growth.period / parts, dx, dy }
    }))
}

/// Whether each of `hubs` repeats `parts` times in a period.
fn repeat_in_parts(
    runner: &mut Runner,
    growth: &Growth,
    hubs: &[usize],
    parts: u64,
) -> Result<bool> {
    let Growth { state, period, skeleton, width } = growth;
    let beat = if state.rule.is_strobing() { 2 } else { 1 };
    let divides = |&hub: &usize| {
        let ([dx, dy], parts) = (skeleton.hubs[hub], parts as i64);
        dx % parts == 0
            && dy % parts == 0
            && period::keeps_rule(&state.rule, dx / parts, dy / parts)
    };
    if !period.is_multiple_of(parts * beat) || !hubs.iter().all(divides) {
        return Ok(false);
    }
    let soon = runner.after(state, period / parts)?;
    for &hub in hubs {
        let shift = skeleton.hubs[hub].map(|step| step / parts as i64);
        let defects = linear_growth::defects(runner, state, &soon, shift)?;
        if linear_growth::has_cells_near(&defects, skeleton.place(hub), 2.0 * width) {
            return Ok(false);
        }
    }
    Ok(true)
}

impl Stretch {
    /// The repeat in the middle of `stream`, if its objects can be told apart.
    fn of(runner: &mut Runner, growth: &Growth, stream: Stream) -> Result<Option<Self>> {
        let Growth { state, skeleton, width, .. } = growth;
        let [a, b] = stream.map(|hub| skeleton.hubs[hub]);
        let axis = usize::from((b[1] - a[1]).abs() > (b[0] - a[0]).abs());
        let repeat = [0, 1].map(|i| (b[i] - a[i]) * (b[axis] - a[axis]).signum());
        let middle = skeleton.along(stream, 0.5).map(|at| at as i64);
        let start = middle[axis] - repeat[axis] / 2;
        let mut stretch = Self {
            stream,
            axis,
            start,
            repeat,
            delay: 0,
            cells: Vec::new(),
            bodies: Vec::new(),
            has_wick: false,
        };
        for span in SPANS {
            // The cut ends spoil what lies within their light cones.
            let spoiled = span * i64::from(state.rule.range());
            let margin = (MARGIN + spoiled).min(*width as i64);
            let mut radii = [2 * *width as i64; 2];
            radii[axis] = repeat[axis] / 2 + margin;
            let [left, top] = [0, 1].map(|i| middle[i] - radii[i]);
            let window = state.crop(&Rect::new(left, top, 2 * radii[0] + 1, 2 * radii[1] + 1))?;
            let Some(groups) = stretch.groups(runner, &window, span, margin - spoiled)? else {
                break;
            };
            if stretch.take_apart(runner, growth, groups, span, margin - spoiled)? {
                stretch.delay = span as u64 / 2;
                return Ok(Some(stretch));
            }
        }
        Ok(None)
    }

    /// How far `cell` lies beyond either end of the stretch; not above 0 if it is within.
    fn overhang(&self, cell: &Cell) -> i64 {
        let at = [cell.x, cell.y][self.axis] - self.start;
        (-at).max(at + 1 - self.repeat[self.axis])
    }

    /// The cells of `window` after half of `span`, grouped by what they touch before and after. Only
    /// those within `margin` of the stretch count. Half of a span is even, so that the background
    /// is as it is now.
    fn groups(
        &self,
        runner: &mut Runner,
        window: &Pattern,
        span: i64,
        margin: i64,
    ) -> Result<Option<Vec<Vec<Cell>>>> {
        let (mut tracker, mut middle) = (Tracker::new(window.generation.bit(0)), Vec::new());
        runner.load(window);
        for generation in 0..=span {
            runner.advance(generation.min(1) as u64)?;
            let state = runner.snapshot()?;
            let count = state.population().try_into().unwrap_or(MAX_CELLS);
            census::count_cells(runner, count, count.saturating_mul(Tracker::STEP + 2))?;
            if margin <= 0 {
                return Ok(None);
            }
            let Some(mut listed) = cells::list(&state, MAX_CELLS) else {
                return Ok(None);
            };
            listed.retain(|cell| self.overhang(cell) <= margin);
            if let Some((cells, labels)) = tracker.push(listed, &window.rule)
                && generation == span / 2
            {
                middle = cells.iter().copied().zip(labels.iter().copied()).collect();
            }
        }
        let mut groups = BTreeMap::<usize, Vec<Cell>>::new();
        for (cell, label) in middle {
            groups.entry(tracker.objects.find(label)).or_default().push(cell);
        }
        Ok(Some(groups.into_values().collect()))
    }

    /// Takes the `groups` that were found in `span` generations and within `margin` as the objects of
    /// the stretch. Tells whether every one was periodic or a wick.
    fn take_apart(
        &mut self,
        runner: &mut Runner,
        growth: &Growth,
        mut groups: Vec<Vec<Cell>>,
        span: i64,
        margin: i64,
    ) -> Result<bool> {
        groups.retain(|group| group.iter().any(|cell| self.overhang(cell) <= 0));
        self.cells = groups.iter().flatten().copied().filter(|it| self.overhang(it) <= 0).collect();
        self.cells.sort_unstable();
        self.bodies.clear();
        self.has_wick = false;
        let mut splitter = Splitter::new(&growth.state, growth.period);
        for group in &groups {
            if group.iter().any(|cell| self.overhang(cell) > margin * 3 / 4) {
                self.has_wick = true;
                continue;
            }
            let limit = 4 * span as u64;
            let Some(body) = splitter.body(runner, group, limit)? else { return Ok(false) };
            self.bodies.extend((self.overhang(&group[0]) <= 0).then_some(body));
        }
        Ok(true)
    }

    /// 1 if what has `motion` moves away from the end at `hub`, -1 if towards it, and else 0.
    fn outflow(&self, growth: &Growth, hub: usize, motion: Motion) -> i128 {
        let other = self.stream[0] + self.stream[1] - hub;
        let [own, others] = [hub, other].map(|it| i128::from(growth.skeleton.hubs[it][self.axis]));
        let step = i128::from([motion.dx, motion.dy][self.axis]);
        let relative = step * i128::from(growth.period) - own * i128::from(motion.period);
        relative.signum() * (others - own).signum()
    }

    /// The cell of the stretch that `cell` is a repeat of.
    fn wrap(&self, cell: Cell) -> Cell {
        let repeats = ([cell.x, cell.y][self.axis] - self.start).div_euclid(self.repeat[self.axis]);
        cell.moved(-repeats * self.repeat[0], -repeats * self.repeat[1])
    }

    /// The streams of ships that leave `hub`. Ships are of one stream if, seen from the hub, each
    /// takes the place of the one before at even intervals.
    fn emissions(&self, runner: &mut Runner, growth: &Growth, hub: usize) -> Result<Vec<Emission>> {
        let (rule, shift) = (&growth.state.rule, growth.skeleton.hubs[hub]);
        let leaves = |motion: Motion| motion.moves() && self.outflow(growth, hub, motion) > 0;
        let ships: Vec<&Body> =
            self.bodies.iter().filter(|it| leaves(it.prototype.motion)).collect();
        let period = growth.period;
        let divisors = (1..=period.isqrt()).filter(|&it| period.is_multiple_of(it));
        let mut counts = Vec::from_iter(divisors.flat_map(|it| [it, period / it]));
        counts.sort_unstable_by(|a, b| b.cmp(a));
        let (mut emissions, mut counted) = (Vec::new(), HashSet::new());
        for ship in &ships {
            if ship.cells().any(|cell| counted.contains(&self.wrap(cell))) {
                continue;
            }
            let (motion, cells) = (ship.prototype.motion, Vec::from_iter(ship.cells()));
            let alone = cells::pattern(&cells, &growth.state)?;
            let phases = Phases::of(runner, &alone, motion)?;
            // The cells of the ship at `count` even intervals in a period, seen from the hub.
            let followers = |count: u64| {
                let phases = phases.as_ref()?;
                let divides = |step: &i64| step % count as i64 == 0;
                let mut all = Vec::new();
                shift.iter().all(divides).then_some(())?;
                for index in 0..count {
                    let time = growth.period / count * index;
                    let cycles = (time / motion.period) as i64;
                    let [dx, dy] = shift.map(|step| step / count as i64 * index as i64);
                    for cell in &phases.phases[(time % motion.period) as usize] {
                        let cell = cell.moved(cycles * motion.dx - dx, cycles * motion.dy - dy);
                        all.push(self.cells[self.cells.binary_search(&self.wrap(cell)).ok()?]);
                    }
                }
                Some((count, all))
            };
            let (count, all) = counts.iter().copied().find_map(followers).unwrap_or((1, vec![]));
            runner.spend(counts.len() + all.len())?;
            counted.extend(all);
            let oversized = || Phases::oversized(motion, cells.len());
            let apgcode = runner.names.then(|| phases.map_or_else(oversized, |it| it.code(rule)));
            let name = apgcode.as_ref().and_then(|code| names::under(rule, code));
            let generation = growth.state.generation() + self.delay;
            let pattern = Pattern { generation: generation.clone(), ..alone };
            let first = Ship { generation, pattern };
            emissions.push(Emission {
                apgcode,
                name,
                period: growth.period / count,
                ship: motion.into(),
                first,
            });
        }
        Ok(emissions)
    }
}
