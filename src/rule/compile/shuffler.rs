//! Random choices that are the same on every run, so that a rule always gets the same circuit.

#[derive(Default)]
pub struct Shuffler(u64);

impl Shuffler {
    pub fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(1).wrapping_mul(0x5851_f42d_4c95_7f2d);
        (((self.0 >> 32) * bound as u64) >> 32) as usize
    }

    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for i in 1..items.len() {
            items.swap(i, self.below(i + 1));
        }
    }
}
