//! The set of tiles that are due in one phase.
//!
//! Threads add to it during a sweep by storing a flag, which needs no lock and no branch. The list
//! is made afterwards, at a cost that follows the tiles swept and not all tiles.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use wide::u8x16;

use super::tile::{Links, NOWHERE};

/// The flag that a sweep stores.
pub const WOKEN: u8 = 0x80;
/// The flag of a tile that is known to be in the list.
const LISTED: u8 = WOKEN | 1;
/// The flags that are searched at once.
const GROUP: usize = 64;

/// A set of tiles. Between sweeps, the list holds each tile whose flag is not 0, once.
#[derive(Default)]
pub struct Due {
    /// Padded to whole groups.
    flags: Vec<AtomicU8>,
    list: Vec<u32>,
}

impl Due {
    /// Empties it, and makes room for no tile.
    pub fn reset(&mut self) {
        self.flags.clear();
        self.list.clear();
    }

    /// Makes room for `tile`.
    #[inline]
    pub fn reach(&mut self, tile: usize) {
        if tile >= self.flags.len() {
            self.flags.resize_with((tile + 1).next_multiple_of(GROUP), AtomicU8::default);
        }
    }

    /// Its members, in no particular order.
    #[inline(always)]
    pub fn list(&self) -> &[u32] {
        &self.list
    }

    /// Where a sweep stores [`WOKEN`]. It must call [`Due::collect`] afterwards.
    #[inline(always)]
    pub fn flags(&self) -> &[AtomicU8] {
        &self.flags
    }

    #[inline(always)]
    pub fn contains(&self, tile: usize) -> bool {
        self.flags[tile].load(Relaxed) != 0
    }

    #[inline(always)]
    pub fn insert(&mut self, tile: usize) {
        if std::mem::replace(self.flags[tile].get_mut(), LISTED) == 0 {
            self.list.push(tile as u32);
        }
    }

    /// Keeps only the members that pass `test`.
    pub fn retain(&mut self, mut test: impl FnMut(usize) -> bool) {
        self.list.retain(|&tile| {
            let kept = test(tile as usize);
            *self.flags[tile as usize].get_mut() = if kept { LISTED } else { 0 };
            kept
        });
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        let flags = &mut self.flags[..];
        self.list.drain(..).for_each(|tile| *flags[tile as usize].get_mut() = 0);
    }

    /// Puts the list in order.
    pub fn sort(&mut self) {
        self.list.sort_unstable();
    }

    /// Lists the tiles that were woken by the sweep of the tiles `swept`, whose neighbours are `links`.
    #[inline(always)]
    pub fn collect(&mut self, swept: &[u32], links: &[Links]) {
        let flags = &mut self.flags[..];
        *flags[NOWHERE as usize].get_mut() = 0;
        if flags.len() / GROUP <= swept.len() {
            // Searching all flags gives the tiles in the order of memory.
            self.list.clear();
            for (first, flags) in (0..).step_by(GROUP).zip(flags.as_chunks_mut::<GROUP>().0) {
                let mut bits = 0;
                for (at, flags) in flags.as_chunks_mut::<16>().0.iter_mut().enumerate() {
                    let mut bytes = [0; 16];
                    for (byte, flag) in bytes.iter_mut().zip(flags) {
                        *byte = *flag.get_mut();
                    }
                    bits |= u64::from(u8x16::new(bytes).to_bitmask()) << (16 * at);
                }
                while bits != 0 {
                    self.list.push(first + bits.trailing_zeros());
                    bits &= bits - 1;
                }
            }
            return;
        }
        self.list.iter().for_each(|&tile| *flags[tile as usize].get_mut() = LISTED);
        // Writing every candidate, and moving on only after a new one, needs no branch.
        let mut len = self.list.len();
        self.list.resize(len + 4 * swept.len(), NOWHERE);
        let list = &mut self.list[..];
        for &tile in swept {
            let [across, vertical, diagonal] = links[tile as usize].tiles;
            for candidate in [tile, across, vertical, diagonal] {
                let flag = flags[candidate as usize].get_mut();
                list[len] = candidate;
                len += usize::from(*flag == WOKEN);
                *flag |= *flag >> 7;
            }
        }
        self.list.truncate(len);
    }
}
