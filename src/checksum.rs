//! The hash by which stored work is told from other work, and from damage.

use std::fmt::Display;

use sha2::{Digest, Sha256};

/// A hash of a list of values as they print. It is stored, so it must be the same in every release.
#[derive(Default)]
pub struct Checksum(Sha256);

impl Checksum {
    /// Appends `value`, which must print as one line.
    pub fn add(&mut self, value: impl Display) {
        self.0.update(format!("{value}\n"));
    }

    /// The first 128 bits of the lines' SHA-256, in hexadecimal.
    pub fn finish(self) -> String {
        self.0.finalize()[..16].iter().map(|byte| format!("{byte:02x}")).collect()
    }
}
