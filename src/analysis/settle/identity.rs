//! The identity of a small pattern that settles: the same in every field as the rounds would give.
//!
//! The proof finds the ash and a generation by which it is there. The lifespan follows the last
//! generation at which the pattern is not the [`Overlay`] of that ash. So the run is copied at each
//! look, and taken up again from the last copy whose population rules out a match.

use std::cell::Cell;

use super::overlay::{Body, Overlay};
use super::prover::{Prover, Verdict};
use super::run::Run;
use crate::analysis::identity::{Identity, Kind};
use crate::analysis::{ash, ending};
use crate::context::Context;
use crate::pattern::Pattern;
use crate::tiles::{Rows, Tiles};

/// The most memory for remembered islands, and for the copies of a run.
const MAX_CACHE: u64 = 2 << 20;
const MAX_HISTORY: usize = 1 << 20;
/// The most memory for the tiles.
const MAX_TILES: u64 = 2 << 20;
/// A memory budget below this is left to the rounds, which fit themselves to it.
const LEAST_MEMORY: u64 = 32 << 20;

/// What has sent out more gliders than this is most likely a gun.
const MAX_ESCAPED: u64 = 256;

/// The rounds find a body's period only if it is this many times shorter than the run.
const PERIODS_PER_RUN: u64 = 8;

thread_local! {
    /// Setting up takes longer than a soup's whole run, so the last rule's is kept.
    static LAST: Cell<Option<Box<(Prover, Run)>>> = const { Cell::new(None) };
}

/// The identity of `pattern`, if it is small and settles well within `limit` generations, but is not
/// periodic from the start. `None` also if `context` ends the work.
pub fn identify(pattern: &Pattern, limit: u64, context: &Context) -> Option<Identity> {
    if context.limits.max_memory() < LEAST_MEMORY {
        return None;
    }
    let cells = Rows::of(pattern)?;
    let mut means = match LAST.take() {
        Some(last) if last.0.rule == pattern.rule => last,
        _ => {
            let prover = Prover::new(&pattern.rule)?;
            let run = prover.new_run();
            Box::new((prover, run))
        }
    };
    let (prover, run) = &mut *means;
    prover.forget_beyond(MAX_CACHE);
    prover.start(run, cells);
    let identity = settle(prover, run, limit, context);
    LAST.set(Some(means));
    identity
}

fn settle(prover: &mut Prover, run: &mut Run, limit: u64, context: &Context) -> Option<Identity> {
    let mut history = History::default();
    history.push(run);
    let end = loop {
        context.poll().ok()?;
        run.advance();
        if run.is_spent() {
            return None;
        }
        history.push(run);
        match prover.look(run) {
            Some(Verdict::Settled { generation, .. }) => break generation,
            Some(Verdict::Unsettled) => return None,
            None if run.generation > limit / PERIODS_PER_RUN => return None,
            None if run.escaped_gliders() > MAX_ESCAPED || run.bytes() > MAX_TILES => return None,
            None => {}
        }
    };
    let bodies = bodies(prover, run, end);
    let motions = || bodies.iter().map(|body| body.periodic.motion);
    if motions().fold(end, |longest, it| longest.max(it.period)) > limit / PERIODS_PER_RUN {
        return None;
    }
    let overlay = Overlay::new(bodies.clone(), end);
    let (lifespan, population) = history.lifespan(overlay, run);
    if lifespan == 0 {
        return None;
    }
    let codes = bodies.iter().flat_map(|body| &body.periodic.codes);
    Some(Identity {
        cycle: ending::common_cycle(motions()),
        lifespan: Some(lifespan),
        final_population: Some(population.into()),
        census: ash::tally(codes.map(|code| (code, 1)), &prover.rule),
        ..Identity::of_kind(if bodies.is_empty() { Kind::Dies } else { Kind::Settles })
    })
}

/// All that `run` consists of, now that it is proved to have settled by the generation `end`.
fn bodies<'a>(prover: &'a Prover, run: &Run, end: u64) -> Vec<Body<'a>> {
    let ash = &prover.ash;
    let island = |(id, origin)| Body { periodic: ash.islands.get(id), origin, seen: end };
    let mut bodies: Vec<Body> = ash.found().map(island).collect();
    for glider in &run.escaped {
        bodies.push(glider.body());
    }
    bodies
}

/// A copy of a run, from before a look.
struct Moment {
    generation: u64,
    /// With the gliders that had escaped.
    population: u64,
    cells: Vec<Rows>,
}

/// The first moment of a run, and some later ones.
#[derive(Default)]
struct History {
    moments: Vec<Moment>,
    bytes: usize,
}

impl History {
    fn push(&mut self, run: &Run) {
        let mut cells = Vec::new();
        run.any(|part| {
            if part.rows != [0; 32] {
                cells.push(*part);
            }
            false
        });
        self.bytes += size_of_val(&cells[..]);
        self.moments.push(Moment {
            generation: run.generation,
            population: run.population(),
            cells,
        });
        if self.bytes > MAX_HISTORY {
            let mut index = 0..;
            self.moments.retain(|_| index.next().is_some_and(|it| it % 2 == 0));
            self.bytes = self.moments.iter().map(|moment| size_of_val(&moment.cells[..])).sum();
        }
    }

    /// The generation from which `run` is `overlay`, and its population then. This spoils the run.
    fn lifespan(&self, mut overlay: Overlay, run: &mut Run) -> (u64, u64) {
        let differs = |moment: &&Moment| !overlay.may_have(moment.population, moment.generation);
        let start = self.moments.iter().rfind(differs).unwrap_or(&self.moments[0]);
        overlay.drop_before(start.generation);
        run.escaped.retain(|glider| glider.generation < start.generation);
        run.tiles.clear();
        for part in &start.cells {
            run.tiles.flip(part.x, part.y, part.plane, part.occupied_rows());
        }
        let (lifespan, population) = lasting_match(&overlay, &mut run.tiles, start.generation);
        (lifespan, population + run.escaped_cells())
    }
}

/// Steps `tiles` from `generation` until they are `overlay` for good. Gives the generation from which
/// they are, and their population then.
fn lasting_match(overlay: &Overlay, tiles: &mut Tiles, mut generation: u64) -> (u64, u64) {
    let mut since = None;
    loop {
        let mut next = generation + 1;
        if overlay.matches(tiles, generation) {
            let first = *since.get_or_insert_with(|| (generation, tiles.count()));
            // Bodies that pass closely may disturb each other and then recover.
            let Some(encounter) = overlay.next_encounter(generation) else { return first };
            next = encounter + 1;
        } else {
            since = None;
        }
        tiles.step_alone((next - generation) as usize, generation % 2 == 1);
        generation = next;
    }
}
