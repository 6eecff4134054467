//! `lifejump.Pattern`, and the `Matches` of one in another.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::PathBuf;

use lifejump::render::FilmOptions;
use lifejump::{
    BigUint, CancelHandle, Combine, EditOptions, FindOptions, IdentifyOptions, Rect, SoupOptions,
    Spacing, Symmetry, Universe, WriteOptions,
};
use numpy::PyArray2;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyList, PySlice, PyTuple};

use crate::calls::{Callback, cancellable, editing, reporting};
use crate::convert::{self, Int, Natural, Value, Window, limits, record, rect, with};
use crate::errors::OrRaise;
use crate::pictures::Look;
use crate::rule::{Rule, RuleLike};
use crate::series::Series;
use crate::{analysis, arrays, files};

type Threads = Option<Natural<usize>>;
type Memory = Option<Natural<u64>>;

/// Cells on the plane at one generation of a rule. x grows to the right and y downwards.
///
/// `text` is RLE, an apgcode, a picture, or the text of any pattern file. `rule` replaces the rule
/// that it names; the default is Life. A pattern never changes, and may be far larger than memory.
///
/// `p[n]` is the pattern n generations later, `p[x, y]` a cell's state, and `p[x0:x1, y0:y1]` a
/// window. `|`, `&`, `-` and `^` combine cells as they do sets. Two patterns are equal if they have
/// the same rule and the same cells in the same places.
#[pyclass(frozen, module = "lifejump")]
pub struct Pattern(pub lifejump::Pattern);

#[pymethods]
impl Pattern {
    #[new]
    #[pyo3(signature = (text = "", rule = None))]
    pub fn new(py: Python, text: &str, rule: Option<RuleLike>) -> PyResult<Self> {
        if text.is_empty() {
            return Ok(Self(lifejump::Pattern::new(rule.unwrap_or_default().0)));
        }
        files::parse(py, text, files::read_options(rule, None, false)).map(Self)
    }

    /// The pattern whose cell (x, y) has the state `array[y, x]`.
    #[staticmethod]
    #[pyo3(signature = (array, rule = None))]
    fn from_numpy(array: &Value, rule: Option<RuleLike>) -> PyResult<Self> {
        arrays::from_numpy(array, rule.unwrap_or_default().0).map(Self)
    }

    /// The pattern of some live (x, y), or of a mapping from (x, y) to states.
    #[staticmethod]
    #[pyo3(signature = (cells, rule = None))]
    fn from_cells(cells: &Value, rule: Option<RuleLike>) -> PyResult<Self> {
        arrays::from_cells(cells, rule.unwrap_or_default().0).map(Self)
    }

    /// Catagolue's soup for `seed`, such as one of `SearchResult.samples`.
    #[staticmethod]
    #[pyo3(signature = (seed, *, symmetry = "C1", rule = None))]
    fn from_seed(seed: &str, symmetry: &str, rule: Option<RuleLike>) -> PyResult<Self> {
        let symmetry: Symmetry = symmetry.parse().or_raise()?;
        symmetry.soup(seed, rule.unwrap_or_default().0).map(Self).or_raise()
    }

    /// A random rectangle, the same for the same `seed` on every machine.
    #[staticmethod]
    #[pyo3(signature = (width, height, *, seed = Natural(0), density = 0.5, rule = None))]
    fn soup(
        py: Python,
        width: Natural<u32>,
        height: Natural<u32>,
        seed: Natural<u64>,
        density: f64,
        rule: Option<RuleLike>,
    ) -> PyResult<Self> {
        let handle = CancelHandle::default();
        let options = SoupOptions::default()
            .seed(seed.0)
            .density(density)
            .rule(rule.unwrap_or_default().0)
            .cancel_handle(handle.clone());
        let generate = || options.generate(width.0, height.0);
        let soup = if width.0.max(height.0) <= 256 {
            generate()
        } else {
            cancellable(py, &handle, generate)?
        };
        soup.map(Self).or_raise()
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

    /// The smallest `Rect` around the cells, or `None` if there are none.
    #[getter]
    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Option<Value<'py>>> {
        rect(py, self.0.bounds())
    }

    /// A fingerprint of the cells that does not depend on where they lie.
    #[getter]
    fn digest(&self) -> String {
        self.0.digest().to_string()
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
        rule: Option<RuleLike>,
        generation: Option<Int>,
        name: Option<String>,
        comments: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let pattern = with(self.0.clone(), name, lifejump::Pattern::with_name);
        let pattern = Ok(with(pattern, comments, lifejump::Pattern::with_comments));
        let pattern = with(pattern, rule, |pattern, rule| pattern?.with_rule(rule.0));
        with(pattern, generation, |pattern, Int(now)| pattern?.with_generation(now))
            .map(Self)
            .or_raise()
    }

    /// The pattern exactly `generations` later. To advance far many times, a `Universe` is faster.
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
        reporting(py, &progress, |reporter| {
            let mut universe = Universe::with_limits(self.0.clone(), limits(threads, memory));
            universe.advance_with(generations.0, |now| reporter.progress(now))?;
            universe.into_pattern().map(Self)
        })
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
        editing(py, &[&self.0], |options| options.transformed(&self.0, transform)).map(Self)
    }

    /// Each cell within the bounds replaced by the tile `dead` or `alive`, `pitch` cells apart.
    fn metafy(&self, py: Python, dead: &Self, alive: &Self, pitch: Natural<u64>) -> PyResult<Self> {
        let handle = CancelHandle::default();
        let options = EditOptions::default().cancel_handle(handle.clone());
        cancellable(py, &handle, || options.metafy(&self.0, &dead.0, &alive.0, pitch.0))?
            .map(Self)
            .or_raise()
    }

    /// The copies of `needle`, in every orientation and phase unless one is named.
    ///
    /// If `isolated`, all other cells that touch a copy must be dead.
    #[pyo3(signature = (needle, *, orientation = None, phase = None, isolated = true))]
    fn find(
        &self,
        py: Python,
        needle: &Self,
        orientation: Option<&str>,
        phase: Option<Natural<u64>>,
        isolated: bool,
    ) -> PyResult<Matches> {
        let handle = CancelHandle::default();
        let options = FindOptions::default().isolated(isolated).cancel_handle(handle.clone());
        let options = with(
            options,
            orientation.map(str::parse).transpose().or_raise()?,
            FindOptions::orientation,
        );
        let options = with(options, phase.map(|phase| phase.0), FindOptions::phase);
        let found = cancellable(py, &handle, || options.find(&needle.0, &self.0))?.or_raise()?;
        Ok(Matches { found, handle })
    }

    /// What the pattern is and what becomes of it, as an `Identity`.
    ///
    /// `period` checks that period in place of searching for one. At a limit the kind is "unknown".
    #[pyo3(signature = (*, period = None, max_generations = None, progress = None, threads = None, memory = None))]
    fn identify<'py>(
        &self,
        py: Python<'py>,
        period: Option<Natural<BigUint>>,
        max_generations: Option<Natural<u64>>,
        progress: Callback,
        threads: Threads,
        memory: Memory,
    ) -> PyResult<Value<'py>> {
        let options = IdentifyOptions::default().limits(limits(threads, memory));
        let options = with(options, period.map(|period| period.0), IdentifyOptions::period);
        let options =
            with(options, max_generations.map(|most| most.0), IdentifyOptions::max_generations);
        let identity = reporting(py, &progress, |reporter| {
            options.identify_with(&self.0, |now| reporter.progress(now))
        })?;
        analysis::identity(py, identity)
    }

    /// The separate parts of the pattern, each as an `Object`, in reading order.
    #[pyo3(signature = (*, progress = None, threads = None, memory = None))]
    fn objects<'py>(
        &self,
        py: Python<'py>,
        progress: Callback,
        threads: Threads,
        memory: Memory,
    ) -> PyResult<Vec<Value<'py>>> {
        let options = IdentifyOptions::default().limits(limits(threads, memory));
        let objects = reporting(py, &progress, |reporter| {
            options.objects_with(&self.0, |now| reporter.progress(now))
        })?;
        objects.into_iter().map(|object| analysis::object(py, object)).collect()
    }

    /// A `Sample` for now, for each `every` generations, and for `generations` from now.
    ///
    /// With `every=None` the steps double. A `window` measures only the cells inside it.
    #[pyo3(signature = (generations, every = Some(Natural(1u8.into())), *, window = None, progress = None, threads = None, memory = None))]
    fn series(
        &self,
        generations: Int,
        every: Option<Natural<BigUint>>,
        window: Option<Window>,
        progress: Callback,
        threads: Threads,
        memory: Memory,
    ) -> PyResult<Series> {
        let universe = Universe::with_limits(self.0.clone(), limits(threads, memory));
        let spacing = every.map_or(Spacing::Doubling, |every| Spacing::Every(every.0));
        let samples = lifejump::Series::new(universe, generations.0, spacing).or_raise()?;
        Ok(Series {
            samples: with(samples, window.map(|window| window.0), lifejump::Series::window),
            progress,
        })
    }

    /// A `dict` from (x, y) to the state of each live cell.
    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        arrays::to_cells(py, &self.0)
    }

    /// The states within the bounds or `window`, as a `uint8` array with a row for each y.
    ///
    /// An array that would not fit in memory is refused before it is allocated.
    #[pyo3(signature = (window = None))]
    fn to_numpy<'py>(
        &self,
        py: Python<'py>,
        window: Option<Window>,
    ) -> PyResult<Bound<'py, PyArray2<u8>>> {
        arrays::to_numpy(py, &self.0, window.map(|window| window.0))
    }

    /// The pattern as "rle", "text", "mc", "cells", "life105", "life106", "mcell" or "apgcode".
    #[pyo3(signature = (format = "rle"))]
    fn to_text(&self, py: Python, format: &str) -> PyResult<String> {
        files::to_text(py, &self.0, WriteOptions::new(format.parse().or_raise()?))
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

    /// A picture as a PNG file. The keywords are those of `Look`.
    #[pyo3(signature = (**look))]
    fn to_png(&self, py: Python, look: Option<&Bound<PyDict>>) -> PyResult<Vec<u8>> {
        Look::new(look)?.png(py, &self.0)
    }

    /// A picture as an SVG file. The keywords are those of `Look`.
    #[pyo3(signature = (**look))]
    fn to_svg(&self, py: Python, look: Option<&Bound<PyDict>>) -> PyResult<String> {
        Look::new(look)?.svg(py, &self.0)
    }

    /// An animation as a GIF file: by default one period, or 100 generations if there is none.
    ///
    /// `progress` is called with the share that is done. Other keywords are those of `Look`.
    #[pyo3(signature = (*, frames = None, step = None, fps = None, progress = None, **look))]
    fn to_gif(
        &self,
        py: Python,
        frames: Option<Natural<u32>>,
        step: Option<Natural<BigUint>>,
        fps: Option<Natural<u32>>,
        progress: Callback,
        look: Option<&Bound<PyDict>>,
    ) -> PyResult<Vec<u8>> {
        let options =
            with(FilmOptions::default(), frames.map(|frames| frames.0), FilmOptions::frames);
        let options = with(options, step.map(|step| step.0), FilmOptions::step);
        let options = with(options, fps.map(|fps| fps.0), FilmOptions::fps);
        Look::new(look)?.gif(py, &self.0, options, &progress)
    }

    fn _repr_png_(&self, py: Python) -> PyResult<Vec<u8>> {
        self.to_png(py, None)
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
        editing(py, &[&self.0], |options| options.crop(&self.0, &window).map(Self))?
            .into_bound_py_any(py)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.cells(py)?.try_iter()
    }

    fn __contains__(&self, cell: [Int; 2]) -> bool {
        let [Int(x), Int(y)] = cell;
        self.0.get(x, y) != 0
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
        self.combined(py, other, Combine::Xor)
    }

    fn __eq__(&self, py: Python, other: &Self) -> bool {
        py.detach(|| self.0 == other.0)
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.0.hash(&mut hasher);
        hasher.finish()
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
        );
        Ok((
            py.import("lifejump._native")?.getattr("unpickle_pattern")?,
            fields.into_bound_py_any(py)?,
        ))
    }
}

impl Pattern {
    fn combined(&self, py: Python, other: &Self, how: Combine) -> PyResult<Self> {
        editing(py, &[&self.0, &other.0], |options| options.combine(&self.0, &other.0, how))
            .map(Self)
    }
}

/// All the copies of an object in a pattern, however many they are. `Pattern.find` makes one.
///
/// Iterating gives each as a `Match`, in reading order, and is refused if they are too many to list.
#[pyclass(frozen, module = "lifejump")]
pub struct Matches {
    found: lifejump::Matches,
    handle: CancelHandle,
}

#[pymethods]
impl Matches {
    /// How many there are.
    #[getter]
    fn count(&self) -> Int {
        self.found.count().into()
    }

    /// The pattern with `new` in place of each match, turned and moved as the needle is.
    fn replaced(&self, py: Python, new: &Pattern) -> PyResult<Pattern> {
        cancellable(py, &self.handle, || self.found.replaced(&new.0))?.map(Pattern).or_raise()
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        let list = PyList::empty(py);
        for found in cancellable(py, &self.handle, || self.found.list())?.or_raise()? {
            let (x, y) = (Int(found.position.x), Int(found.position.y));
            list.append(record(py, "Match", (x, y, found.orientation.name(), found.phase))?)?;
        }
        list.try_iter()
    }

    fn __bool__(&self) -> bool {
        !self.found.is_empty()
    }

    fn __repr__(&self) -> String {
        format!("<Matches: {}>", self.found.count())
    }
}
