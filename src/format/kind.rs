//! The formats, and their names.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::error::{Error, Result, printable};

/// The memory that reading or writing may take unless the options say otherwise.
pub const DEFAULT_MEMORY: u64 = 4 << 30;

/// A way to write a pattern down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A picture cropped to the live cells, with `o` for each and a space for a dead one.
    Text,
    /// Run-length encoding, with Golly's `#CXRLE` line for position and generation.
    Rle,
    /// Golly's macrocell format, which stores the quadtree and so fits any pattern.
    Macrocell,
    /// LifeWiki's plaintext `.cells`.
    Cells,
    /// Life 1.05: blocks of pictures.
    Life105,
    /// Life 1.06: a line of coordinates for each live cell.
    Life106,
    /// The `.mcl` files of Mirek's Cellebration.
    MCell,
    /// Catagolue's name for a periodic object, such as `xq4_153`.
    Apgcode,
}

impl Format {
    const ALL: [Self; 8] = [
        Self::Text,
        Self::Rle,
        Self::Macrocell,
        Self::Cells,
        Self::Life105,
        Self::Life106,
        Self::MCell,
        Self::Apgcode,
    ];

    /// The short name, which [`str::parse`] reads back.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Rle => "rle",
            Self::Macrocell => "mc",
            Self::Cells => "cells",
            Self::Life105 => "life105",
            Self::Life106 => "life106",
            Self::MCell => "mcell",
            Self::Apgcode => "apgcode",
        }
    }

    /// The format that a file's extension asks for, looking past a final `.gz`.
    ///
    /// This is for choosing what to write. Reading goes by the content alone.
    pub fn from_path(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_ascii_lowercase();
        let (_, extension) = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?;
        extension.parse().ok()
    }
}

impl FromStr for Format {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let known = match name.to_ascii_lowercase().as_str() {
            "txt" => Some(Self::Text),
            "macrocell" => Some(Self::Macrocell),
            "lif" | "life" => Some(Self::Life106),
            "mcl" => Some(Self::MCell),
            name => Self::ALL.into_iter().find(|format| format.name() == name),
        };
        known.ok_or_else(|| {
            let (name, names) = (printable(name), Self::ALL.map(Self::name).join(", "));
            Error::Invalid(format!("no format is called `{name}`; choose from {names}"))
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
