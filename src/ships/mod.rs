//! Direct stepping for machines that keep most of their cells in streams of ships.
//!
//! A self-constructor has a hundred thousand gliders in flight and a few dozen busy spots. A memo
//! sees every piece of one stream beside every piece of another, and tiles pay for every glider in
//! every generation. But a ship with nothing near it only moves. So such ships are *lifted* out of
//! the tiles and kept as coordinates, which cost nothing until the ship is about to meet something.
//! Then it *lands*: it is drawn into the tiles again.
//!
//! The cells are always the union of the tiles and the ships. The invariant: in the next step of
//! four generations, no ship in flight comes within two cells of any other cell. Cells that far apart
//! share no neighbour, so each part evolves as if it were alone.
//!
//! | File | Job |
//! |---|---|
//! | [`shapes`] | The ships of a rule, and how to recognise one |
//! | [`lanes`] | Finds when two things that move in straight lines first meet |
//! | [`flight`] | Steps the tiles, and lifts and lands ships so as to keep the invariant |
//! | [`passing`] | Compares the ships that are near tiles with the cells themselves |
//! | [`convert`], [`neighbourhood`] | Copy cells from and to a tree |
//! | [`slabs`], [`cuts`] | Give distant parts of a machine a thread each |
//! | [`sample`] | Tells from some of its leaves how much of a tree is busy, in flight or still |
//!
//! Keeping streams apart from the rest is the idea of Adam P. Goucher's StreamLife, which does it
//! with two layers of quadtrees.

mod convert;
mod cuts;
mod flight;
mod lanes;
mod neighbourhood;
mod passing;
mod sample;
mod shapes;
mod slabs;

pub use sample::LeafSample;
pub use shapes::{Catalogue, Shape};
pub use slabs::Slabs;

#[cfg(test)]
mod tests;
