//! Steps the tiles, and lifts and lands ships between periods.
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

use super::lanes::{Body, Group, Period};
use super::shapes::{Catalogue, MIDDLE, NEAR, PERIOD, ShapeId, Vector, candidates};
use crate::direct::{Area, Place, Tiles, Worker, corner};
use crate::geometry::Point;
use crate::kernel::Kernel;
use crate::sys::threads::Pool;

/// The group of the tiles.
const TILES: usize = 0;
/// A tile with more cells than this is not searched for ships.
const CROWDED: u32 = 40;
/// About the nanoseconds of a step without its tiles, and of a look-up among the bodies or cells.
const STEP_COST: u64 = 60;
const LOOK_UP_COST: u64 = 190;
/// The work after which it is worth finding out which ships the rule has.
const CATALOGUE_DUE: u64 = 500_000;
/// Empty tiles keep ships from flying, so they are dropped after this much work for each byte.
const TIDY_COST_PER_BYTE: u64 = 150;
/// About the memory of a ship while it is copied out.
const COPY_BYTES: u64 = 180;
/// About the memory of one event.
const EVENT_BYTES: u64 = 64;

/// Something to look at when its period has come.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Event {
    /// A ship may be near another.
    ShipNearShip(Body),
    /// A ship may be near a tile.
    ShipNearTile(Body),
    /// A tile may be near a ship of this group.
    TileNearShip(Body, u8),
}

/// A ship that flies on although it is near a tile, and is compared with the cells themselves.
struct Passing {
    ship: Body,
    /// The first period in which a cell could come near it.
    safe_until: Period,
    /// The last period in which it is near the tile.
    until: Period,
}

/// Cells on the plane, as tiles and ships in flight.
pub struct Streams {
    pub(super) tiles: Tiles,
    pub(super) anchor: Point,
    pub(super) kernel: Kernel,
    pub(super) catalogue: Catalogue,
    /// Whether the catalogue is still to be made.
    awaits_catalogue: bool,
    /// The tiles that have had cells since the last tidying, and then the ships by velocity.
    groups: Vec<Group>,
    events: BTreeSet<(Period, Event)>,
    /// The whole periods that have passed, and the generations since.
    pub(super) now: Period,
    pub(super) phase: usize,
    /// The tiles' count of tidyings when the first group was last emptied, and the cost by then.
    tidied: (u64, u64),
    arrivals: Vec<Place>,
    passing: Vec<Passing>,
    /// About the nanoseconds that all its work has taken. It is the same on every machine.
    pub(super) cost: u64,
}

impl Streams {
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
            now: 0,
            phase: 0,
            tidied: (0, 0),
            arrivals: Vec::new(),
            passing: Vec::new(),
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
        mut pool: Option<&mut Pool<Worker>>,
        most: u64,
        odd_start: bool,
        quota: u64,
    ) -> u64 {
        let (mut done, stop) = (0, self.cost.saturating_add(quota));
        while done < most && self.cost < stop {
            if self.phase == 0 {
                self.prepare_period();
            }
            if self.tiles.is_quiet() && self.phase == 0 && most - done >= PERIOD as u64 {
                let next =
                    self.passing.iter().fold(self.next_event(), |next, it| next.min(it.safe_until));
                let idle = ((most - done) / PERIOD as u64).min((next - self.now) as u64);
                (self.now, done) = (self.now + idle as Period, done + idle * PERIOD as u64);
                self.cost += STEP_COST;
                continue;
            }
            let generations = (most - done).min((PERIOD - self.phase) as u64) as usize;
            let odd = self.kernel.code().alternates() && odd_start != (done % 2 == 1);
            let swept = match &mut pool {
                Some(pool) => self.tiles.step(pool, generations, odd),
                None => self.tiles.step_alone(generations, odd),
            };
            self.cost += STEP_COST + swept as u64 * self.kernel.cost();
            done += generations as u64;
            self.now += ((self.phase + generations) / PERIOD) as Period;
            self.phase = (self.phase + generations) % PERIOD;
        }
        done
    }

    /// Finds out which ships the rule has, if any are to be lifted.
    pub(super) fn make_catalogue(&mut self) {
        if std::mem::take(&mut self.awaits_catalogue) {
            self.catalogue = Catalogue::new(&self.kernel);
            self.groups = vec![Group::new(&self.catalogue, [0; 2])];
        }
    }

    /// Lifts and lands ships until the coming period is safe.
    #[inline]
    fn prepare_period(&mut self) {
        if self.cost > CATALOGUE_DUE {
            self.make_catalogue();
        }
        if self.catalogue.is_empty() {
            return;
        }
        if self.cost - self.tidied.1
            > CATALOGUE_DUE
                + TIDY_COST_PER_BYTE
                    * (self.tiles.bytes() + self.events.len() as u64 * EVENT_BYTES / 2)
        {
            self.tiles.tidy();
        }
        if self.tiles.tidyings() != self.tidied.0 {
            self.forget_tiles();
        }
        self.add_arrivals(true);
        loop {
            if self.handle_due_events() | self.check_passing() {
                self.add_arrivals(false);
                // What has landed may be in the way of the ships that were let past.
                self.passing.iter_mut().for_each(|passing| passing.safe_until = self.now);
            } else if self.next_event() > self.now {
                break;
            }
        }
    }

    fn next_event(&self) -> Period {
        self.events.first().map_or(Period::MAX, |&(period, _)| period)
    }

    /// After a tidying, when every tile with cells is an arrival again.
    #[cold]
    fn forget_tiles(&mut self) {
        self.groups[TILES] = Group::new(&self.catalogue, [0; 2]);
        let mut events = std::mem::take(&mut self.events);
        events.retain(|&(_, event)| self.is_live(event));
        (self.events, self.tidied) = (events, (self.tiles.tidyings(), self.cost));
    }

    /// Makes bodies of the tiles that cells have come into, unless it `lifts` all of those cells.
    #[inline]
    fn add_arrivals(&mut self, lifts: bool) {
        let mut arrivals = std::mem::take(&mut self.arrivals);
        self.tiles.arrivals(&mut arrivals);
        for &place in arrivals.iter().filter(|_| lifts) {
            let Some(patch) = self.tiles.patch(place).filter(|it| it.population() <= CROWDED)
            else {
                continue;
            };
            let first = [patch.x, patch.y].map(|at| at - MIDDLE as i64);
            for cell in candidates(patch.rows(0)) {
                self.lift([0, 1].map(|axis| first[axis] + cell[axis] as i64));
            }
        }
        for &place in &arrivals {
            if self.tiles.patch(place).is_some() {
                self.add_tile(place);
            }
        }
        self.arrivals = arrivals;
    }

    /// Lifts the ship in the middle of the window from (`x`, `y`), if there is one and it is alone.
    fn lift(&mut self, [x, y]: Vector) {
        self.cost += LOOK_UP_COST;
        let Some((shape, at)) = self.catalogue.recognise(&self.tiles.window(x, y, 0)) else {
            return;
        };
        let ship = Body::new(&self.catalogue, shape, [x + at[0], y + at[1]], self.now);
        // Ships of one velocity are never compared again, so they must start apart.
        if self
            .group_of(ship)
            .is_some_and(|group| self.groups[group].is_near(&self.catalogue, ship))
        {
            return;
        }
        self.flip(ship);
        self.launch(ship);
    }

    /// Puts `ship` in flight, unless it is already.
    pub(super) fn launch(&mut self, ship: Body) {
        if self.add_ship(ship) {
            self.look_for_tiles(ship);
        }
    }

    /// Takes `ship` out of flight, and says whether it was in it.
    pub(super) fn remove_ship(&mut self, ship: Body) -> bool {
        self.cost += 3 * LOOK_UP_COST;
        self.group_of(ship).is_some_and(|group| self.groups[group].remove(ship))
    }

    /// The part of [`Streams::launch`] that is enough while no tile is a body. It says whether the
    /// ship is new.
    pub(super) fn add_ship(&mut self, ship: Body) -> bool {
        let velocity = self.catalogue[ship.shape].velocity;
        let group = self.group_of(ship).unwrap_or_else(|| {
            self.groups.push(Group::new(&self.catalogue, velocity));
            self.groups.len() - 1
        });
        self.cost += 3 * LOOK_UP_COST;
        let is_new = self.groups[group].insert(ship);
        if is_new && let Some(period) = self.next_ship(ship) {
            self.events.insert((period, Event::ShipNearShip(ship)));
        }
        is_new
    }

    fn add_tile(&mut self, place: Place) {
        let tile = tile_body(place);
        self.tiles.mark(place);
        self.groups[TILES].insert(tile);
        self.cost += LOOK_UP_COST;
        (1..self.groups.len()).for_each(|group| self.warn_ships(tile, group));
    }

    /// Handles the events of this period, and says whether any ship has landed.
    #[inline]
    fn handle_due_events(&mut self) -> bool {
        let mut landed = false;
        while let Some(&(period, event)) = self.events.first()
            && period <= self.now
        {
            self.events.pop_first();
            self.cost += LOOK_UP_COST;
            match event {
                _ if !self.is_live(event) => {}
                Event::TileNearShip(tile, group) => self.warn_ships(tile, group.into()),
                Event::ShipNearTile(ship) => self.look_for_tiles(ship),
                Event::ShipNearShip(ship) => match self.next_ship(ship) {
                    Some(period) if period == self.now => landed |= self.land(ship),
                    later => self.events.extend(later.map(|period| (period, event))),
                },
            }
        }
        landed
    }

    /// Lands the passing ships that must or may land, and says whether there were any.
    ///
    /// A ship that landed outside the tiles would add one, and that would land the next ship of its
    /// stream, and so on. So it flies on until it is among them, unless cells are in the way.
    #[inline]
    fn check_passing(&mut self) -> bool {
        let (mut landed, mut passing) = (false, std::mem::take(&mut self.passing));
        passing.retain_mut(|Passing { ship, safe_until, until }| {
            if *safe_until > self.now {
                return true;
            } else if *until < self.now {
                self.events.insert((self.now, Event::ShipNearTile(*ship)));
                return false;
            }
            self.cost += LOOK_UP_COST;
            let is_clear =
                |&periods: &Period| !self.tiles.has_cells_in(&self.reach(*ship, periods));
            let is_among_tiles = self.tiles.is_marked(&self.reach(*ship, 0));
            let Some(safe) = [3, 1].into_iter().filter(|_| !is_among_tiles).find(is_clear) else {
                landed |= self.land(*ship);
                return false;
            };
            *safe_until = self.now + safe;
            true
        });
        self.passing = passing;
        landed
    }

    /// The area from which cells could come near `ship` in the next `periods`. For none, it is its box.
    fn reach(&self, ship: Body, periods: Period) -> Area {
        let [first, last] =
            [0, (periods - 1).max(0)].map(|it| ship.place(&self.catalogue, self.now + it));
        let margin = periods * PERIOD as i64 + NEAR * periods.signum();
        let size = self.catalogue[ship.shape].size;
        Area {
            start: [0, 1].map(|at| first[at].min(last[at]) - margin),
            end: [0, 1].map(|at| first[at].max(last[at]) + size[at] + margin),
        }
    }

    /// Draws `ship` into the tiles, and says whether it was still in flight.
    fn land(&mut self, ship: Body) -> bool {
        let was_flying = self.remove_ship(ship);
        if was_flying {
            self.flip(ship);
        }
        was_flying
    }

    /// The first period in which `ship` may come near another.
    fn next_ship(&mut self, ship: Body) -> Option<Period> {
        let (velocity, mut is_near) = (self.catalogue[ship.shape].velocity, false);
        self.cost += self.groups.len() as u64 * LOOK_UP_COST / 2;
        let others = self.groups[1..].iter_mut().filter(|group| group.velocity != velocity);
        let meeting =
            |it: &mut Group| it.meetings(&self.catalogue, ship, self.now, |_, _| is_near = true);
        let next = others.filter_map(meeting).min();
        if is_near { Some(self.now) } else { next }
    }

    /// Makes `ship` a passing one if it is near a tile, and otherwise has it look out for the next.
    fn look_for_tiles(&mut self, ship: Body) {
        self.cost += 2 * LOOK_UP_COST;
        let mut longest = None;
        let near = |_, periods| longest = longest.max(Some(periods));
        let next = self.groups[TILES].meetings(&self.catalogue, ship, self.now, near);
        match longest {
            Some(periods) => {
                self.passing.push(Passing { ship, safe_until: self.now, until: self.now + periods })
            }
            None => self.events.extend(next.map(|period| (period, Event::ShipNearTile(ship)))),
        }
    }

    /// Has the ships of `group` that are near `tile` look at it, and the tile look out for the next.
    fn warn_ships(&mut self, tile: Body, group: usize) {
        self.cost += 2 * LOOK_UP_COST;
        let warn = |ship, _| _ = self.events.insert((self.now, Event::ShipNearTile(ship)));
        if let Some(period) = self.groups[group].meetings(&self.catalogue, tile, self.now, warn) {
            self.events.insert((period, Event::TileNearShip(tile, group as u8)));
        }
    }

    /// Whether the body that `event` is about is still there.
    fn is_live(&self, event: Event) -> bool {
        let (Event::ShipNearShip(body) | Event::ShipNearTile(body) | Event::TileNearShip(body, _)) =
            event;
        self.group_of(body).is_some_and(|group| self.groups[group].contains(body))
    }

    fn group_of(&self, body: Body) -> Option<usize> {
        self.groups.iter().position(|group| group.velocity == self.catalogue[body.shape].velocity)
    }

    /// Draws `ship` into the tiles, or rubs it out.
    fn flip(&mut self, ship: Body) {
        let [x, y] = ship.place(&self.catalogue, self.now);
        self.tiles.flip(x, y, 0, &self.catalogue[ship.shape].frames[0]);
    }
}

fn tile_body(place: Place) -> Body {
    Body { origin: corner(place).map(|at| at - PERIOD as i64), shape: ShapeId::TILE }
}
