//! Interprets a rule's [`Routine`], each instruction on a strip of rows at a time.

use std::ops::Range;

use super::lanes::{Lanes, Word, add, keep_rows_apart};
use super::routine::{Instruction, Operation, Place, Routine, SHEET, STRIP};

impl Routine {
    /// Advances all the `valid` rows but the first and the last by one generation.
    #[inline(always)]
    pub fn step<W: Word, const N: usize>(&self, memory: &mut [[W; N]], valid: Range<usize>) {
        self.survey(memory, valid.clone());
        let mut strip = [[W::default(); N]; STRIP];
        for y in (valid.start as u32 + 1..valid.end as u32 - 1).step_by(STRIP) {
            for Instruction { load, operation, operands, store } in &self.instructions {
                let rows = |place: &Place| place.start(y)..place.start(y) + STRIP;
                if let Some(place) = load {
                    strip.copy_from_slice(&memory[rows(place)]);
                }
                macro_rules! each_row {
                    ($x:pat $(, $name:ident = $which:literal)* => $value:expr) => {{
                        $(let $name = &memory[rows(&operands[$which])];)*
                        for index in 0..STRIP {
                            let $x = Lanes(strip[index]);
                            $(let $name = Lanes($name[index]);)*
                            strip[index] = $value.0;
                        }
                    }};
                }
                match operation {
                    Operation::Keep => {}
                    Operation::Zero => each_row!(_ => Lanes([W::default(); N])),
                    Operation::Not => each_row!(x => !x),
                    Operation::And => each_row!(x, a = 0 => x & a),
                    Operation::Or => each_row!(x, a = 0 => x | a),
                    Operation::Xor => each_row!(x, a = 0 => x ^ a),
                    Operation::AndNot => each_row!(x, a = 0 => x & !a),
                    Operation::NotAnd => each_row!(x, a = 0 => !x & a),
                    Operation::Choose => each_row!(x, a = 0, b = 1 => (a ^ b) & x ^ b),
                    Operation::Then => each_row!(x, a = 0, b = 1 => (x ^ b) & a ^ b),
                    Operation::Else => each_row!(x, a = 0, b = 1 => (x ^ b) & a ^ x),
                }
                if let Some(place) = store {
                    memory[rows(place)].copy_from_slice(&strip);
                }
            }
        }
    }

    /// Fills the sheets that describe each cell's neighbourhood.
    #[inline(always)]
    fn survey<W: Word, const N: usize>(&self, memory: &mut [[W; N]], valid: Range<usize>) {
        let (states, derived) = memory.as_chunks_mut::<SHEET>().0.split_at_mut(self.planes);
        let [west, alive, east, ones, twos, fours, eights, ..] = derived else { return };
        let valid = valid.start..valid.end.min(SHEET);
        if self.needs_alive {
            alive[valid.clone()].copy_from_slice(&states[0][valid.clone()]);
        }
        for higher in &states[1..] {
            for y in valid.clone() {
                alive[y] = (Lanes(alive[y]) & !Lanes(higher[y])).0;
                keep_rows_apart();
            }
        }
        let alive = if self.needs_alive { &*alive } else { &states[0] };
        if self.needs_sides {
            for y in valid.clone() {
                (west[y], east[y]) = (Lanes(alive[y]).west().0, Lanes(alive[y]).east().0);
                keep_rows_apart();
            }
        }
        if self.needs_totals {
            let mut above = across(alive[valid.start]);
            let mut middle = across(alive[valid.start + 1]);
            for y in valid.start + 1..valid.end - 1 {
                let below = across(alive[y + 1]);
                let [one, carry] = add(above[0], middle[0], below[0]);
                let [two, four] = add(above[1], middle[1], below[1]);
                let both = two & carry;
                (ones[y], twos[y]) = (one.0, (two ^ carry).0);
                (fours[y], eights[y]) = ((four ^ both).0, (four & both).0);
                (above, middle) = (middle, below);
                keep_rows_apart();
            }
        }
    }
}

/// The number of live cells among each cell and the two beside it.
#[inline(always)]
fn across<W: Word, const N: usize>(row: [W; N]) -> [Lanes<W, N>; 2] {
    add(Lanes(row).west(), Lanes(row).east(), Lanes(row))
}
