//! Writing a pattern in any format.

use std::io::Write;
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use num_bigint::BigUint;
use num_traits::Zero;

use super::kind::{DEFAULT_MEMORY, Format};
use super::output::Output;
use super::{embedded, life, macrocell, mcell, picture, rle, size};
use crate::context::{CancelHandle, Context};
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::tree::Tree;
use crate::tree::runs::Runs;

const DEFAULT_MAX_BYTES: u64 = 1 << 30;

/// How to write a pattern.
///
/// ```
/// use lifejump::{ErrorKind, Format, Pattern, WriteOptions};
///
/// let row: Pattern = "1000000000000000o!".parse()?;
/// let mut bytes = Vec::new();
/// let refused = WriteOptions::new(Format::Text).write(&row, &mut bytes);
/// assert_eq!(refused.unwrap_err().kind(), ErrorKind::Limit);
/// assert!(bytes.is_empty());
///
/// WriteOptions::new(Format::Rle).max_bytes(100).write(&row, &mut bytes)?;
/// assert!(bytes.ends_with(b"\n1000000000000000o!\n"));
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct WriteOptions {
    pub(crate) format: Format,
    gzip: bool,
    max_bytes: u64,
    pub(crate) context: Context,
}

impl WriteOptions {
    /// Writes `format`, uncompressed.
    pub fn new(format: Format) -> Self {
        Self { format, gzip: false, max_bytes: DEFAULT_MAX_BYTES, context: Context::default() }
    }

    /// Whether to compress the output.
    pub fn gzip(self, gzip: bool) -> Self {
        Self { gzip, ..self }
    }

    /// Compresses the output if `path` ends in `.gz`.
    pub(crate) fn gzip_for(self, path: &Path) -> Self {
        self.gzip(path.extension().is_some_and(|end| end.eq_ignore_ascii_case("gz")))
    }

    /// Fails with [`Error::Limit`], having written nothing, if the output is larger than `bytes`
    /// before compression. The default is 1 GiB.
    pub fn max_bytes(self, bytes: u64) -> Self {
        Self { max_bytes: bytes, ..self }
    }

    /// Stops for `context`, which leaves a part of the output in a stream. Fails with [`Error::Memory`]
    /// before it takes more beside the pattern itself than its memory limit, or 4 GiB if it has none.
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Short for a [`context`](Self::context) with this handle.
    pub fn cancel_handle(self, handle: CancelHandle) -> Self {
        Self { context: self.context.cancel_handle(handle), ..self }
    }

    /// Short for a [`context`](Self::context) with this much memory.
    pub fn memory(self, bytes: u64) -> Self {
        Self { context: self.context.with_memory(bytes), ..self }
    }

    /// Writes `pattern` to `stream`, which needs no buffer around it, and flushes it.
    ///
    /// [`Format::Apgcode`] is refused: an apgcode depends on the period, which takes a run to find.
    /// [`export`](Self::export) makes that run.
    pub fn write(&self, pattern: &Pattern, stream: impl Write) -> Result<()> {
        self.context.poll()?;
        let prepared = Prepared::new(pattern, self)?;
        prepared.check_size(self.max_bytes, &self.context)?;
        self.compressed(stream, |out| prepared.write(&mut Output::to(out, &self.context)))
    }

    /// Writes an output that is one `line`.
    pub(crate) fn write_line(&self, line: &str, stream: impl Write) -> Result<()> {
        let bytes = line.len() as u64 + 1;
        if bytes > self.max_bytes {
            return Err(size::too_large(self.format, &bytes.into(), true, self.max_bytes));
        }
        self.compressed(stream, |out| Ok(writeln!(out, "{line}")?))
    }

    fn compressed(
        &self,
        mut stream: impl Write,
        fill: impl FnOnce(&mut dyn Write) -> Result<()>,
    ) -> Result<()> {
        if self.gzip {
            // Higher levels take several times as long as making the text, and gain little on it.
            let mut encoder = GzEncoder::new(&mut stream, Compression::new(3));
            fill(&mut encoder)?;
            encoder.finish()?;
        } else {
            fill(&mut stream)?;
        }
        Ok(stream.flush()?)
    }

    /// Notes for the user if the format cannot hold the pattern's position, generation or rule.
    pub fn losses(&self, pattern: &Pattern) -> Vec<String> {
        use Format::*;
        let format = self.format;
        let moves = || {
            pattern.tree.bounds().is_some_and(|bounds| {
                let board = pattern.rule.grid().filter(|_| format == MCell);
                let corner = board.map(|grid| mcell::corner(&bounds, grid.width, grid.height));
                corner.unwrap_or_default() != Point { x: bounds.x, y: bounds.y }
            })
        };
        let lost = [
            ("position", matches!(format, Text | Cells | MCell | Apgcode) && moves()),
            ("generation", !matches!(format, Rle | Macrocell) && !pattern.generation.is_zero()),
            ("rule", self.loses_rule(pattern)),
        ];
        let lost = Vec::from_iter(lost.into_iter().filter_map(|(what, lost)| lost.then_some(what)));
        let list = match &lost[..] {
            [] => None,
            [only] => Some((*only).to_owned()),
            [others @ .., last] => Some(format!("{} and {last}", others.join(", "))),
        };
        let loss = list
            .map(|list| format!("the {format} format loses the {list}; rle and mc lose nothing"));
        let foreign = (format == Macrocell && pattern.rule.larger().is_some())
            .then(|| "Golly opens no macrocell under Larger than Life; it does open rle".into());
        loss.into_iter().chain(foreign).collect()
    }

    /// Whether a reader would take `pattern` for one of another rule, since the format names none.
    pub fn loses_rule(&self, pattern: &Pattern) -> bool {
        use Format::*;
        matches!(self.format, Text | Cells | Life106 | Apgcode) && pattern.rule != Rule::life()
    }

    /// Whether `pattern` has a name or comments, for which the format has no place.
    pub fn loses_comments(&self, pattern: &Pattern) -> bool {
        use Format::*;
        let has_any = pattern.name.is_some() || !pattern.comments.is_empty();
        has_any && matches!(self.format, Text | Life106 | Apgcode)
    }
}

/// A pattern that is ready to be written, or to have its bytes counted.
struct Prepared<'a> {
    format: Format,
    rule: &'a Rule,
    header: String,
    tree: Tree,
    /// Of no size if there are no cells, or if the format has no use for it.
    bounds: Rect,
    memory: u64,
}

impl<'a> Prepared<'a> {
    fn new(pattern: &'a Pattern, options: &WriteOptions) -> Result<Self> {
        let format = options.format;
        let limits = options.context.limits;
        let mut memory = limits.memory(limits.memory.unwrap_or(DEFAULT_MEMORY)).memory_left();
        let mut tree = pattern.tree.clone();
        if matches!(format, Format::Cells | Format::Life105 | Format::Life106)
            && pattern.rule.states() > 2
            && let Some(state) = tree.states_used().into_iter().find(|&state| state > 1)
        {
            return Err(Error::Invalid(format!(
                "{format} holds only two states, and the pattern uses state {state}; write rle or mc"
            )));
        }
        let bounds = if format == Format::Macrocell { None } else { tree.bounds() };
        let bounds = bounds.unwrap_or_else(|| Rect::new(0, 0, 0, 0));
        let header = match format {
            Format::Text => String::new(),
            Format::Rle => rle::header(pattern, &bounds),
            Format::Macrocell => macrocell::header(pattern),
            Format::Cells => picture::cells_header(pattern),
            Format::Life105 => life::header_105(pattern),
            Format::Life106 => "#Life 1.06\n".into(),
            Format::MCell => mcell::header(pattern)?,
            Format::Apgcode => {
                let cause = "an apgcode depends on the period; identify the pattern to get it";
                return Err(Error::Invalid(cause.into()));
            }
        };
        // A very long run is cheap to walk only if its equal squares have equal ids.
        let long_runs = || bounds.width.bits() > 24 && pattern.tree.population().bits() > 24;
        if format == Format::Macrocell || long_runs() {
            let centre = if format == Format::Macrocell { &Point::new(0, 1) } else { &tree.origin };
            tree = tree.centred_on(centre, &options.context.clone().with_memory(memory))?;
            memory = memory.saturating_sub(tree.nodes.bytes());
        }
        Ok(Self { format, rule: &pattern.rule, header, tree, bounds, memory })
    }

    fn check_size(&self, limit: u64, context: &Context) -> Result<()> {
        let mut rule_file = Output::counting(u64::MAX, context);
        embedded::write_above(self.rule, self.format, &mut rule_file)?;
        embedded::write_below(self.rule, self.format, &mut rule_file)?;
        let text = self.header.len() as u64 + rule_file.size().saturated();
        let Self { tree, bounds, format, .. } = self;
        let fits = |size: &BigUint| *size <= limit.into();
        if fits(&(size::at_most(tree, bounds, *format) + text)) {
            return Ok(());
        }
        let least = size::at_least(tree, bounds, *format) + text;
        // Few cells are quick to count, however far apart, and that gives the exact size.
        if !fits(&least) && (tree.population().bits() > 16 || least.bits() > 256) {
            return Err(size::too_large(*format, &least, false, limit));
        }
        let mut counter = Output::counting(limit, context);
        let outcome = self.write(&mut counter);
        let size = counter.size().to_big().max(least);
        if fits(&size) || matches!(outcome, Err(Error::Cancelled)) {
            outcome
        } else {
            Err(size::too_large(*format, &size, outcome.is_ok(), limit))
        }
    }

    fn write(&self, output: &mut Output) -> Result<()> {
        output.text(&self.header)?;
        embedded::write_above(self.rule, self.format, output)?;
        let states = self.rule.states();
        match self.format {
            Format::Macrocell => macrocell::write(&self.tree, self.rule, self.memory, output)?,
            Format::Rle | Format::MCell => {
                let mut encoder = rle::Encoder::new(output, self.format, states);
                self.walk(&mut encoder)?;
                encoder.finish();
            }
            _ if self.tree.is_empty() => {}
            Format::Life105 | Format::Life106 => {
                self.walk(&mut life::Writer::new(output, self.format, &self.bounds))?;
                output.push(b'\n');
            }
            Format::Text | Format::Cells | Format::Apgcode => {
                self.walk(&mut picture::Painter::new(output, self.format, states))?;
                output.push(b'\n');
            }
        }
        embedded::write_below(self.rule, self.format, output)?;
        output.flush()
    }

    fn walk(&self, runs: &mut impl Runs) -> Result<()> {
        self.tree.runs(&self.bounds, self.memory, runs)
    }
}

impl Pattern {
    /// Writes the pattern to `stream`, if that takes at most 1 GiB. [`WriteOptions`] offers more.
    pub fn write(&self, stream: impl Write, format: Format) -> Result<()> {
        WriteOptions::new(format).write(self, stream)
    }

    /// The text that [`Pattern::write`] writes.
    ///
    /// ```
    /// use lifejump::{Format, Pattern};
    ///
    /// let glider: Pattern = ".O\n..O\nOOO".parse()?;
    /// assert_eq!(glider.to_text(Format::Rle)?, "x = 3, y = 3, rule = B3/S23\nbo$2bo$3o!\n");
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn to_text(&self, format: Format) -> Result<String> {
        let mut bytes = Vec::new();
        self.write(&mut bytes, format)?;
        String::from_utf8(bytes).map_err(|error| Error::Invalid(error.to_string()))
    }
}
