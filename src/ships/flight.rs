//! Steps the tiles, and lifts and lands ships between steps.
//!
//! Every tile that has cells is a [`Body`] too, one that does not move. When a body is added, it
//! works out when it will next come near any other, and puts an [`Event`] in the queue for then. So
//! of any two bodies, the later one looks out for their meeting. An event only asks again: if the
//! other body has gone meanwhile, it finds the next.
//!
//! A tile is *marked* exactly while it is a body, and one that has cells and no mark is an *arrival*.
//! Ships are lifted only from arrivals, which is where they leave a machine. Tidying drops the empty
//! tiles and all marks, so that everything is looked at again.

use std::collections::BTreeSet;

use super::lanes::{Body, Group, Time};
use super::passing::Passing;
use super::shapes::{Catalogue, MIDDLE, ShapeId, Xy, candidates};
use crate::geometry::Point;
use crate::host::threads::Pool;
use crate::kernel::Kernel;
use crate::tiles::{Contents, Place, STEP, SweepScratch, Tiles, corner};

/// The group of the tiles.
const TILES: usize = 0;
/// A tile with more cells than this is not searched for ships.
const CROWDED: u32 = 40;
/// A longer row of ships is probably the head of a stream that is too dense to lift.
const LARGEST_SALVO: usize = 8;
/// About the nanoseconds of making a tile, as growth and tidying do.
const NEW_TILE_COST: u64 = 150;
/// About the nanoseconds of a step without its tiles, and of a look-up among the bodies or cells.
const STEP_COST: u64 = 60;
const LOOK_UP_COST: u64 = 190;
/// The same for comparing a passing ship with the cells.
const PROBE_COST: u64 = 30;
/// The work after which it is worth finding out which ships the rule has.
const CATALOGUE_DUE: u64 = 500_000;
/// Empty tiles keep ships from flying, so they are dropped after this much work for each byte.
const TIDY_COST_PER_BYTE: u64 = 150;
/// About the memory of a ship while it is copied out.
const COPY_BYTES: u64 = 180;
/// About the memory of one event.
const EVENT_BYTES: u64 = 64;
/// Fewer events than this are not worth searching for stale ones.
const MANY_EVENTS: usize = 1024;

/// Something to look at when its step has come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// A ship may be near another.
    ShipNearShip(Body),
    /// A ship may be near a tile.
    ShipNearTile(Body),
    /// A tile may be near a ship of this group.
    TileNearShip(Place, u8),
}

/// Cells on the plane, as tiles and ships in flight.
pub struct Flight {
    pub(super) tiles: Tiles,
    pub(super) anchor: Point,
    pub(super) kernel: Kernel,
    pub(super) catalogue: Catalogue,
    /// Whether the catalogue is still to be made.
    awaits_catalogue: bool,
    /// The tiles that have had cells since the last tidying, and then the ships by velocity.
    groups: Vec<Group>,
    events: BTreeSet<(Time, Event)>,
    /// The events that were left when the stale ones were last dropped.
    live_events: usize,
    /// The whole steps that have passed, and the generations since, which index a ship's frames.
    pub(super) now: Time,
    pub(super) frame: usize,
    /// The tiles' count of tidyings when the first group was last emptied, and the cost by then.
    tidyings: u64,
    tidied_at: u64,
    arrivals: Vec<Place>,
    passing: Passing,
    /// About the nanoseconds that all its work has taken. It is the same on every machine.
    pub(super) cost: u64,
}

impl Flight {
    /// No cells, with coordinates that count from `anchor`. Without `lifts`, all cells stay in tiles.
    pub(super) fn new(kernel: &Kernel, anchor: Point, lifts: bool) -> Self {
        Self {
            tiles: Tiles::at(kernel.clone(), anchor.clone()),
            anchor,
            kernel: kernel.clone(),
            catalogue: Catalogue::empty(),
            awaits_catalogue: lifts,
            groups: Vec::new(),
            events: BTreeSet::new(),
            live_events: 0,
            now: 0,
            frame: 0,
            tidyings: 0,
            tidied_at: 0,
            arrivals: Vec::new(),
            passing: Passing::default(),
            cost: 0,
        }
    }

    /// The memory that it fills.
    pub fn bytes(&self) -> u64 {
        let bodies: u64 = self.groups.iter().map(Group::bytes).sum();
        self.tiles.bytes() + bodies + self.events.len() as u64 * EVENT_BYTES
    }

    /// The memory that it needs in order to go on: with room to tidy its tiles, and to be copied out.
    pub fn bytes_needed(&self) -> u64 {
        let ships: usize = self.groups.iter().skip(1).map(Group::len).sum();
        2 * self.tiles.bytes() + (self.bytes() - self.tiles.bytes()).max(ships as u64 * COPY_BYTES)
    }

    /// Makes room for a copy of the cells.
    pub fn drop_indexes(&mut self) {
        self.groups.iter_mut().for_each(Group::drop_indexes);
    }

    /// The ships in flight.
    pub(super) fn ships(&self) -> impl Iterator<Item = Body> {
        self.groups.iter().skip(1).flat_map(Group::bodies)
    }

    /// Advances by `most` generations, or by fewer once that has cost `quota`, and returns how many.
    pub fn advance(
        &mut self,
        mut pool: Option<&mut Pool<SweepScratch>>,
        most: u64,
        odd_start: bool,
        quota: u64,
    ) -> u64 {
        let stop = self.cost.saturating_add(quota);
        let mut done = 0;
        while done < most && self.cost < stop {
            let tiles_made = self.tiles.tiles_made();
            if self.frame == 0 {
                self.prepare_step();
            }
            let whole_steps = (most - done) / STEP as u64;
            if self.frame == 0 && whole_steps > 0 && self.tiles.is_quiet() {
                done += self.skip_quiet_steps(whole_steps) * STEP as u64;
                continue;
            }
            let generations = (most - done).min((STEP - self.frame) as u64) as usize;
            let odd = self.kernel.alternates() && odd_start != (done % 2 == 1);
            let swept = match &mut pool {
                Some(pool) => self.tiles.step(pool, generations, odd),
                None => self.tiles.step_alone(generations, odd),
            };
            self.cost += STEP_COST + swept as u64 * self.kernel.cost();
            self.cost += (self.tiles.tiles_made() - tiles_made) * NEW_TILE_COST;
            done += generations as u64;
            self.now += ((self.frame + generations) / STEP) as Time;
            self.frame = (self.frame + generations) % STEP;
        }
        done
    }

    /// While the tiles are quiet, only ships move. Passes up to `most` steps, and returns how many.
    fn skip_quiet_steps(&mut self, most: u64) -> u64 {
        // A passing ship is compared with the cells in every step.
        let next = if self.passing.is_empty() { self.next_event() } else { self.now + 1 };
        debug_assert!(next > self.now, "the events of this step have been handled");
        let steps = most.min((next - self.now) as u64);
        self.now += steps as Time;
        self.cost += STEP_COST;
        steps
    }

    /// Finds out which ships the rule has, if any are to be lifted.
    pub(super) fn make_catalogue(&mut self) {
        if std::mem::take(&mut self.awaits_catalogue) {
            self.catalogue = Catalogue::new(&self.kernel);
            self.groups = vec![Group::new(&self.catalogue, [0; 2])];
        }
    }

    /// Lifts and lands ships until the coming step is safe.
    #[inline]
    fn prepare_step(&mut self) {
        if self.cost > CATALOGUE_DUE {
            self.make_catalogue();
        }
        if self.catalogue.is_empty() {
            return;
        }
        if self.cost - self.tidied_at > CATALOGUE_DUE + TIDY_COST_PER_BYTE * self.tiles.bytes() {
            self.tiles.tidy();
        }
        if self.tiles.tidyings() != self.tidyings {
            self.forget_tiles();
        }
        if self.events.len() > 2 * self.live_events + MANY_EVENTS {
            self.drop_stale_events();
        }
        self.add_arrivals(true);
        // What has landed may be in the way of other ships.
        while self.handle_due_events() | self.check_passing() {
            self.add_arrivals(false);
        }
    }

    fn next_event(&self) -> Time {
        self.events.first().map_or(Time::MAX, |&(step, _)| step)
    }

    /// After a tidying, when every tile with cells is an arrival again.
    #[cold]
    fn forget_tiles(&mut self) {
        self.groups[TILES] = Group::new(&self.catalogue, [0; 2]);
        self.tidyings = self.tiles.tidyings();
        self.tidied_at = self.cost;
        self.passing.shrink();
    }

    #[cold]
    fn drop_stale_events(&mut self) {
        let mut events = std::mem::take(&mut self.events);
        events.retain(|&(_, event)| self.is_live(event));
        self.live_events = events.len();
        self.events = events;
    }

    /// Makes bodies of the tiles that cells have come into, unless it `lifts` all of those cells.
    #[inline]
    fn add_arrivals(&mut self, lifts: bool) {
        if self.tiles.may_have_arrivals() {
            self.add_listed_arrivals(lifts);
        }
    }

    #[inline(never)]
    fn add_listed_arrivals(&mut self, lifts: bool) {
        let mut arrivals = std::mem::take(&mut self.arrivals);
        self.tiles.arrivals(&mut arrivals);
        if lifts {
            arrivals.iter().for_each(|&place| self.lift_from(place));
        }
        arrivals.retain(|&place| self.tiles.patch(place).is_some());
        for &place in &arrivals {
            self.tiles.mark(place);
            self.groups[TILES].insert(tile_body(place));
            self.cost += LOOK_UP_COST;
        }
        for &place in &arrivals {
            (1..self.groups.len()).for_each(|group| self.warn_ships(place, group));
        }
        self.arrivals = arrivals;
    }

    /// Lifts what ships it can from the tile at `place`.
    fn lift_from(&mut self, place: Place) {
        let Some(patch) = self.tiles.patch(place) else { return };
        if patch.population() > CROWDED {
            return;
        }
        let [left, top] = [patch.x, patch.y];
        for [x, y] in candidates(patch.rows(0)) {
            self.lift([left + x as i64, top + y as i64]);
        }
    }

    /// Lifts the ship that `cell` belongs to, if there is one, and if all else that is near enough to
    /// disturb it is a small salvo of ships that fly the same way.
    fn lift(&mut self, cell: Xy) {
        let mut salvo = Vec::<Body>::new();
        // A cell that is near the salvo and no part of it.
        let mut next = Some(cell);
        while salvo.len() < LARGEST_SALVO
            && let Some(cell) = next
            && let Some(ship) = self.ship_at(cell)
        {
            if salvo.first().is_some_and(|&first| self.velocity(first) != self.velocity(ship)) {
                break;
            }
            self.flip(ship);
            salvo.push(ship);
            next = salvo.iter().find_map(|&ship| {
                self.tiles.any_cell(&ship.surroundings(&self.catalogue, self.now))
            });
        }
        for ship in salvo {
            // Ships of one velocity are never compared again, so they must start apart.
            let touches = |group: usize| self.groups[group].touches(&self.catalogue, ship);
            if next.is_some() || self.group_of(ship).is_some_and(touches) {
                self.flip(ship);
            } else {
                self.launch(ship);
            }
        }
    }

    fn ship_at(&mut self, cell: Xy) -> Option<Body> {
        self.cost += 2 * LOOK_UP_COST;
        let [x, y] = cell.map(|at| at - MIDDLE as i64);
        let (shape, at) = self.catalogue.recognise(&self.tiles.window(x, y, 0))?;
        Some(Body::new(&self.catalogue, shape, [x + at[0], y + at[1]], self.now))
    }

    fn velocity(&self, ship: Body) -> Xy {
        self.catalogue[ship.shape].velocity
    }

    /// Puts `ship` in flight, unless it is already.
    pub(super) fn launch(&mut self, ship: Body) {
        if self.add_ship(ship) {
            self.passing.insert(ship);
        }
    }

    /// Takes `ship` out of flight, and says whether it was in it.
    pub(super) fn remove_ship(&mut self, ship: Body) -> bool {
        self.cost += 3 * LOOK_UP_COST;
        self.passing.remove(ship);
        self.group_of(ship).is_some_and(|group| self.groups[group].remove(ship))
    }

    /// The part of [`Flight::launch`] that is enough while no tile is a body. It says whether the
    /// ship is new.
    pub(super) fn add_ship(&mut self, ship: Body) -> bool {
        let velocity = self.velocity(ship);
        let group = self.group_of(ship).unwrap_or_else(|| {
            self.groups.push(Group::new(&self.catalogue, velocity));
            self.groups.len() - 1
        });
        self.cost += 3 * LOOK_UP_COST;
        let is_new = self.groups[group].insert(ship);
        if is_new && let Some(step) = self.next_ship(ship) {
            self.events.insert((step, Event::ShipNearShip(ship)));
        }
        is_new
    }

    /// Handles the events of this step, and says whether any ship has landed.
    #[inline]
    fn handle_due_events(&mut self) -> bool {
        let mut landed = false;
        while let Some(&(step, event)) = self.events.first()
            && step <= self.now
        {
            self.events.pop_first();
            self.cost += LOOK_UP_COST;
            match event {
                Event::ShipNearTile(ship) if self.passing.contains(ship) => {}
                _ if !self.is_live(event) => {}
                Event::TileNearShip(place, group) => self.warn_ships(place, group.into()),
                Event::ShipNearTile(ship) => self.look_for_tiles(ship),
                Event::ShipNearShip(ship) => match self.next_ship(ship) {
                    Some(step) if step == self.now => landed |= self.land(ship),
                    later => self.events.extend(later.map(|step| (step, event))),
                },
            }
        }
        landed
    }

    /// Lands the passing ships that have cells in their way, and says whether there were any.
    #[inline]
    fn check_passing(&mut self) -> bool {
        self.cost += self.passing.len() as u64 * PROBE_COST;
        let mut landed = false;
        for (ship, around) in self.passing.check(&self.tiles, &self.catalogue, self.now) {
            if around == Contents::Cells {
                landed |= self.land(ship);
            } else {
                self.events.insert((self.now + 1, Event::ShipNearTile(ship)));
            }
        }
        landed
    }

    /// Draws `ship` into the tiles, and says whether it was still in flight.
    fn land(&mut self, ship: Body) -> bool {
        let was_flying = self.remove_ship(ship);
        if was_flying {
            self.flip(ship);
        }
        was_flying
    }

    /// The first step in which `ship` may come near another.
    fn next_ship(&mut self, ship: Body) -> Option<Time> {
        let velocity = self.velocity(ship);
        let mut is_near = false;
        self.cost += self.groups.len() as u64 * LOOK_UP_COST / 2;
        let others = self.groups[1..].iter_mut().filter(|group| group.velocity != velocity);
        let meeting =
            |it: &mut Group| it.meetings(&self.catalogue, ship, self.now, |_| is_near = true);
        let next = others.filter_map(meeting).min();
        if is_near { Some(self.now) } else { next }
    }

    /// Makes `ship` a passing one if it is near a tile, and otherwise has it look out for the next.
    fn look_for_tiles(&mut self, ship: Body) {
        self.cost += 2 * LOOK_UP_COST;
        let mut is_near = false;
        let next = self.groups[TILES].meetings(&self.catalogue, ship, self.now, |_| is_near = true);
        if is_near {
            self.passing.insert(ship);
        } else {
            self.events.extend(next.map(|step| (step, Event::ShipNearTile(ship))));
        }
    }

    /// Makes the ships of `group` that are near the tile at `place` passing ones, and has the tile
    /// look out for the next, unless that must pass another tile first.
    fn warn_ships(&mut self, place: Place, group: usize) {
        self.cost += 2 * LOOK_UP_COST;
        let (ships, warn) = (&mut self.groups[group], |ship| self.passing.insert(ship));
        let Some(step) = ships.meetings(&self.catalogue, tile_body(place), self.now, warn) else {
            return;
        };
        let ((x, y), [dx, dy]) = (place, ships.velocity.map(i64::signum));
        let upstream = [(x - dx, y - dy), (x - dx, y), (x, y - dy)];
        if !upstream.into_iter().all(|place| self.tiles.is_marked(place)) {
            self.events.insert((step, Event::TileNearShip(place, group as u8)));
        }
    }

    /// Whether the body that `event` is about is still there.
    fn is_live(&self, event: Event) -> bool {
        match event {
            Event::TileNearShip(place, _) => self.tiles.is_marked(place),
            Event::ShipNearShip(ship) | Event::ShipNearTile(ship) => {
                self.group_of(ship).is_some_and(|group| self.groups[group].contains(ship))
            }
        }
    }

    fn group_of(&self, body: Body) -> Option<usize> {
        self.groups.iter().position(|group| group.velocity == self.velocity(body))
    }

    /// Draws `ship` into the tiles, or rubs it out.
    fn flip(&mut self, ship: Body) {
        let [x, y] = ship.place(&self.catalogue, self.now);
        self.tiles.flip(x, y, 0, &self.catalogue[ship.shape].frames[0]);
    }
}

fn tile_body(place: Place) -> Body {
    Body { origin: corner(place).map(|at| at - STEP as i64), shape: ShapeId::TILE }
}
