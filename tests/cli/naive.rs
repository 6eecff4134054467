//! Life from its definition, sharing nothing with the library, as the source of expected output.

use std::collections::{BTreeSet, HashMap};

/// Live cells as (y, x), so that they sort in reading order.
type Cells = BTreeSet<(i32, i32)>;

/// What the challenge expects for `input`: a count, then a grid.
pub fn answer(input: &str) -> String {
    let (count, grid) = input.split_once('\n').unwrap();
    let rows = grid.lines().zip(0..);
    let cells = rows.flat_map(|(row, y)| row.match_indices('o').map(move |(x, _)| (y, x as i32)));
    draw(&(0..count.parse().unwrap()).fold(cells.collect(), |cells, _: u32| step(&cells)))
}

fn step(cells: &Cells) -> Cells {
    let mut neighbours = HashMap::new();
    for (y, x) in cells {
        for (dy, dx) in [(-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1)] {
            *neighbours.entry((y + dy, x + dx)).or_insert(0) += 1;
        }
    }
    neighbours.retain(|cell, count| *count == 3 || *count == 2 && cells.contains(cell));
    neighbours.into_keys().collect()
}

fn draw(cells: &Cells) -> String {
    let (Some(first), Some(last)) = (cells.first(), cells.last()) else { return String::new() };
    let left = cells.iter().map(|cell| cell.1).min().unwrap();
    let mut rows = vec![String::new(); (last.0 - first.0 + 1) as usize];
    for (y, x) in cells {
        let row = &mut rows[(y - first.0) as usize];
        *row += &" ".repeat((x - left) as usize - row.len());
        row.push('o');
    }
    rows.join("\n") + "\n"
}

/// A seeded source of numbers: SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn between(&mut self, least: u64, most: u64) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        least + (z ^ (z >> 31)) % (most - least + 1)
    }

    /// A grid of spaces and `o`, half of it alive.
    pub fn grid(&mut self, width: u64, height: u64) -> String {
        let mut row = |_| {
            let cells = (0..width).map(|_| if self.between(0, 1) == 1 { 'o' } else { ' ' });
            cells.chain(['\n']).collect::<String>()
        };
        (0..height).map(&mut row).collect()
    }
}
