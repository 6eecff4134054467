//! Tells which tiles have gained cells, at a cost that follows the tiles that changed.

use super::due::Due;

/// The tiles that have been dealt with, and those that may not have been.
#[derive(Default)]
pub struct Arrivals {
    /// Empty until arrivals are first asked for, and until then nothing is noted.
    marked: Vec<bool>,
    /// Holds every tile that has cells and is not marked.
    candidates: Due,
}

impl Arrivals {
    /// Takes note that `tiles` may have changed.
    #[inline(always)]
    pub fn note(&mut self, tiles: &[u32]) {
        for &tile in if self.marked.is_empty() { &[] } else { tiles } {
            // A tile that is too new to have a mark becomes a candidate when it gets one.
            if self.marked.get(tile as usize) == Some(&false) {
                self.candidates.insert(tile as usize);
            }
        }
    }

    /// Marks `tile`, one of `len`.
    pub fn mark(&mut self, tile: usize, len: usize) {
        self.grow(len);
        self.marked[tile] = true;
    }

    /// Whether `tile` is marked.
    pub fn is_marked(&self, tile: usize) -> bool {
        self.marked.get(tile) == Some(&true)
    }

    /// Whether it is known that none of `len` tiles has cells and no mark.
    #[inline(always)]
    pub fn is_settled(&self, len: usize) -> bool {
        self.marked.len() == len && self.candidates.list().is_empty()
    }

    /// Those of `len` tiles that are `occupied` and not marked.
    pub fn list(&mut self, len: usize, occupied: impl Fn(usize) -> bool) -> &[u32] {
        self.grow(len);
        self.candidates.retain(|tile| !self.marked[tile] && occupied(tile));
        self.candidates.list()
    }

    fn grow(&mut self, len: usize) {
        for tile in self.marked.len()..len {
            self.marked.push(false);
            self.candidates.reach(tile);
            self.candidates.insert(tile);
        }
    }
}
