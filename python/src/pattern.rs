//! `lifejump.Pattern`: making, measuring, editing and writing one.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use lifejump::{
    BigUint, Combine, Coverage, EditOptions, Format, Rect, SoupOptions, Symmetry, WriteOptions,
};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PySlice, PyTuple};

use crate::calls::{Callback, cancellable, check_room, editing, reporting};
use crate::convert::{
    self, Int, Memory, Natural, Threads, Value, Window, limits, record, rect, with,
};
use crate::errors::{InputError, OrRaise, warn};
use crate::output::Text;
use crate::rule::{Rule, RuleLike};
use crate::{files, last_universe, lifelib};

/// Cells on the plane at one generation of a rule. x grows to the right and y downwards.
///
/// `text` is RLE, an apgcode, a picture, or the text of any pattern file. `rule` replaces the rule
/// that it names; the default is Life. `keep_history` keeps every state of a History rule,
/// as naming it in `rule` does.
/// A pattern never changes, and may be far larger than memory.
///
/// `p[n]` is the pattern n generations later, `p[x, y]` a cell's state, and `p[x0:x1, y0:y1]` a
/// window. `|`, `&` and `-` combine cells as they do sets, and `^` keeps those whose states differ.
/// Two patterns are equal if they have the same rule and the same cells in the same places.
#[pyclass(frozen, module = "lifejump")]
pub struct Pattern(pub lifejump::Pattern);

#[pymethods]
impl Pattern {
    #[new]
    #[pyo3(signature = (text = "", rule = None, *, keep_history = false))]
    pub fn new(
        py: Python,
        text: &str,
        rule: Option<RuleLike>,
        keep_history: bool,
    ) -> PyResult<Self> {
        if text.is_empty() {
            return Ok(Self(lifejump::Pattern::new(rule.unwrap_or_default().0)));
        }
        files::parse(py, text, files::read_options(rule, None, keep_history)).map(Self)
    }

    /// Catagolue's soup for `seed`, such as one of `SearchResult.samples`.
    #[staticmethod]
    #[pyo3(signature = (seed, *, symmetry = "C1", rule = None))]
    fn from_seed(py: Python, seed: &str, symmetry: &str, rule: Option<RuleLike>) -> PyResult<Self> {
        let symmetry: Symmetry = symmetry.parse().or_raise()?;
        cancellable(py, |_| symmetry.soup(seed, rule.unwrap_or_default().0)).map(Self)
    }

    /// A random rectangle, the same for the same `seed` on every machine.
    #[staticmethod]
    #[pyo3(signature = (width, height, *, seed = Natural(0), density = 0.5, rule = None))]
    #[pyo3(text_signature = "(width, height, *, seed=0, density=0.5, rule=None)")]
    fn soup(
        py: Python,
        width: Natural<u32>,
        height: Natural<u32>,
        seed: Natural<u64>,
        density: f64,
        rule: Option<RuleLike>,
    ) -> PyResult<Self> {
        let options =
            SoupOptions::default().seed(seed.0).density(density).rule(rule.unwrap_or_default().0);
        cancellable(py, |context| options.context(context).generate(width.0, height.0)).map(Self)
    }

    /// The rule that the cells follow.
    #[getter]
    fn rule(&self) -> Rule {
        Rule(self.0.rule().clone())
    }

    /// The generation that the cells are at.
    #[getter]
    fn generation(&self) -> Int {
        self.0.generation().clone().into()
    }

    /// The name, or `None`.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.0.name()
    }

    /// The lines of comment.
    #[getter]
    fn comments(&self) -> Vec<String> {
        self.0.comments().to_vec()
    }

    /// The number of cells whose state is not 0.
    #[getter]
    fn population(&self) -> Int {
        self.0.population().into()
    }

    /// The number of cells of each state other than 0 that some cell has.
    #[getter]
    fn state_populations(&self) -> BTreeMap<u8, Int> {
        convert::populations(self.0.state_populations())
    }

    /// The smallest `Rect` around the cells, or `None` if there are none.
    #[getter]
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        rect(py, self.0.bounds())
    }

    /// A fingerprint of the cells that does not depend on where they lie.
    #[getter]
    fn digest(&self, py: Python) -> PyResult<String> {
        self.digesting(py, |options| Ok(options.digest(&self.0)?.to_string()))
    }

    /// A `digest` that is also the same in every orientation that the rule has.
    #[getter]
    fn canonical_digest(&self, py: Python) -> PyResult<String> {
        editing(py, |options| Ok(options.canonical_digest(&self.0)?.to_string()))
    }

    /// The canonical apgcode, found by running the pattern. `InputError` unless that is periodic.
    #[getter]
    fn apgcode(&self, py: Python) -> PyResult<String> {
        let line = files::to_text(py, &self.0, WriteOptions::new(Format::Apgcode))?;
        Ok(line.to_cow()?.trim_end().into())
    }

    /// Whether empty space is alive, as it can be under B0. The cells are those that differ from it.
    #[getter]
    fn background_is_alive(&self) -> bool {
        self.0.background_is_alive()
    }

    /// The same cells with another rule, generation, name or comments.
    #[pyo3(signature = (*, rule = None, generation = None, name = None, comments = None))]
    pub fn replace(
        &self,
        py: Python,
        rule: Option<RuleLike>,
        generation: Option<Int>,
        name: Option<String>,
        comments: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let pattern = with(self.0.clone(), name, lifejump::Pattern::with_name);
        let pattern = Ok(with(pattern, comments, lifejump::Pattern::with_comments));
        let pattern = with(pattern, generation, |pattern, Int(now)| pattern?.with_generation(now));
        match rule {
            Some(rule) => editing(py, |options| options.with_rule(pattern?, rule.0)).map(Self),
            None => pattern.map(Self).or_raise(),
        }
    }

    /// The pattern exactly `generations` later.
    ///
    /// Unless `threads` or `memory` is given, the memo of a large pattern is kept for the next call,
    /// up to 1 GiB; see `clear_memo`.
    ///
    /// `progress` is called with a `Progress` about 50 times a second, and may raise to stop.
    #[pyo3(signature = (generations, *, progress = None, threads = None, memory = None))]
    fn advanced(
        &self,
        py: Python,
        generations: Int,
        progress: Callback,
        threads: Threads,
        memory: Memory,
    ) -> PyResult<Self> {
        reporting(py, limits(threads, memory), &progress, |context| {
            last_universe::advanced(&self.0, generations.0, context).map(Self)
        })
    }

    /// The pattern with each of its periodic objects as it was `generations` ago.
    ///
    /// `InputError` names a place unless advancing that by `generations` gives these cells.
    fn rewound(&self, py: Python, generations: Int) -> PyResult<Self> {
        editing(py, |options| options.rewound(&self.0, generations.0)).map(Self)
    }

    /// The pattern with `state` in the cell at (`x`, `y`).
    fn with_cell(&self, x: Int, y: Int, state: Natural<u8>) -> PyResult<Self> {
        let mut pattern = self.0.clone();
        pattern.set(x.0, y.0, state.0).or_raise()?;
        Ok(Self(pattern))
    }

    /// Where the states of this pattern and `other` differ, as a `Diff`.
    fn diff<'py>(&self, py: Python<'py>, other: &Self) -> PyResult<Value<'py>> {
        let diff = editing(py, |options| options.diff(&self.0, &other.0))?;
        let [first, second, changed] =
            [diff.only_in_first, diff.only_in_second, diff.changed].map(Int::from);
        record(py, "Diff", (Self(diff.cells), first, second, changed))
    }

    /// The pattern moved `dx` cells to the right and `dy` down.
    fn shifted(&self, dx: Int, dy: Int) -> Self {
        Self(self.0.shifted(dx.0, dy.0))
    }

    /// The pattern with the top-left corner of its bounds at (`x`, `y`).
    fn at(&self, x: Int, y: Int) -> Self {
        Self(self.0.at(x.0, y.0))
    }

    /// The pattern rotated clockwise or reflected about the cell (0, 0), by one of `ORIENTATIONS`.
    fn turned(&self, py: Python, orientation: &str) -> PyResult<Self> {
        let transform = orientation.parse().or_raise()?;
        editing(py, |options| options.transformed(&self.0, transform)).map(Self)
    }

    /// Each cell replaced by the tile `dead` or `alive`, `pitch` cells apart.
    ///
    /// The tiles cover the bounds, an RLE header's box, a bounded grid, and `margin` more cells on each
    /// side; or exactly `window`. A `PatternWarning` says when the pattern will leave them.
    #[pyo3(signature = (dead, alive, pitch, *, margin = None, window = None))]
    fn metafy(
        &self,
        py: Python,
        dead: &Self,
        alive: &Self,
        pitch: Natural<u64>,
        margin: Option<Natural<BigUint>>,
        window: Option<Window>,
    ) -> PyResult<Self> {
        let coverage = match (margin, window) {
            (None, None) => Coverage::default(),
            (Some(margin), None) => Coverage::Margin(margin.0),
            (None, Some(window)) => Coverage::Window(window.0),
            (Some(_), Some(_)) => {
                return Err(InputError::new_err("give margin or window, not both"));
            }
        };
        let metafy = |options: &EditOptions| {
            options.metafy_over(&self.0, &dead.0, &alive.0, pitch.0, &coverage)
        };
        let tiled = editing(py, metafy)?;
        if let Some(note) = tiled.note() {
            warn(py, &[format!("{note}; margin or window gives it more")])?;
        }
        Ok(Self(tiled.pattern))
    }

    /// The pattern as "rle", "text", "mc", "cells", "life105", "life106", "mcell" or "apgcode".
    ///
    /// A `PatternWarning` says if the format loses the rule.
    #[pyo3(signature = (format = "rle"))]
    fn to_text<'py>(&self, py: Python<'py>, format: &str) -> PyResult<Text<'py>> {
        let options = WriteOptions::new(format.parse().or_raise()?);
        let losses = if options.loses_rule(&self.0) { options.losses(&self.0) } else { Vec::new() };
        let text = files::to_text(py, &self.0, options)?;
        warn(py, &losses)?;
        Ok(text)
    }

    /// Replaces the file at `path`, whole or not at all, in the format that its extension names.
    ///
    /// A final `.gz` compresses. More than `max_bytes`, by default 1 GiB, is refused.
    #[pyo3(signature = (path, *, max_bytes = None))]
    fn save(&self, py: Python, path: PathBuf, max_bytes: Option<Natural<u64>>) -> PyResult<()> {
        let options = WriteOptions::for_path(&path).or_raise()?;
        files::save(
            py,
            &self.0,
            &path,
            with(options, max_bytes.map(|most| most.0), WriteOptions::max_bytes),
        )
    }

    fn __getitem__<'py>(&self, key: &Value<'py>) -> PyResult<Value<'py>> {
        let py = key.py();
        if !key.is_instance_of::<PyTuple>() {
            return self.advanced(py, key.extract()?, None, None, None)?.into_bound_py_any(py);
        }
        let (x, y): (Value, Value) = key.extract()?;
        if !x.is_instance_of::<PySlice>() && !y.is_instance_of::<PySlice>() {
            return self.0.get(x.extract::<Int>()?.0, y.extract::<Int>()?.0).into_bound_py_any(py);
        }
        let all = self.0.bounds().unwrap_or(Rect::new(0, 0, 0, 0));
        let ((x, width), (y, height)) =
            (convert::interval(&x, all.x, all.width)?, convert::interval(&y, all.y, all.height)?);
        let window = Rect::new(x, y, width, height);
        editing(py, |options| options.crop(&self.0, &window).map(Self))?.into_bound_py_any(py)
    }

    fn __contains__(&self, cell: &Value) -> PyResult<bool> {
        if cell.is_instance_of::<Self>() {
            return Err(lifelib::pattern_in_pattern());
        }
        let [Int(x), Int(y)] = cell.extract()?;
        Ok(self.0.get(x, y) != 0)
    }

    fn __bool__(&self) -> bool {
        !self.0.is_empty()
    }

    fn __or__(&self, py: Python, other: &Self) -> PyResult<Self> {
        self.combined(py, other, Combine::Union)
    }

    fn __and__(&self, py: Python, other: &Self) -> PyResult<Self> {
        self.combined(py, other, Combine::Intersection)
    }

    fn __sub__(&self, py: Python, other: &Self) -> PyResult<Self> {
        self.combined(py, other, Combine::Difference)
    }

    fn __xor__(&self, py: Python, other: &Self) -> PyResult<Self> {
        self.combined(py, other, Combine::Unlike)
    }

    fn __eq__(&self, py: Python, other: &Self) -> PyResult<bool> {
        let larger = std::cmp::max_by_key(self, other, |pattern| pattern.0.memory());
        larger.digesting(py, |options| options.are_equal(&self.0, &other.0))
    }

    fn __hash__(&self, py: Python) -> PyResult<u64> {
        let mut hasher = DefaultHasher::new();
        let digest = self.digesting(py, |options| options.digest(&self.0))?;
        (self.0.rule(), self.0.bounds(), digest).hash(&mut hasher);
        Ok(hasher.finish())
    }

    fn __sizeof__(&self) -> u64 {
        size_of::<Self>() as u64 + self.0.memory()
    }

    fn __repr__(&self) -> String {
        let name = self.0.name().map(|name| format!(" {name:?}")).unwrap_or_default();
        let (rule, generation, population) =
            (self.0.rule(), self.0.generation(), self.0.population());
        format!("<Pattern{name} of {population} cells in {rule} at generation {generation}>")
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Value<'py>, Value<'py>)> {
        let fields = (
            files::bare_cells(py, &self.0)?,
            self.rule(),
            self.generation(),
            self.name(),
            self.comments(),
            rect(py, self.0.header_box().cloned())?,
        );
        Ok((
            py.import("lifejump._native")?.getattr("unpickle_pattern")?,
            fields.into_bound_py_any(py)?,
        ))
    }
}

impl Pattern {
    /// Runs `work`, which takes the digest. That may fill as much memory as the cells do.
    fn digesting<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&EditOptions) -> lifejump::Result<T> + Send,
    ) -> PyResult<T> {
        // Setting up a call that can be stopped would take longer than the work.
        const SMALL_BYTES: u64 = 1 << 20;
        if self.0.memory() < SMALL_BYTES {
            return py.detach(|| work(&EditOptions::default())).or_raise();
        }
        check_room(self.0.memory())?;
        editing(py, work)
    }

    fn combined(&self, py: Python, other: &Self, how: Combine) -> PyResult<Self> {
        editing(py, |options| options.combine(&self.0, &other.0, how)).map(Self)
    }
}
