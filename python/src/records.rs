//! The library's records as instances of the classes in `lifejump._records`.

use lifejump::record::{self, Record};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyList};

use crate::calls::check_room;
use crate::convert::{Int, Value, record_class};
use crate::pattern::Pattern;
use crate::rule::Rule;

/// About what a record with its numbers and texts takes in Python.
const RECORD_BYTES: u64 = 512;

/// An instance of the class that `record` names. It fails if the class has other fields.
pub fn from_record(py: Python<'_>, record: Record) -> PyResult<Value<'_>> {
    let keywords = PyDict::new(py);
    for (key, value) in record.fields {
        keywords.set_item(key, from_value(py, value)?)?;
    }
    record_class(py, record.name)?.call((), Some(&keywords))
}

/// A list of records, which can be long.
pub fn records(
    py: Python<'_>,
    all: impl ExactSizeIterator<Item = Record>,
) -> PyResult<Bound<'_, PyList>> {
    check_room(all.len() as u64 * RECORD_BYTES)?;
    let list = PyList::empty(py);
    for record in all {
        py.check_signals()?;
        list.append(from_record(py, record)?)?;
    }
    Ok(list)
}

/// The value of one field.
pub fn from_value(py: Python<'_>, value: record::Value) -> PyResult<Value<'_>> {
    use record::Value::*;
    match value {
        Null => Ok(py.None().into_bound(py)),
        Group(group) if group.is_null() => Ok(py.None().into_bound(py)),
        Integer(number) => Int(number).into_bound_py_any(py),
        Real(number) => number.into_bound_py_any(py),
        Text(text) => text.into_bound_py_any(py),
        Rule(rule) => self::Rule(rule).into_bound_py_any(py),
        Pattern(pattern) => self::Pattern(*pattern).into_bound_py_any(py),
        Census(counts) => counts.into_py_dict(py).map(Bound::into_any),
        List(values) => {
            let values = values.into_iter().map(|value| from_value(py, value));
            values.collect::<PyResult<Vec<_>>>()?.into_bound_py_any(py)
        }
        Record(record) | Group(record) => from_record(py, record),
    }
}
