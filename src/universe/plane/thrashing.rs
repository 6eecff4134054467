//! Notices a jump that collects again and again without getting any further.

use num_bigint::BigUint;

use crate::hashlife::HashLife;
use crate::universe::backend::roughly;

/// A jump is hopeless after this many collections in a row without progress.
const FRUITLESS: u32 = 6;
/// A jump that is heading for fewer collections than this is making progress.
const BEARABLE: f64 = 64.0;

/// How one jump has fared from collection to collection.
pub struct Thrashing {
    collections: u64,
    reached: BigUint,
    progress: f64,
    /// The progress between two collections that is enough, even if part of the pattern waits.
    enough: f64,
    fruitless: u32,
}

impl Thrashing {
    /// For the jump of `length` generations that `life` is about to make.
    pub fn new(life: &HashLife, length: &BigUint) -> Self {
        Self {
            collections: life.work().collections,
            reached: BigUint::ZERO,
            progress: 0.0,
            enough: roughly(length) / BEARABLE,
            fruitless: 0,
        }
    }

    /// Takes note of any new collection.
    pub fn update(&mut self, life: &HashLife) {
        if life.work().collections == self.collections {
            return;
        }
        self.collections = life.work().collections;
        let before = std::mem::replace(&mut self.reached, life.reached());
        // With threads the estimate can fall again, so only a new best counts.
        let gain = life.progress() - self.progress;
        self.progress += gain.max(0.0);
        let is_stuck = self.reached == before && gain < self.enough;
        self.fruitless = if is_stuck { self.fruitless + 1 } else { 0 };
    }

    /// Whether the jump got no further between the last two collections.
    pub fn is_stuck(&self) -> bool {
        self.fruitless > 0
    }

    pub fn is_hopeless(&self) -> bool {
        self.fruitless >= FRUITLESS
    }
}
