//! Patterns to and from NumPy's arrays and Python's collections of cells.

use lifejump::{BigUint, EditOptions, Limits, Point, Rect, Rule};
use numpy::{IntoPyArray, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyIterator, PyMapping};

use crate::calls::{Call, editing};
use crate::convert::{Int, Natural, Value, Window};
use crate::errors::{LimitError, OrRaise, fitting, out_of_memory};
use crate::pattern::Pattern;
use crate::rule::RuleLike;

/// What a cell costs in a `dict`, apart from the digits of its coordinates.
const CELL_BYTES: u64 = 256;

#[pymethods]
impl Pattern {
    /// The pattern whose cell (x, y) has the state `array[y, x]`.
    #[staticmethod]
    #[pyo3(signature = (array, rule = None))]
    fn from_numpy(array: &Value, rule: Option<RuleLike>) -> PyResult<Self> {
        from_numpy(array, rule.unwrap_or_default().0).map(Self)
    }

    /// The pattern of some live (x, y), or of a mapping from (x, y) to states.
    #[staticmethod]
    #[pyo3(signature = (cells, rule = None))]
    fn from_cells(cells: &Value, rule: Option<RuleLike>) -> PyResult<Self> {
        from_cells(cells, rule.unwrap_or_default().0).map(Self)
    }

    /// A `dict` from (x, y) to the state of each live cell.
    fn cells<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        to_cells(py, &self.0)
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
        to_numpy(py, &self.0, window.map(|window| window.0))
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.cells(py)?.try_iter()
    }
}

/// The bindings run some Python code when they are first used, and panic if that raises, as it does
/// on Ctrl-C or without NumPy. This runs the same code first, and passes its exception on.
fn import_numpy(py: Python) -> PyResult<()> {
    numpy::get_array_module(py).map(drop)
}

/// The pattern whose cell (x, y) is `array[y, x]`.
fn from_numpy(array: &Value, rule: Rule) -> PyResult<lifejump::Pattern> {
    let py = array.py();
    let states = py.import("lifejump._arrays")?.call_method1("as_states", (array,))?;
    import_numpy(py)?;
    let states: PyReadonlyArray2<u8> = states.extract()?;
    let (width, cells) = (states.shape()[1], states.as_slice()?);
    editing(py, |options| options.pattern_of_array(rule, width, cells))
}

/// The states in `window`, or else within the bounds.
fn to_numpy<'py>(
    py: Python<'py>,
    pattern: &lifejump::Pattern,
    window: Option<Rect>,
) -> PyResult<Bound<'py, PyArray2<u8>>> {
    import_numpy(py)?;
    let window = window.or_else(|| pattern.bounds()).unwrap_or(Rect::new(0, 0, 0, 0));
    let states = fitting(editing(py, |options| Ok(options.array_of(pattern, &window)))?)?;
    let side = |side: &BigUint| {
        isize::try_from(side)
            .map(isize::unsigned_abs)
            .map_err(|_| LimitError::new_err("an array cannot have so long a side"))
    };
    states.into_pyarray(py).reshape([side(&window.height)?, side(&window.width)?])
}

/// The pattern of a mapping from (x, y) to states, or of an iterable of live (x, y).
fn from_cells(cells: &Value, rule: Rule) -> PyResult<lifejump::Pattern> {
    let states = cells.cast::<PyMapping>().ok();
    let cell = |place: PyResult<Value>| {
        cells.py().check_signals()?;
        let place = place?;
        let Natural(state) =
            states.map_or(Ok(Natural(1)), |states| states.get_item(&place)?.extract())?;
        let [Int(x), Int(y)] = place.extract()?;
        Ok((Point { x, y }, state))
    };
    let mut raised = Ok(());
    let given = cells
        .try_iter()?
        .map(cell)
        .map_while(|cell: PyResult<_>| cell.map_err(|error| raised = Err(error)).ok());
    let call = Call::begin()?;
    let options = EditOptions::default().context(call.context(Limits::default(), |_, _| Ok(())));
    let pattern = options.pattern_of_cells(rule, given);
    raised.and(call.check(cells.py())).and_then(|()| pattern.or_raise())
}

/// The state of each live cell, by (x, y).
fn to_cells<'py>(py: Python<'py>, pattern: &lifejump::Pattern) -> PyResult<Bound<'py, PyDict>> {
    Call::begin()?;
    let digits = pattern
        .bounds()
        .map_or(0, |all| (all.x.bits() + all.y.bits() + all.width.bits() + all.height.bits()) / 8);
    let population = pattern.population();
    if &population * (CELL_BYTES + digits) > lifejump::default_memory().into() {
        return Err(out_of_memory(format!("there are {population} cells, too many to list")));
    }
    let cells = PyDict::new(py);
    for (Point { x, y }, state) in pattern.cells() {
        py.check_signals()?;
        cells.set_item((Int(x), Int(y)), state)?;
    }
    Ok(cells)
}
