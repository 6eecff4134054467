//! A pattern of a list, made ready to be run as a soup.

use super::fast::CENTRE;
use crate::analysis::settle::Rows;
use crate::analysis::{cells, split_mix};
use crate::context::Context;
use crate::error::Result;
use crate::format::Entry;
use crate::geometry::Area;
use crate::pattern::Pattern;
use crate::rule::Rule;

/// RLE with more rows, columns or cells is left to the general reader.
const MAX_SIDE: u32 = 256;
const MAX_CELLS: u32 = 2048;
/// The fingerprint of a pattern with more cells is taken from its digest.
const MAX_HASHED_CELLS: usize = 1 << 16;

pub struct Listed {
    /// Without marks.
    pub rule: Rule,
    /// Its cells for the fast path, if it is small.
    pub rows: Option<Vec<Rows>>,
    /// A hash of its number, rule and cells, whatever form it came in and wherever it lies. It is
    /// stored, so it must be the same in every release.
    pub fingerprint: u64,
    entry: Entry,
}

impl Listed {
    /// The pattern with this `number` in its list. What reading it gives to note is added to `notes`.
    pub fn new(
        entry: Entry,
        number: u64,
        context: &Context,
        notes: &mut Vec<String>,
    ) -> Result<Self> {
        // Building a tree would take a good part of the time that a soup runs for.
        if let Some((rule, text)) = entry.plain_rle()
            && let Some(rows) = rows_of_rle(text)
        {
            return Ok(Self::small(entry, number, rule, rows));
        }
        let loaded = entry.load(context)?;
        let place = entry.line().map(|line| format!("line {line}: ")).unwrap_or_default();
        notes.extend(loaded.notes.iter().map(|note| format!("{place}{note}")));
        let soup = as_soup(&loaded.pattern, context)?;
        let entry = Entry::Pattern(loaded.pattern);
        if let Some(rows) = Rows::of(&soup) {
            return Ok(Self::small(entry, number, soup.rule, rows));
        }
        let fingerprint = fingerprint(number, &soup.rule, hash_of_pattern(&soup));
        Ok(Self { rule: soup.rule, rows: None, fingerprint, entry })
    }

    fn small(entry: Entry, number: u64, rule: Rule, mut rows: Vec<Rows>) -> Self {
        let of_block = |block: &Rows| Some(Area::of_rows(&block.rows)?.moved([block.x, block.y]));
        let bounds = Area::around(rows.iter().filter_map(of_block));
        let Area { start: [left, top], end: [right, bottom] } =
            bounds.unwrap_or(Area::square([0, 0], 0));
        let mut hash = 0u64;
        for block in &mut rows {
            for (y, mut bits) in (block.y..).zip(block.rows) {
                while bits != 0 {
                    let x = block.x + i64::from(bits.trailing_zeros());
                    hash = hash.wrapping_add(hash_of_bit(x - left, y - top, block.plane));
                    bits &= bits - 1;
                }
            }
            block.x += CENTRE - left - (right - left) / 2;
            block.y += CENTRE - top - (bottom - top) / 2;
        }
        Self { fingerprint: fingerprint(number, &rule, hash), rule, rows: Some(rows), entry }
    }

    /// The pattern as the list has it.
    pub fn pattern(&self, context: &Context) -> Result<Pattern> {
        Ok(self.entry.load(context)?.pattern)
    }
}

/// `pattern` at the first generation with its background, and without marks that do nothing.
pub fn as_soup(pattern: &Pattern, context: &Context) -> Result<Pattern> {
    pattern.bare(pattern.tree.clone()).unmarked(context)
}

/// The cells of a small RLE of two states, unless its `text` has anything unusual.
fn rows_of_rle(text: &[u8]) -> Option<Vec<Rows>> {
    let mut blocks: Vec<Rows> = Vec::new();
    let (mut x, mut y, mut count, mut cells) = (0, 0, 0, 0);
    for &byte in text {
        let length = count.max(1);
        match byte {
            b'\n' => continue,
            b'0' if count == 0 => return None,
            b'0'..=b'9' if count < MAX_SIDE => {
                count = 10 * count + u32::from(byte - b'0');
                continue;
            }
            b'b' => x += length,
            b'o' => {
                set_run(&mut blocks, x, y, length);
                x += length;
                cells += length;
            }
            b'$' => {
                x = 0;
                y += length;
            }
            b'!' if count == 0 => return Some(blocks),
            _ => return None,
        }
        count = 0;
        if x > MAX_SIDE || y > MAX_SIDE || cells > MAX_CELLS {
            return None;
        }
    }
    None
}

/// Sets `length` cells from (`x`, `y`) on, in blocks that lie at multiples of 32.
#[inline]
fn set_run(blocks: &mut Vec<Rows>, mut x: u32, y: u32, length: u32) {
    let end = x + length;
    while x < end {
        let (left, top) = (i64::from(x & !31), i64::from(y & !31));
        let known = blocks.iter().rposition(|block| (block.x, block.y) == (left, top));
        let index = known.unwrap_or_else(|| {
            blocks.push(Rows { x: left, y: top, plane: 0, rows: [0; 32] });
            blocks.len() - 1
        });
        let width = (end - x).min(32 - x % 32);
        blocks[index].rows[y as usize % 32] |= u32::MAX >> (32 - width) << (x % 32);
        x += width;
    }
}

/// What [`Listed::small`] would make of the cells, so that it does not matter which patterns are small.
fn hash_of_pattern(pattern: &Pattern) -> u64 {
    let background = u64::from(pattern.rule.is_strobing() && pattern.background_is_alive());
    let Some(cells) = cells::list(&pattern.at(0, 0), MAX_HASHED_CELLS) else {
        return hash_of_text(background, &pattern.digest().to_string());
    };
    let mut hash = background;
    for cell in cells {
        for plane in (0..8).filter(|plane| cell.state >> plane & 1 == 1) {
            hash = hash.wrapping_add(hash_of_bit(cell.x, cell.y, plane));
        }
    }
    hash
}

/// For one bit of a state, at a place that counts from the corner of the pattern.
#[inline]
fn hash_of_bit(x: i64, y: i64, plane: usize) -> u64 {
    split_mix(x as u64 ^ (y as u64).rotate_left(32), plane as u64)
}

fn hash_of_text(seed: u64, text: &str) -> u64 {
    text.bytes().fold(seed, |hash, byte| split_mix(hash, byte.into()))
}

fn fingerprint(number: u64, rule: &Rule, cells: u64) -> u64 {
    let mut hash = split_mix(cells ^ split_mix(number, 0), 0);
    hash = match rule.table_digest() {
        Some(table) => hash_of_text(hash, &table.to_string()),
        None => hash_of_text(hash, rule.name()),
    };
    rule.grid().map_or(hash, |grid| hash_of_text(hash, &grid.to_string()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Format, ReadOptions};

    #[test]
    fn plain_rle_gives_the_cells_that_the_general_reader_does() {
        for seed in 0..40 {
            let width = 1 + seed as u32 * 3;
            let soup = crate::SoupOptions::default().seed(seed).density(0.9);
            let soup = soup.generate(width, 41 - seed as u32).unwrap();
            let text = soup.at(0, 0).to_text(Format::Rle).unwrap();
            let mut list = ReadOptions::default().read_list(std::io::Cursor::new(text)).unwrap();
            let entry = list.next_entry(&Context::default()).unwrap().unwrap();
            let listed = Listed::new(entry, 7, &Context::default(), &mut Vec::new()).unwrap();
            assert!(matches!(listed.entry, Entry::Text(_)), "{seed}");
            assert_eq!(listed.fingerprint, fingerprint(7, &soup.rule, hash_of_pattern(&soup)));
        }
        for unusual in ["0o!", "2!", "3o", "A!", "o b!", "300o!", "99999999999o!"] {
            assert!(rows_of_rle(unusual.as_bytes()).is_none(), "{unusual}");
        }
    }
}
