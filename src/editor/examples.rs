//! The patterns to start with.

use super::protocol::Example;
use crate::error::{Error, Result, printable};
use crate::pattern::Pattern;

macro_rules! files {
    ($($id:literal),*) => {
        [$(($id, include_str!(concat!("../../patterns/", $id, ".rle")))),*]
    };
}

const FILES: [(&str, &str); 8] = files![
    "gosper-glider-gun",
    "glider",
    "pulsar",
    "r-pentomino",
    "acorn",
    "lidka",
    "ten-cell-growth",
    "highlife-replicator"
];

pub fn list() -> Result<Vec<Example>> {
    let example = |(id, text): (&'static str, &str)| {
        let pattern: Pattern = text.parse()?;
        let name = pattern.name().unwrap_or(id).into();
        Ok(Example {
            id,
            name,
            description: pattern.comments().last().cloned().unwrap_or_default(),
        })
    };
    FILES.into_iter().map(example).collect()
}

pub fn text(id: &str) -> Result<&'static str> {
    let file = FILES.into_iter().find(|(own, _)| *own == id);
    let unknown = || Error::Invalid(format!("there is no example called {}", printable(id)));
    file.map(|(_, text)| text).ok_or_else(unknown)
}
