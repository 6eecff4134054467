//! The ships that fly on although they are near a tile.
//!
//! A ship that landed as soon as it came near the tiles would add one, and that would land the next
//! ship of its stream, and so on. So it is compared with the cells themselves in every step, and
//! lands only when some are in its way.

use hashbrown::HashMap;

use super::lanes::{Body, Time};
use super::shapes::Catalogue;
use crate::kernel::{Vector, Work};
use crate::tiles::{Contents, Probe, Tiles};

/// A set of ships in flight.
#[derive(Default)]
pub struct Passing(HashMap<Body, Probe>);

impl Passing {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, ship: Body) -> bool {
        self.0.contains_key(&ship)
    }

    pub fn insert(&mut self, ship: Body) {
        self.0.entry(ship).or_default();
    }

    pub fn remove(&mut self, ship: Body) {
        self.0.remove(&ship);
    }

    /// Gives back spare room, which every check has to pass over.
    pub fn shrink(&mut self) {
        self.0.shrink_to_fit();
    }

    /// Takes out the ships that cells could reach in step `now`, and those that have left the
    /// tiles behind. Returns them in order, each with what is around it.
    #[inline]
    pub fn check(
        &mut self,
        tiles: &Tiles,
        catalogue: &Catalogue,
        now: Time,
    ) -> Vec<(Body, Contents)> {
        let mut ended = Vec::new();
        if self.is_empty() {
            return ended;
        }
        tiles.kernel().cpu().run(Check {
            ships: &mut self.0,
            tiles,
            catalogue,
            now,
            ended: &mut ended,
        });
        ended.sort_unstable();
        ended.iter().for_each(|&(ship, _)| self.remove(ship));
        ended
    }
}

/// The loop of [`Passing::check`].
struct Check<'a> {
    ships: &'a mut HashMap<Body, Probe>,
    tiles: &'a Tiles,
    catalogue: &'a Catalogue,
    now: Time,
    ended: &'a mut Vec<(Body, Contents)>,
}

impl Work for Check<'_> {
    #[inline(always)]
    fn run<V: Vector>(self) {
        for (&ship, probe) in self.ships {
            match self.tiles.probe::<V>(probe, &ship.surroundings(self.catalogue, self.now)) {
                Contents::MarkedTile => {}
                contents => self.ended.push((ship, contents)),
            }
        }
    }
}
