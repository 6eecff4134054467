//! The chart of population against time.
//!
//! A [`Chart`] keeps only what each column of pixels needs, however many samples it is given. It
//! lays itself out as a list of [`Mark`]s, which [`svg`] and [`raster`] both draw.

mod axis;
mod raster;
mod svg;

use std::collections::BTreeMap;
use std::path::Path;

use lifejump::{BigUint, printable};

use self::axis::Axis;
use crate::failure::{Failure, Result};
use crate::output::{Output, has_extension};

const WIDTH: u32 = 960;
const HEIGHT: u32 = 540;

// The edges of the area that holds the curve.
const LEFT: f64 = 120.0;
const RIGHT: f64 = 910.0;
const TOP: f64 = 50.0;
const BOTTOM: f64 = 470.0;

const MAX_TITLE: usize = 100;

type Color = [u8; 3];
const PAPER: Color = [255, 255, 255];
const INK: Color = [36, 41, 47];
const GRID: Color = [225, 228, 232];
const CURVE: Color = [9, 105, 218];

/// Which axes are logarithmic.
#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Scales {
    Linear,
    Log,
    LogX,
    LogY,
}

type Place = (f64, f64);

/// Something to draw, in pixels from the top left.
enum Mark {
    /// Straight pieces through the places, with round ends, so that one place alone is a dot.
    Line { places: Vec<Place>, width: f64, color: Color },
    /// One line of text, whose middle is level with the place.
    Text { place: Place, anchor: Anchor, text: String },
}

#[derive(Clone, Copy, PartialEq)]
enum Anchor {
    Middle,
    End,
    /// Like `Middle`, reading upwards.
    Upwards,
}

/// Samples of a population on their way to a picture.
pub struct Chart {
    title: String,
    time: Axis,
    /// What is taken off each generation before it is placed.
    epoch: BigUint,
    log_population: bool,
    /// For each column of pixels, its first, least, greatest and last sample: x and population.
    columns: BTreeMap<u32, [(f64, BigUint); 4]>,
}

impl Chart {
    /// An empty chart of the generations from `first` to `last`.
    pub fn new(title: &str, first: &BigUint, last: &BigUint, scales: Scales) -> Self {
        let (epoch, time) = match scales {
            Scales::Linear | Scales::LogY => {
                (BigUint::ZERO, Axis::linear("generation", first, last))
            }
            Scales::Log | Scales::LogX => {
                let name = match first.bits() {
                    0 => "generation".into(),
                    _ => format!("generations after {}", axis::exact(first)),
                };
                (first.clone(), Axis::logarithmic(&name, &1u8.into(), &(last - first)))
            }
        };
        Self {
            title: printable(title).chars().take(MAX_TITLE).collect(),
            time,
            epoch,
            log_population: matches!(scales, Scales::Log | Scales::LogY),
            columns: BTreeMap::new(),
        }
    }

    /// Adds the next sample. A logarithmic axis has no place for zero, which is left out.
    pub fn add(&mut self, generation: &BigUint, population: &BigUint) {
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

/// A file for a chart, checked before the work began.
pub struct ChartFile {
    output: Output,
    is_png: bool,
}

impl ChartFile {
    pub fn prepare(path: &Path) -> Result<Self> {
        let is_png = has_extension(path, "png");
        if !is_png && !has_extension(path, "svg") {
            return Err(Failure::usage("a chart is written as SVG or PNG")
                .about(path.display())
                .hint("give --plot a name that ends in .svg or .png"));
        }
        let output = Output::prepare(Some(path))?;
        if Output::stdout().is_same_file(&output) {
            return Err(Failure::usage("the chart would overwrite the rows").about(path.display()));
        }
        Ok(Self { output, is_png })
    }

    pub fn write(&self, chart: &Chart) -> Result<()> {
        let draw = if self.is_png { raster::write_png } else { svg::write };
        self.output.write(|out| Ok(draw(&chart.marks(), out)?))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spike_among_many_samples_is_kept() {
        let mut chart = Chart::new("", &BigUint::ZERO, &50_000u32.into(), Scales::Linear);
        for generation in 0..=50_000u32 {
            chart.add(
                &generation.into(),
                &BigUint::from(if generation == 12_345 { 100u8 } else { 0 }),
            );
        }
        let Some(Mark::Line { places, .. }) = chart.marks().pop() else { panic!("no curve") };
        assert!(places.len() < 4 * WIDTH as usize);
        assert_eq!(places.iter().filter(|(_, y)| *y == TOP).count(), 1);
    }
}
