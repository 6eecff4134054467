//! The set of tiles that are due in one half.
//!
//! Threads add to it during a sweep by storing a flag, which needs no lock and no branch. The list
//! is made afterwards, at a cost that follows the tiles swept and not all tiles.
#![allow(unsafe_code)]

use std::sync::atomic::AtomicU8;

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
    flags: Vec<u8>,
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
            self.flags.resize((tile + 1).next_multiple_of(GROUP), 0);
        }
    }

    /// Its members, in no particular order.
    #[inline(always)]
    pub fn list(&self) -> &[u32] {
        &self.list
    }

    /// Where a sweep stores [`WOKEN`]. It must call [`Due::collect`] afterwards.
    #[inline(always)]
    pub fn flags(&mut self) -> &[AtomicU8] {
        // SAFETY: an `AtomicU8` is laid out as a `u8`, and the bytes stay borrowed exclusively.
        unsafe { &*(std::ptr::from_mut(&mut self.flags[..]) as *const [AtomicU8]) }
    }

    #[inline(always)]
    pub fn insert(&mut self, tile: usize) {
        if std::mem::replace(&mut self.flags[tile], LISTED) == 0 {
            self.list.push(tile as u32);
        }
    }

    /// Keeps only the members that pass `test`.
    pub fn retain(&mut self, mut test: impl FnMut(usize) -> bool) {
        self.list.retain(|&tile| {
            let kept = test(tile as usize);
            self.flags[tile as usize] = if kept { LISTED } else { 0 };
            kept
        });
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        let flags = &mut self.flags[..];
        match <&mut [u8; GROUP]>::try_from(&mut *flags) {
            Ok(group) => *group = [0; GROUP],
            Err(_) => self.list.iter().for_each(|&tile| flags[tile as usize] = 0),
        }
        self.list.clear();
    }

    /// Puts the list in order.
    pub fn sort(&mut self) {
        self.list.sort_unstable();
    }

    /// Lists the tiles that were woken by the sweep of the tiles `swept`, whose neighbours are `links`.
    #[inline(always)]
    pub fn collect(&mut self, swept: &[u32], links: &[Links]) {
        let flags = &mut self.flags[..];
        if flags.len() / GROUP <= swept.len() {
            // Searching all flags gives the tiles in the order of memory.
            self.list.clear();
            let (groups, mut first) = (flags.as_chunks::<GROUP>().0, 0);
            for &flags in groups {
                let [a, b, c, d] = bytemuck::cast::<_, [u8x16; 4]>(flags);
                let low = a.to_bitmask() | b.to_bitmask() << 16;
                let high = c.to_bitmask() | d.to_bitmask() << 16;
                let mut bits = u64::from(low) | u64::from(high) << 32;
                bits &= !(u64::from(first == 0) << NOWHERE);
                // Eight at a time, too many or not, spares a branch that is hard to predict.
                let len = self.list.len() + bits.count_ones() as usize;
                while bits != 0 {
                    self.list.extend((0..8).map(|_| {
                        let tile = first + bits.trailing_zeros();
                        bits &= bits.wrapping_sub(1);
                        tile
                    }));
                }
                self.list.truncate(len);
                first += GROUP as u32;
            }
            // Stored before the search, this byte would hold up the wide load until all else is done.
            flags[NOWHERE as usize] = 0;
            return;
        }
        flags[NOWHERE as usize] = 0;
        self.list.iter().for_each(|&tile| flags[tile as usize] = LISTED);
        // Writing every candidate, and moving on only after a new one, needs no branch.
        let mut len = self.list.len();
        self.list.resize(len + 4 * swept.len(), NOWHERE);
        let list = &mut self.list[..];
        for &tile in swept {
            let [across, vertical, diagonal] = links[tile as usize].tiles;
            for candidate in [tile, across, vertical, diagonal] {
                let flag = &mut flags[candidate as usize];
                list[len] = candidate;
                len += usize::from(*flag == WOKEN);
                *flag |= *flag >> 7;
            }
        }
        self.list.truncate(len);
    }
}
