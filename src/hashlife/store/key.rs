//! Four node ids packed for hashing and comparing.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use crate::tree::{NodeId, Quad};

/// A 2x2 square of nodes: the northern pair, then the southern, the western id in the low half.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
pub struct Key(pub [u64; 2]);

impl Key {
    /// The square of these nodes.
    #[inline(always)]
    pub fn new([nw, ne, sw, se]: Quad) -> Self {
        let pair = |west: NodeId, east: NodeId| u64::from(west.0) | u64::from(east.0) << 32;
        Self([pair(nw, ne), pair(sw, se)])
    }

    /// The key that is stored in these words.
    #[inline(always)]
    pub fn load([north, south]: &[AtomicU64; 2]) -> Self {
        Self([north.load(Relaxed), south.load(Relaxed)])
    }

    /// Its nodes.
    #[inline(always)]
    pub fn quad(self) -> Quad {
        let [north, south] = self.0;
        let id = |bits: u64| NodeId(bits as u32);
        [id(north), id(north >> 32), id(south), id(south >> 32)]
    }

    /// Whether all four nodes are empty.
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0[0] | self.0[1] == 0
    }

    /// The square that straddles this one and its neighbour to the east.
    #[inline(always)]
    pub fn beside(self, east: Self) -> Self {
        Self([self.0[0] >> 32 | east.0[0] << 32, self.0[1] >> 32 | east.0[1] << 32])
    }

    /// The square that straddles this one and its neighbour to the south.
    #[inline(always)]
    pub fn above(self, south: Self) -> Self {
        Self([self.0[1], south.0[0]])
    }

    /// The nine overlapping squares in a 2x2 arrangement of squares, in reading order.
    #[inline(always)]
    pub fn nine([nw, ne, sw, se]: [Self; 4]) -> [Self; 9] {
        let (n, s) = (nw.beside(ne), sw.beside(se));
        [nw, n, ne, nw.above(sw), n.above(s), ne.above(se), sw, s, se]
    }

    /// The four overlapping squares in a 3x3 arrangement of nodes.
    #[inline(always)]
    pub fn four(nine: [NodeId; 9]) -> [Self; 4] {
        let square = |nw: usize| Self::new([nine[nw], nine[nw + 1], nine[nw + 3], nine[nw + 4]]);
        [square(0), square(1), square(3), square(4)]
    }

    /// The middle one of [`Key::nine`].
    #[inline(always)]
    pub fn centre(squares: [Self; 4]) -> Self {
        Self::nine(squares)[4]
    }
}

/// The hash of four ids. It uses only 32-bit arithmetic, so that a vector can do many at once.
#[inline(always)]
pub fn hash_ids([nw, ne, sw, se]: [u32; 4]) -> u32 {
    let sum = (nw.wrapping_mul(0x9e37_79b1))
        .wrapping_add(ne.wrapping_mul(0x85eb_ca77))
        .wrapping_add(sw.wrapping_mul(0xc2b2_ae3d))
        .wrapping_add(se.wrapping_mul(0x27d4_eb2f));
    let mixed = (sum ^ sum >> 15).wrapping_mul(0x2c1b_3c6d);
    mixed ^ mixed >> 14
}

/// The hash of an even number of words.
#[inline(always)]
pub fn hash_words(words: impl IntoIterator<Item = [u64; 2]>) -> u64 {
    words.into_iter().fold(0, |hash, [a, b]| {
        let (a, b) = (a ^ hash ^ 0x9e37_79b9_7f4a_7c15, b ^ 0xd1b5_4a32_d192_ed03);
        let product = u128::from(a) * u128::from(b);
        // The factors come in again, so that one which is zero does not erase the other.
        (product as u64 ^ (product >> 64) as u64).wrapping_add(a.rotate_left(32) ^ b)
    })
}
