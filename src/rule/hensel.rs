//! Alan Hensel's letters, which name the shapes that a number of neighbours can make.
//!
//! A ring is the eight neighbours as bits, clockwise from north. Rings that differ by a rotation
//! or a reflection have the same letter.

/// The letters of each count up to four, alphabetically, with one ring of each.
const SHAPES: [(&str, &[u8]); 5] = [
    ("", &[0]),
    ("ce", &[2, 1]),
    ("aceikn", &[3, 10, 5, 17, 9, 34]),
    ("aceijknqry", &[7, 42, 21, 14, 13, 37, 11, 35, 19, 41]),
    ("aceijknqrtwyz", &[15, 170, 85, 27, 53, 45, 46, 39, 23, 57, 54, 43, 51]),
];

/// For each ring, its letter's place in [`letters`].
const PLACES: [u8; 256] = {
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

/// One side of a rule, birth or survival: for each count, a bit for each letter that applies.
#[derive(Clone, Copy, Debug, Default)]
pub struct Conditions(pub [u16; 9]);

impl Conditions {
    /// The bits of every shape of `count` neighbours.
    pub fn all(count: usize) -> u16 {
        (1 << letters(count).len().max(1)) - 1
    }

    pub fn contains(&self, ring: u8) -> bool {
        self.0[ring.count_ones() as usize] >> PLACES[usize::from(ring)] & 1 == 1
    }

    /// Digits ascending, letters alphabetical, and the `-` form only where it is shorter.
    pub fn spelling(&self) -> String {
        let mut text = String::new();
        for (count, &shapes) in self.0.iter().enumerate().filter(|(_, shapes)| **shapes != 0) {
            text.push(char::from(b'0' + count as u8));
            let missing = Self::all(count) & !shapes;
            if missing == 0 {
                continue;
            }
            let negated = missing.count_ones() + 1 < shapes.count_ones();
            text.extend(negated.then_some('-'));
            let listed = if negated { missing } else { shapes };
            let letters = letters(count).chars().enumerate();
            text.extend(letters.filter(|(i, _)| listed >> i & 1 == 1).map(|(_, letter)| letter));
        }
        text
    }
}
