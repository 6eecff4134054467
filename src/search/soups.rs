//! The soups of one run: where the cells of each number come from.

use std::fmt::Write;
use std::ops::Range;

use super::fast::MARGIN;
use super::layout::Strip;
use super::listed::{self, Listed};
use super::plan::Plan;
use super::symmetry::{self, Symmetry};
use crate::analysis::settle::Rows;
use crate::error::Result;
use crate::pattern::Pattern;
use crate::rule::Rule;

/// Catagolue's soups of one root.
pub struct Seeds {
    symmetry: Symmetry,
    root: String,
    is_mirrored: bool,
}

impl Seeds {
    pub fn new(symmetry: Symmetry, root: &str, rule: &Rule) -> Self {
        Self { symmetry, root: root.into(), is_mirrored: symmetry::is_mirrored(rule) }
    }
}

/// Soups of one rule whose numbers follow each other.
pub enum Soups<'a> {
    Seeded { seeds: &'a Seeds, numbers: Range<u64> },
    Listed { patterns: &'a [Listed], first: u64 },
}

/// Memory in which one soup after another is laid out.
#[derive(Default)]
pub struct Scratch {
    seed: String,
    strips: Vec<Strip>,
    rows: Vec<Rows>,
}

impl Soups<'_> {
    pub fn numbers(&self) -> Range<u64> {
        match self {
            Self::Seeded { numbers, .. } => numbers.clone(),
            Self::Listed { patterns, first } => *first..first + patterns.len() as u64,
        }
    }

    /// The soup with this `number`, as a user would be shown it.
    pub fn pattern(&self, number: u64, plan: &Plan) -> Result<Pattern> {
        match self {
            Self::Seeded { seeds, .. } => {
                seeds.symmetry.soup(&format!("{}{number}", seeds.root), plan.rule.clone())
            }
            Self::Listed { patterns, first } => {
                patterns[(number - first) as usize].pattern(&plan.context())
            }
        }
    }

    /// The same soup, as it is run.
    pub fn start(&self, number: u64, plan: &Plan) -> Result<Pattern> {
        let pattern = self.pattern(number, plan)?;
        match self {
            Self::Seeded { .. } => Ok(pattern),
            Self::Listed { .. } => listed::as_soup(&pattern, &plan.context()),
        }
    }

    /// Whether the fast path can take the soup with this `number`.
    pub fn is_small(&self, number: u64) -> bool {
        match self {
            Self::Seeded { .. } => true,
            Self::Listed { patterns, first } => patterns[(number - first) as usize].rows.is_some(),
        }
    }

    /// The cells of a soup that [is small](Self::is_small).
    pub fn rows<'a>(&'a self, number: u64, scratch: &'a mut Scratch) -> &'a [Rows] {
        let seeds = match self {
            Self::Seeded { seeds, .. } => seeds,
            Self::Listed { patterns, first } => {
                return patterns[(number - first) as usize].rows.as_deref().unwrap_or_default();
            }
        };
        let Scratch { seed, strips, rows } = scratch;
        seed.clone_from(&seeds.root);
        _ = write!(seed, "{number}");
        seeds.symmetry.lay_out(seed.as_bytes(), seeds.is_mirrored, strips);
        let columns = strips.chunk_by(|a, b| (a.x, a.y + 1) == (b.x, b.y));
        rows.clear();
        for strips in columns.flat_map(|column| column.chunks(32)) {
            let x = i64::from(strips[0].x) + MARGIN;
            let y = i64::from(strips[0].y) + MARGIN;
            let mut block = Rows { x, y, plane: 0, rows: [0; 32] };
            for (row, strip) in block.rows.iter_mut().zip(strips) {
                *row = strip.bits;
            }
            rows.push(block);
        }
        rows
    }
}
