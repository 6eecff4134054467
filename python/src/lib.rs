//! `lifejump._native`: the library, translated for Python.
//!
//! Nothing is computed here. [`convert`] and [`errors`] translate values, [`calls`] runs the library
//! without the GIL, and each other module wraps one part of it, adding
//! its methods to `Pattern`. The records that calls return, and
//! the exceptions, are plain Python classes in the package beside this crate, which [`records`] fills.

mod analysis;
mod arrays;
mod calls;
mod convert;
mod errors;
mod explore;
mod files;
mod find;
mod last_universe;
mod lifelib;
mod lists;
mod loading;
mod output;
mod pattern;
mod pictures;
mod records;
mod rule;
mod search;
mod series;
mod turns;
mod universe;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: lifejump::CountingAllocator = lifejump::cli::ALLOCATOR;

/// The native half of lifejump. Import from `lifejump` itself.
#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        explore::{Exploration, explore},
        find::Matches,
        last_universe::clear_memo,
        lists::{PatternList, collide, list_part, load_all},
        loading::{load, unpickle_pattern},
        pattern::Pattern,
        rule::{Rule, unpickle_rule},
        search::{SearchResult, search},
        series::Series,
        universe::Universe,
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python's name for it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    /// Looks up now what would be looked up on first use, under a lock that a fork can leave held.
    #[pymodule_init]
    fn init(module: &Bound<PyModule>) -> PyResult<()> {
        crate::errors::import(module.py());
        crate::convert::record_class(module.py(), "Rect").map(drop)
    }

    /// Keeps the default `memory` of every call in this process within `size` bytes. `None` lifts that.
    #[pyfunction]
    fn cap_default_memory(size: Option<u64>) {
        lifejump::cap_default_memory(size);
    }

    /// Runs the command line with these arguments, the program's name first, and ends the process.
    #[pyfunction]
    fn run_command(arguments: Vec<OsString>) {
        lifejump::cli::run(arguments)
    }
}
