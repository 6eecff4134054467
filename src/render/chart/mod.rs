//! The chart of population against time.
//!
//! A [`Chart`] keeps only what each column of pixels needs, however many samples it is given. It
//! lays itself out as a list of [`Mark`]s, which [`svg`] and [`raster`] both draw.

mod axis;
mod mark;
mod raster;
mod svg;

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::RangeInclusive;

use num_bigint::BigUint;

use self::axis::Axis;
use self::mark::{Anchor, INK, Mark, Place};
use super::palette::Rgb;
use crate::error::{Result, printable};

// The edges of the area that holds the curve.
const LEFT: f64 = 120.0;
const RIGHT: f64 = 910.0;
const TOP: f64 = 50.0;
const BOTTOM: f64 = 470.0;

const MAX_TITLE: usize = 100;

const GRID: Rgb = [225, 228, 232];
const CURVE: Rgb = [9, 105, 218];

/// Which axes of a [`Chart`] are logarithmic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Axes {
    /// Neither.
    #[default]
    Linear,
    /// Both.
    Log,
    /// That of time.
    LogX,
    /// That of the population.
    LogY,
}

/// A chart of population against time, which takes any number of samples of any size.
///
/// ```
/// use lifejump::render::{Axes, Chart};
/// use lifejump::{Series, Spacing, Universe};
///
/// let mut chart = Chart::new("R-pentomino", &0u8.into(), &1103u32.into(), Axes::Log);
/// for sample in Series::new(Universe::new("b2o$2o$bo!".parse()?), 1103, Spacing::Doubling)? {
///     let sample = sample?;
///     chart.add(&sample.generation, &sample.population);
/// }
/// chart.write_svg(Vec::new())?;
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Debug)]
pub struct Chart {
    title: String,
    generations: RangeInclusive<BigUint>,
    time: Axis,
    /// What is taken off each generation before it is placed.
    epoch: BigUint,
    log_population: bool,
    /// For each column of pixels, its first, least, greatest and last sample: x and population.
    columns: BTreeMap<u32, [(f64, BigUint); 4]>,
}

impl Chart {
    /// An empty chart of the generations from `first` to `last`.
    pub fn new(title: &str, first: &BigUint, last: &BigUint, axes: Axes) -> Self {
        let last = last.max(first);
        let (epoch, time) = match axes {
            Axes::Linear | Axes::LogY => (BigUint::ZERO, Axis::linear("generation", first, last)),
            Axes::Log | Axes::LogX => {
                let name = match first.bits() {
                    0 => "generation".into(),
                    _ => format!("generations after {}", axis::exact(first)),
                };
                (first.clone(), Axis::logarithmic(&name, &1u8.into(), &(last - first)))
            }
        };
        Self {
            title: printable(title).chars().take(MAX_TITLE).collect(),
            generations: first.clone()..=last.clone(),
            time,
            epoch,
            log_population: matches!(axes, Axes::Log | Axes::LogY),
            columns: BTreeMap::new(),
        }
    }

    /// Adds the next sample, unless it is outside the chart's generations. A logarithmic axis has
    /// no place for zero, which is left out.
    pub fn add(&mut self, generation: &BigUint, population: &BigUint) {
        if !self.generations.contains(generation) {
            return;
        }
        let Some(fraction) = self.time.fraction(&(generation - &self.epoch)) else { return };
        let x = LEFT + fraction * (RIGHT - LEFT);
        let sample = || (x, population.clone());
        let [_, least, greatest, last] =
            self.columns.entry(x as u32).or_insert_with(|| std::array::from_fn(|_| sample()));
        if *population < least.1 {
            *least = sample();
        } else if *population > greatest.1 {
            *greatest = sample();
        }
        *last = sample();
    }

    /// Writes the chart as a PNG of 960 by 540 pixels.
    pub fn write_png(&self, out: impl Write) -> Result<()> {
        raster::write_png(&self.marks(), out).map_err(super::png::failure)
    }

    /// Writes the chart as an SVG.
    pub fn write_svg(&self, mut out: impl Write) -> Result<()> {
        Ok(svg::write(&self.marks(), &mut out)?)
    }

    fn population_axis(&self) -> Axis {
        let values = self.columns.values().flatten().map(|(_, population)| population);
        let shown = values.filter(|value| !self.log_population || value.bits() > 0);
        let one = BigUint::from(1u8);
        let (least, most) = (shown.clone().min().unwrap_or(&one), shown.max().unwrap_or(&one));
        match self.log_population {
            true => Axis::logarithmic("population", least, most),
            false => Axis::linear("population", least, most),
        }
    }

    fn marks(&self) -> Vec<Mark> {
        let population = self.population_axis();
        let height = |fraction: f64| BOTTOM - fraction * (BOTTOM - TOP);
        // A rule on the middle of a pixel is crisp.
        let crisp = |(x, y): Place| (x.floor() + 0.5, y.floor() + 0.5);
        let rule = |places: &[Place], color| Mark::Line {
            places: places.iter().copied().map(crisp).collect(),
            width: 1.0,
            color,
        };
        let text = |place, anchor, text: &str| Mark::Text { place, anchor, text: text.into() };
        let middle = (LEFT + RIGHT) / 2.0;
        let mut marks = vec![
            text((middle, TOP / 2.0), Anchor::Middle, &self.title),
            text((middle, BOTTOM + 46.0), Anchor::Middle, &self.time.name),
            text((20.0, height(0.5)), Anchor::Upwards, &population.name),
        ];
        for (fraction, label) in &self.time.ticks {
            let x = LEFT + fraction * (RIGHT - LEFT);
            marks.push(rule(&[(x, TOP), (x, BOTTOM + 5.0)], GRID));
            marks.push(text((x, BOTTOM + 18.0), Anchor::Middle, label));
        }
        for (fraction, label) in &population.ticks {
            let y = height(*fraction);
            marks.push(rule(&[(LEFT - 5.0, y), (RIGHT, y)], GRID));
            marks.push(text((LEFT - 10.0, y), Anchor::End, label));
        }
        marks.push(rule(&[(LEFT, TOP), (LEFT, BOTTOM), (RIGHT, BOTTOM)], INK));

        let mut samples: Vec<_> = self.columns.values().flatten().collect();
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples.dedup();
        let place = |(x, value): &(f64, BigUint)| Some((*x, height(population.fraction(value)?)));
        let places: Vec<Option<Place>> = samples.into_iter().map(place).collect();
        for run in places.split(Option::is_none).filter(|run| !run.is_empty()) {
            let width = if run.len() == 1 { 5.0 } else { 1.5 };
            marks.push(Mark::Line {
                places: run.iter().flatten().copied().collect(),
                width,
                color: CURVE,
            });
        }
        marks
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_among_many_samples_is_kept() {
        let mut chart = Chart::new("", &BigUint::ZERO, &50_000u32.into(), Axes::Linear);
        for generation in 0..=50_000u32 {
            chart.add(
                &generation.into(),
                &BigUint::from(if generation == 12_345 { 100u8 } else { 0 }),
            );
        }
        let Some(Mark::Line { places, .. }) = chart.marks().pop() else { panic!("no curve") };
        assert!(places.len() < 4 * mark::WIDTH as usize);
        assert_eq!(places.iter().filter(|(_, y)| *y == TOP).count(), 1);
    }
}
