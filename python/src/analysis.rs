//! `identify` and `objects`, and their answers as the records of `lifejump._records`.

use lifejump::{BigUint, Cycle, Emission, IdentifyOptions, Identity, Object, Outlook, Statistics};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyTuple};

use crate::calls::{Callback, reporting};
use crate::convert::{Int, Memory, Natural, Threads, Value, limits, record, rect, with};
use crate::pattern::Pattern;
use crate::rule::Rule;

#[pymethods]
impl Pattern {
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
        self::identity(py, identity)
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
        objects.into_iter().map(|object| self::object(py, object)).collect()
    }
}

/// The period, dx, dy and speed, with which several records start.
fn motion(cycle: Option<&Cycle>) -> (Option<Int>, Option<Int>, Option<Int>, Option<String>) {
    (
        cycle.map(|cycle| cycle.period.clone().into()),
        cycle.map(|cycle| Int(cycle.dx.clone())),
        cycle.map(|cycle| Int(cycle.dy.clone())),
        cycle.and_then(Cycle::speed),
    )
}

fn identity(py: Python<'_>, identity: Identity) -> PyResult<Value<'_>> {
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

fn object(py: Python<'_>, object: Object) -> PyResult<Value<'_>> {
    let (period, dx, dy, _) = motion(object.cycle.as_ref());
    let bounds = rect(py, Some(object.bounds))?;
    let Object { apgcode, name, population, pattern, .. } = object;
    record(py, "Object", (apgcode, name, bounds, population, period, dx, dy, Pattern(pattern)))
}
