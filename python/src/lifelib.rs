//! What a user of lifelib types first, answered with the spelling that it has here.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::convert::Value;
use crate::pattern::Pattern;

/// The error for `q in p`.
pub fn pattern_in_pattern() -> PyErr {
    PyTypeError::new_err(
        "`in` takes a cell (x, y); p.find(q) looks for copies of q, \
         and `not q - p` tells whether p has all its cells",
    )
}

#[pymethods]
impl Pattern {
    fn __add__(&self, _other: &Self) -> PyResult<()> {
        Err(PyTypeError::new_err("patterns are joined with p | q"))
    }

    #[pyo3(signature = (*_arguments))]
    fn __call__(&self, _arguments: &Bound<PyTuple>) -> PyResult<()> {
        Err(PyTypeError::new_err(
            "a Pattern is moved with p.shifted(dx, dy), and turned with p.turned(\"rot90\"), \
             which is clockwise",
        ))
    }

    fn __setitem__(&self, _key: &Value, _value: &Value) -> PyResult<()> {
        Err(PyTypeError::new_err(
            "a Pattern never changes: write p = p.with_cell(x, y, state), or p |= q for many cells",
        ))
    }
}
