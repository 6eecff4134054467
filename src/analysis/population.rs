//! Periods in a population, which prove nothing but tell which proof is worth trying.

use num_bigint::{BigInt, BigUint};

/// A period in the changes of a population that is not shrinking.
#[derive(Clone, Copy)]
pub struct Rhythm {
    pub period: u64,
    pub grows: bool,
}

impl Rhythm {
    /// The least period that the changes in `populations` go through at least twice.
    pub fn of(populations: &[BigUint]) -> Option<Self> {
        let change =
            |pair: &[BigUint]| BigInt::from(pair[1].clone()) - BigInt::from(pair[0].clone());
        let changes: Vec<BigInt> = populations.windows(2).map(change).collect();
        let period =
            (1..=changes.len() / 2).find(|&p| changes[p..] == changes[..changes.len() - p])?;
        let grows = populations[period] > populations[0];
        (populations[period] >= populations[0]).then_some(Self { period: period as u64, grows })
    }
}
