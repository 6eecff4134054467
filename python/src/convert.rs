//! Integers, rectangles, limits and records, between Rust and Python.

use std::collections::BTreeMap;

use lifejump::{BigInt, BigUint, Limits, Rect};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::PySlice;

use crate::errors::InputError;

/// Any Python value.
pub type Value<'py> = Bound<'py, PyAny>;

/// An `int` of any size. The stable ABI passes a large one as bytes, so a small one goes round that.
#[derive(Clone)]
pub struct Int(pub BigInt);

impl FromPyObject<'_, '_> for Int {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        value.extract::<i64>().map(BigInt::from).or_else(|_| value.extract()).map(Self)
    }
}

impl<'py> IntoPyObject<'py> for Int {
    type Target = pyo3::types::PyInt;
    type Output = Bound<'py, Self::Target>;
    type Error = PyErr;

    fn into_pyobject(self, py: Python<'py>) -> PyResult<Self::Output> {
        match i64::try_from(&self.0) {
            Ok(small) => Ok(small.into_pyobject(py)?),
            Err(_) => self.0.into_pyobject(py),
        }
    }
}

impl From<BigUint> for Int {
    fn from(value: BigUint) -> Self {
        Self(value.into())
    }
}

/// An `int` that must fit the unsigned type `T`.
#[derive(Clone, Copy)]
pub struct Natural<T>(pub T);

impl<T: TryFrom<BigInt>> FromPyObject<'_, '_> for Natural<T> {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        let Int(value) = value.extract()?;
        let fault = if value < BigInt::ZERO { "cannot be negative" } else { "is too large" };
        value.try_into().map(Self).map_err(|_| InputError::new_err(format!("the number {fault}")))
    }
}

/// A sequence of x, y, width and height.
pub struct Window(pub Rect);

impl FromPyObject<'_, '_> for Window {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        let [Int(x), Int(y), Int(width), Int(height)] = value.extract()?;
        if width < BigInt::ZERO || height < BigInt::ZERO {
            return Err(InputError::new_err("a window's size cannot be negative"));
        }
        Ok(Self(Rect::new(x, y, width, height)))
    }
}

/// The `threads` argument of a call.
pub type Threads = Option<Natural<usize>>;

/// The `memory` argument of a call, in bytes.
pub type Memory = Option<Natural<u64>>;

/// The limits that those two set.
pub fn limits(threads: Threads, memory: Memory) -> Limits {
    let limits = with(Limits::default(), threads.map(|threads| threads.0), Limits::threads);
    with(limits, memory.map(|memory| memory.0), Limits::memory)
}

/// `options` with `value` set, if there is one.
pub fn with<O, T>(options: O, value: Option<T>, set: impl FnOnce(O, T) -> O) -> O {
    match value {
        Some(value) => set(options, value),
        None => options,
    }
}

/// The class `name` of `lifejump._records`.
pub fn record_class<'py>(py: Python<'py>, name: &str) -> PyResult<Value<'py>> {
    static MODULE: PyOnceLock<Py<PyModule>> = PyOnceLock::new();
    let module =
        MODULE.get_or_try_init(py, || py.import("lifejump._records").map(Bound::unbind))?;
    module.bind(py).getattr(name)
}

/// An instance of that class, with these fields in order.
pub fn record<'py>(
    py: Python<'py>,
    name: &str,
    fields: impl PyCallArgs<'py>,
) -> PyResult<Value<'py>> {
    record_class(py, name)?.call1(fields)
}

/// A `lifejump.Rect`, or `None`.
pub fn rect(py: Python<'_>, rect: Option<Rect>) -> PyResult<Option<Value<'_>>> {
    let fields =
        |Rect { x, y, width, height }| (Int(x), Int(y), Int::from(width), Int::from(height));
    rect.map(|rect| record(py, "Rect", fields(rect))).transpose()
}

/// The start and length of one coordinate or a slice of them, whose ends default to those given.
pub fn interval(key: &Value, start: BigInt, length: BigUint) -> PyResult<(BigInt, BigInt)> {
    if !key.is_instance_of::<PySlice>() {
        return Ok((key.extract::<Int>()?.0, 1.into()));
    }
    let part =
        |name| Ok::<_, PyErr>(key.getattr(name)?.extract::<Option<Int>>()?.map(|part| part.0));
    if part("step")?.is_some_and(|step| step != 1.into()) {
        return Err(InputError::new_err("a window cannot have a step"));
    }
    let stop = part("stop")?.unwrap_or_else(|| &start + BigInt::from(length));
    let start = part("start")?.unwrap_or(start);
    Ok((start.clone(), stop - start))
}

/// The population of each state.
pub fn populations(counts: BTreeMap<u8, BigUint>) -> BTreeMap<u8, Int> {
    counts.into_iter().map(|(state, count)| (state, count.into())).collect()
}
