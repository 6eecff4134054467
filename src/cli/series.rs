//! `lifejump series`: population and bounds over time, as CSV and as a chart.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use lifejump::render::{Axes, Chart};
use lifejump::{BigUint, Rect, Sample, Series, Spacing, Universe, parse_count};

use crate::cli::failure::{About, Failure, Result, Status};
use crate::cli::flags::{CommonFlags, CountFlags, FILE_HELP, MAX_OUTPUT};
use crate::cli::input::{self, Reader};
use crate::cli::output::{Output, Stdout, has_extension};
use crate::cli::progress::{Bar, Meter};
use crate::cli::session::Session;
use crate::cli::units;

const EXAMPLES: &str = "\
Examples:
  lifejump series acorn.rle -g 5206 --plot acorn.svg > acorn.csv    every generation, and a chart
  lifejump series gun.rle -g 1e6 --every 3e4                        evenly spaced
  lifejump series breeder.rle -g 10^100 --log --plot growth.png     doubling, on log axes";

const HEADER: &str = "generation,population,x,y,width,height";

/// The length of the shortest row, `0,0,,,0,0`, with its newline.
const LEAST_ROW_BYTES: u32 = 10;

/// No finished row waits longer than this to be printed.
const FLUSH_EVERY: Duration = Duration::from_millis(100);

/// Print population and bounds over time as CSV, and chart the population
#[derive(clap::Args)]
#[command(before_help = EXAMPLES)]
pub struct Args {
    #[arg(help = FILE_HELP)]
    file: PathBuf,

    #[command(flatten)]
    count: CountFlags,

    /// Print a row every K generations, and at the last [default: 1]
    #[arg(long, value_name = "K", value_parser = parse_count, allow_negative_numbers = true)]
    every: Option<BigUint>,

    /// Print rows after 0, 1, 2, 4, 8... generations, and at the last
    #[arg(long, conflicts_with = "every")]
    log: bool,

    /// Measure only the cells in this rectangle; x grows right and y down
    #[arg(long, value_name = "X,Y,W,H", value_parser = units::window, allow_hyphen_values = true)]
    window: Option<Rect>,

    /// Add a column for the population of each state
    #[arg(long)]
    states: bool,

    /// Also draw the population in OUT, a .svg or .png file
    #[arg(long, value_name = "OUT")]
    plot: Option<PathBuf>,

    /// Which of the chart's axes are logarithmic [default: log with --log, else linear]
    #[arg(long, value_name = "AXES", requires = "plot")]
    axes: Option<AxesName>,

    /// Stop with status 3 rather than print more than SIZE [default: 1G]
    #[arg(long, value_name = "SIZE", value_parser = units::size)]
    max_output: Option<u64>,

    #[command(flatten)]
    common: CommonFlags,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum AxesName {
    Linear,
    Log,
    LogX,
    LogY,
}

impl Args {
    pub fn run(self) -> Result<Status> {
        let session = Session::start(&self.common.engine)?;
        let chart_file = self.plot.as_deref().map(chart_file).transpose()?;
        let loaded = Reader::new(&self.common.rules.with_named_marks(), Some(&self.file))?
            .load(&self.file, &session)?;
        let label = input::label(&self.file);
        let count = self.count.count(&loaded).about(&label)?.ok_or_else(|| {
            Failure::usage("a series needs a length").hint("give -g N or --until G")
        })?;
        let spacing = self.spacing(&count)?;

        let pattern = loaded.pattern;
        let (first, last) = (pattern.generation().clone(), pattern.generation() + &count);
        let axes = match self.axes {
            Some(AxesName::LogX) => Axes::LogX,
            Some(AxesName::LogY) => Axes::LogY,
            Some(AxesName::Log) => Axes::Log,
            None if self.log => Axes::Log,
            Some(AxesName::Linear) | None => Axes::Linear,
        };
        let title = format!("{} ({})", pattern.name().unwrap_or(&label), pattern.rule());
        let mut chart = chart_file.as_ref().map(|_| Chart::new(&title, &first, &last, axes));
        // Rows on a terminal are their own progress, and a bar would tear them.
        let bar = if io::stdout().is_terminal() { Bar::new(false) } else { session.bar() };
        let out = Box::new(BufWriter::with_capacity(1 << 16, Stdout));
        let screen = Arc::new(Mutex::new(Screen { out, meter: Meter::new(bar, &first, &last) }));
        let observed = Arc::clone(&screen);
        let context = session.observed(move |progress| {
            let mut screen = lock(&observed);
            // A flush that fails here fails again after the row.
            let _ = screen.out.flush();
            screen.meter.poll(progress)
        });
        let last_state = if self.states { (pattern.rule().states() - 1) as u8 } else { 0 };
        let universe = Universe::with_context(pattern, context);
        let mut series = Series::new(universe, count, spacing)?.states(self.states);
        if let Some(window) = self.window {
            series = series.window(window);
        }

        let mut print = |room| stream(&mut series, last_state, &screen, room, &mut chart);
        let printed = print(self.max_output.unwrap_or(MAX_OUTPUT));
        let flushed = lock(&screen).out.flush();
        match printed.and(flushed.map_err(Failure::from)) {
            // Whoever read the rows has had enough, but the chart is still wanted.
            Err(closed) if closed.status == Status::Done && chart_file.is_some() => {
                lock(&screen).out = Box::new(io::sink());
                print(u64::MAX).about(&label)?;
            }
            outcome => outcome.about(&label)?,
        }
        if let (Some(file), Some(chart)) = (chart_file, chart) {
            let is_png = self.plot.is_some_and(|path| has_extension(&path, "png"));
            file.write(|out| {
                Ok(if is_png { chart.write_png(out) } else { chart.write_svg(out) }?)
            })?;
        }
        session.discard(series);
        Ok(Status::Done)
    }

    fn spacing(&self, count: &BigUint) -> Result<Spacing> {
        if self.log {
            return Ok(Spacing::Doubling);
        }
        let step = self.every.clone().unwrap_or(1u8.into());
        if step == BigUint::ZERO {
            return Err(Failure::usage("--every must be at least 1"));
        }
        let rows = count / &step + 1u8;
        let (bytes, limit) = (&rows * LEAST_ROW_BYTES, self.max_output.unwrap_or(MAX_OUTPUT));
        if bytes > limit.into() {
            let (rows, bytes) = (units::brief(&rows), units::brief(&bytes));
            return Err(Failure::limit(format!(
                "{rows} rows would take at least {bytes} bytes, and the limit is {limit}"
            ))
            .hint("use --log or a larger --every, or raise --max-output"));
        }
        Ok(Spacing::Every(step))
    }
}

fn chart_file(path: &Path) -> Result<Output> {
    if !has_extension(path, "png") && !has_extension(path, "svg") {
        return Err(Failure::usage("a chart is written as SVG or PNG")
            .about(path.display())
            .hint("give --plot a name that ends in .svg or .png"));
    }
    let file = Output::prepare(Some(path))?;
    if Output::stdout().is_same_file(&file) {
        return Err(Failure::usage("the chart would overwrite the rows").about(path.display()));
    }
    Ok(file)
}

/// Where the rows and the progress go. The observer shares it, so that no row waits for a slow one.
struct Screen {
    out: Box<dyn Write + Send>,
    meter: Meter,
}

fn lock(screen: &Mutex<Screen>) -> MutexGuard<'_, Screen> {
    screen.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Prints the rest of `series` in whole lines of at most `limit` bytes in all, and charts it.
/// Each state from 1 to `last_state` has a column.
fn stream(
    series: &mut Series,
    last_state: u8,
    screen: &Mutex<Screen>,
    limit: u64,
    chart: &mut Option<Chart>,
) -> Result<()> {
    let mut room = limit;
    let mut print = |line: &str| {
        room = room.checked_sub(line.len() as u64 + 1).ok_or_else(|| {
            Failure::limit(format!("the next row would pass the limit of {limit} bytes"))
                .hint("use --log or a larger --every, or raise --max-output")
        })?;
        Ok::<(), Failure>(writeln!(lock(screen).out, "{line}")?)
    };
    let state_columns = String::from_iter((1..=last_state).map(|state| format!(",state{state}")));
    print(&format!("{HEADER}{state_columns}"))?;
    let mut flushed = Instant::now();
    let mut reached = None;
    for sample in series {
        let Sample { generation, population, bounds, states, .. } = match (sample, &reached) {
            (Err(error @ lifejump::Error::Cancelled), Some(reached)) => {
                return Err(Failure::from(error).and(format_args!("reached generation {reached}")));
            }
            (sample, _) => sample?,
        };
        if let Some(chart) = chart {
            chart.add(&generation, &population);
        }
        let mut row = match bounds {
            Some(Rect { x, y, width, height }) => {
                format!("{generation},{population},{x},{y},{width},{height}")
            }
            None => format!("{generation},{population},,,0,0"),
        };
        let mut states = states.unwrap_or_default();
        for state in 1..=last_state {
            row += &format!(",{}", states.remove(&state).unwrap_or_default());
        }
        print(&row)?;
        if flushed.elapsed() >= FLUSH_EVERY {
            flushed = Instant::now();
            lock(screen).out.flush()?;
        }
        reached = Some(generation);
    }
    Ok(())
}
