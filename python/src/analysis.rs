//! The answers of `identify` and `objects`, as the records of `lifejump._records`.

use lifejump::{Cycle, Emission, Identity, Object, Outlook, Statistics};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyTuple};

use crate::convert::{Int, Value, record, rect};
use crate::rule::Rule;

/// The period, dx, dy and speed, with which several records start.
fn motion(cycle: Option<&Cycle>) -> (Option<Int>, Option<Int>, Option<Int>, Option<String>) {
    (
        cycle.map(|cycle| cycle.period.clone().into()),
        cycle.map(|cycle| Int(cycle.dx.clone())),
        cycle.map(|cycle| Int(cycle.dy.clone())),
        cycle.and_then(Cycle::speed),
    )
}

pub fn identity(py: Python<'_>, identity: Identity) -> PyResult<Value<'_>> {
    let (period, dx, dy, speed) = motion(identity.cycle.as_ref());
    let census = identity
        .census
        .map(|all| all.into_iter().map(|entry| (entry.apgcode, entry.count)).into_py_dict(py));
    let emits = identity.emits.map(|all| {
        all.into_iter().map(|stream| emission(py, stream)).collect::<PyResult<Vec<_>>>()
    });
    let first =
        (identity.kind.to_string(), period, dx, dy, speed, identity.apgcode, identity.lifespan);
    let rest = (
        identity.final_population.map(Int::from),
        census.transpose()?,
        identity.statistics.map(|figures| statistics(py, figures)).transpose()?,
        identity.modulus.map(Int::from),
        identity.rule_range.map(|(least, most)| (Rule(least), Rule(most))),
        emits.transpose()?,
        identity.outlook.map(|seen| outlook(py, seen)).transpose()?,
    );
    // A tuple of Rust's converts only up to twelve fields.
    let fields = first.into_pyobject(py)?.add(rest)?;
    record(py, "Identity", fields.cast_into::<PyTuple>()?)
}

fn statistics(py: Python<'_>, figures: Statistics) -> PyResult<Value<'_>> {
    let volatility = figures.volatility();
    let Statistics { min_population, max_population, rotor, stator, heat, .. } = figures;
    let (least, most) = (Int::from(min_population), Int::from(max_population));
    record(
        py,
        "Statistics",
        (least, most, rotor.map(Int::from), stator.map(Int::from), heat, volatility),
    )
}

fn emission(py: Python<'_>, stream: Emission) -> PyResult<Value<'_>> {
    let (_, dx, dy, speed) = motion(Some(&stream.ship));
    record(py, "Emission", (stream.apgcode, stream.name, stream.period, dx, dy, speed))
}

fn outlook(py: Python<'_>, seen: Outlook) -> PyResult<Value<'_>> {
    let reason = format!("{:?}", seen.reason).to_lowercase();
    record(py, "Outlook", (reason, seen.generations, Int::from(seen.population), seen.growth))
}

pub fn object(py: Python<'_>, object: Object) -> PyResult<Value<'_>> {
    let (period, dx, dy, _) = motion(object.cycle.as_ref());
    let bounds = rect(py, Some(object.bounds))?;
    record(py, "Object", (object.apgcode, object.name, bounds, object.population, period, dx, dy))
}
