//! The ships that fly on although they are near a tile.
//!
//! A ship that landed as soon as it came near the tiles would add one, and that would land the next
//! ship of its stream, and so on. So it is compared with the cells themselves in every period, and
//! lands only when some are in its way.

use hashbrown::HashMap;

use super::lanes::{Body, Period};
use super::shapes::Catalogue;
use crate::direct::{Contents, Probe, Tiles};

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

    /// Takes out the ships that cells could reach in period `now`, and those that have left the
    /// tiles behind. Returns them in order, each with what is around it.
    #[inline]
    pub fn check(
        &mut self,
        tiles: &Tiles,
        catalogue: &Catalogue,
        now: Period,
    ) -> Vec<(Body, Contents)> {
        let mut ended = Vec::new();
        if self.is_empty() {
            return ended;
        }
        tiles.kernel().widened(
            #[inline(always)]
            || {
                for (&ship, probe) in &mut self.0 {
                    let area = ship.surroundings(catalogue, now);
                    match tiles.probe(probe, &area) {
                        Contents::MarkedTile => {}
                        contents => ended.push((ship, contents)),
                    }
                }
            },
        );
        ended.sort_unstable();
        ended.iter().for_each(|&(ship, _)| self.remove(ship));
        ended
    }
}
