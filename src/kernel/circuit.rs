//! Interprets a rule's [`Routine`], each instruction on a strip of rows at a time.

use super::life::{across, add};
use super::routine::{Instruction, Operation, Place, Routine, SHEET, STRIP, TOP};
use super::vector::Vector;

impl Routine {
    /// Advances the first `count` rows of the state's sheets as [`life::step`](super::life::step)
    /// does, but makes only the first [`STRIP`] new rows of every `stride`.
    #[inline(always)]
    pub fn step<V: Vector>(&self, memory: &mut [V], count: usize, stride: usize) {
        self.survey(memory, count);
        let mut strip = [V::zeroed(); STRIP];
        for y in (TOP as u32..(TOP + count - 2) as u32).step_by(stride) {
            for Instruction { load, operation, operands, store } in &self.instructions {
                let rows = |place: &Place| place.start(y)..place.start(y) + STRIP;
                if let Some(place) = load {
                    strip.copy_from_slice(&memory[rows(place)]);
                }
                macro_rules! each_row {
                    ($x:pat $(, $name:ident = $which:literal)* => $value:expr) => {{
                        $(let $name = &memory[rows(&operands[$which])];)*
                        for index in 0..STRIP {
                            let $x = strip[index];
                            $(let $name = $name[index];)*
                            strip[index] = $value;
                        }
                    }};
                }
                match operation {
                    Operation::Keep => {}
                    Operation::Zero => each_row!(_ => V::zeroed()),
                    Operation::Not => each_row!(x => x ^ V::ones()),
                    Operation::And => each_row!(x, a = 0 => x & a),
                    Operation::Or => each_row!(x, a = 0 => x | a),
                    Operation::Xor => each_row!(x, a = 0 => x ^ a),
                    Operation::AndNot => each_row!(x, a = 0 => x.and_not(a)),
                    Operation::NotAnd => each_row!(x, a = 0 => a.and_not(x)),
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
    fn survey<V: Vector>(&self, memory: &mut [V], count: usize) {
        let (states, derived) = memory.as_chunks_mut::<SHEET>().0.split_at_mut(self.planes);
        let [west, alive, east, ones, twos, fours, eights, ..] = derived else { return };
        let valid = TOP..(TOP + count).min(SHEET);
        if self.needs_alive {
            for y in valid.clone() {
                alive[y] = states[0][y];
                for higher in &states[1..] {
                    alive[y] = alive[y].and_not(higher[y]);
                }
            }
        }
        let alive = if self.needs_alive { &*alive } else { &states[0] };
        if self.needs_sides {
            for y in valid.clone() {
                (west[y], east[y]) = (alive[y].west(), alive[y].east());
            }
        }
        if self.needs_totals {
            let (mut above, mut middle) = (across(alive[TOP]), across(alive[TOP + 1]));
            for y in TOP + 1..valid.end - 1 {
                let below = across(alive[y + 1]);
                let [one, carry] = add(above[0], middle[0], below[0]);
                let [two, four] = add(above[1], middle[1], below[1]);
                let both = two & carry;
                (ones[y], twos[y], fours[y], eights[y]) =
                    (one, two ^ carry, four ^ both, four & both);
                (above, middle) = (middle, below);
            }
        }
    }
}
