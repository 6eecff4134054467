//! HashLife: the memoized RESULT function on a hash-consed quadtree.
//!
//! No signal is faster than a cell a generation. So a square of side 2s alone decides its central
//! s x s cells for the next s/2 generations, and that centre is the square's *result*. Equal squares
//! have equal ids, so one that was met before, anywhere and at any time, costs one look-up.
//!
//! Read `reference.rs` first: it is the whole algorithm, as a plain recursion. [`result`] is the same
//! in waves, and the other files serve it:
//!
//! | File | Job |
//! |---|---|
//! | [`base_case`] | Steps a square of leaves with the kernel |
//! | [`count`] | Divides any count of generations among the levels |
//! | [`stack`] | The recursion's frames, which are also the collector's roots |
//! | [`parallel`] | Shares the waves among threads |
//! | [`engine`] | All the state |
//! | [`gc`] | Grows or collects the [`store`] when it is full |
//! | [`run`] | One jump: pads the root, runs the waves in time slices, and crops |
//! | [`time_slice`] | Gives one time slice to one thread or to all |
//! | [`progress`] | Tells how far a jump has got |
//! | [`convert`] | Copies cells from and to a tree |
//! | [`leaf`], [`moments`] | Look at the cells without a copy |

pub mod store;

mod base_case;
mod convert;
mod count;
mod engine;
mod gc;
mod leaf;
mod moments;
mod parallel;
mod progress;
#[cfg(test)]
pub mod reference;
mod result;
mod run;
mod stack;
mod time_slice;

pub use count::Stride;
pub use engine::{HashLife, Work};
pub use moments::KnownMoments;
pub use run::Halt;

#[cfg(test)]
mod tests;
