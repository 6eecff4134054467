//! Alan Hensel's letters, which name the shapes that a number of neighbours can make.
//!
//! A ring is the eight neighbours as bits, clockwise from north. Rings that differ by a rotation
//! or a reflection have the same letter. On hexagons a ring has six bits, and the letters are
//! chemistry's: ortho, meta and para.

/// The letters of each count up to four, alphabetically, with one ring of each.
const SHAPES: [(&str, &[u8]); 5] = [
    ("", &[0]),
    ("ce", &[2, 1]),
    ("aceikn", &[3, 10, 5, 17, 9, 34]),
    ("aceijknqry", &[7, 42, 21, 14, 13, 37, 11, 35, 19, 41]),
    ("aceijknqrtwyz", &[15, 170, 85, 27, 53, 45, 46, 39, 23, 57, 54, 43, 51]),
];

/// For each ring, its letter's place in [`letters`].
pub const PLACES: [u8; 256] = {
    let mut places = [0; 256];
    let mut count = 0;
    while count <= 4 {
        let rings = SHAPES[count].1;
        let mut i = 0;
        while i < rings.len() * 8 {
            let turned = rings[i / 8].rotate_left(i as u32 % 4 * 2);
            let ring = if i % 8 < 4 { turned } else { turned.reverse_bits().rotate_left(1) };
            places[ring as usize] = (i / 8) as u8;
            // Above four, a shape takes the letter of its gaps.
            if count < 4 {
                places[!ring as usize] = (i / 8) as u8;
            }
            i += 1;
        }
        count += 1;
    }
    places
};

/// The letters that may follow `count`, alphabetically.
pub fn letters(count: usize) -> &'static str {
    SHAPES[count.min(8 - count)].0
}

/// The letters that may follow `count` on hexagons, alphabetically.
pub fn hexagonal_letters(count: usize) -> &'static str {
    if (2..=4).contains(&count) { "mop" } else { "" }
}

/// The place in [`hexagonal_letters`] of a ring of six.
fn hexagonal_place(ring: u8) -> u8 {
    let ring = if ring.count_ones() > 3 { !ring & 63 } else { ring };
    let turns = (0..6).map(|turn| ((u16::from(ring) * 65) >> turn & 63) as u8);
    match turns.min() {
        Some(0b11 | 0b111) => 1,
        Some(0b1001 | 0b10101) => 2,
        _ => 0,
    }
}

/// One side of a rule, birth or survival.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conditions {
    /// For each count, a bit for each letter that applies.
    pub shapes: [u16; 9],
    pub hexagonal: bool,
}

impl Conditions {
    /// The letters that may follow `count`.
    pub fn letters(&self, count: usize) -> &'static str {
        if self.hexagonal { hexagonal_letters(count) } else { letters(count) }
    }

    /// The bits of every shape of `count` neighbours.
    pub fn all(&self, count: usize) -> u16 {
        (1 << self.letters(count).len().max(1)) - 1
    }

    /// The bit of the letter of `ring`.
    fn letter(&self, ring: u8) -> u16 {
        1 << if self.hexagonal { hexagonal_place(ring) } else { PLACES[usize::from(ring)] }
    }

    pub fn contains(&self, ring: u8) -> bool {
        self.shapes[ring.count_ones() as usize] & self.letter(ring) != 0
    }

    /// Adds `ring`, with all that share its letter.
    pub fn insert(&mut self, ring: u8) {
        self.shapes[ring.count_ones() as usize] |= self.letter(ring);
    }

    /// Digits ascending, letters alphabetical, and the `-` form only where it is shorter or, on
    /// hexagons, as short.
    pub fn spelling(&self) -> String {
        let mut text = String::new();
        for (count, &shapes) in self.shapes.iter().enumerate().filter(|(_, shapes)| **shapes != 0) {
            text.push(char::from(b'0' + count as u8));
            let missing = self.all(count) & !shapes;
            if missing == 0 {
                continue;
            }
            let negated = missing.count_ones() + u32::from(!self.hexagonal) < shapes.count_ones();
            text.extend(negated.then_some('-'));
            let listed = if negated { missing } else { shapes };
            let letters = self.letters(count).chars().enumerate();
            text.extend(letters.filter(|(i, _)| listed >> i & 1 == 1).map(|(_, letter)| letter));
        }
        text
    }
}
