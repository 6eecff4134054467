//! A pattern with what takes a pass over its tree to find, kept for as long as it shows.

use std::cell::OnceCell;

use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use super::transfer;
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::render::Painter;

/// Each part is found when it is first asked for, so many edits between two frames cost one pass.
#[derive(Serialize, Deserialize)]
pub struct Scene {
    #[serde(with = "transfer")]
    pattern: Pattern,
    #[serde(skip)]
    painter: OnceCell<Painter>,
    population: Known<BigUint>,
    bounds: Known<Option<Rect>>,
}

/// A cell whose value, if it has one, travels with it.
#[derive(Clone, Serialize, Deserialize)]
#[serde(from = "Option<T>", into = "Option<T>")]
struct Known<T: Clone>(OnceCell<T>);

impl<T: Clone> From<Option<T>> for Known<T> {
    fn from(value: Option<T>) -> Self {
        Self(value.map(OnceCell::from).unwrap_or_default())
    }
}

impl<T: Clone> From<Known<T>> for Option<T> {
    fn from(known: Known<T>) -> Self {
        known.0.into_inner()
    }
}

impl Scene {
    pub fn of(pattern: Pattern) -> Self {
        Self { pattern, painter: OnceCell::new(), population: None.into(), bounds: None.into() }
    }

    /// Finds everything now, which an engine does so that the editor need not.
    pub(super) fn prepared(pattern: Pattern) -> Self {
        let scene = Self::of(pattern);
        scene.population();
        scene.bounds();
        // Between two workers the painter stays behind.
        if !cfg!(target_family = "wasm") {
            scene.painter();
        }
        scene
    }

    pub(super) fn named(mut self, name: Option<String>) -> Self {
        self.pattern.name = name;
        self
    }

    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    pub fn generation(&self) -> &BigUint {
        self.pattern.generation()
    }

    pub fn painter(&self) -> &Painter {
        self.painter.get_or_init(|| Painter::new(&self.pattern))
    }

    pub fn population(&self) -> &BigUint {
        self.population.0.get_or_init(|| self.pattern.population())
    }

    pub fn bounds(&self) -> Option<&Rect> {
        self.bounds.0.get_or_init(|| self.pattern.bounds()).as_ref()
    }
}

/// Whether one pattern is a clone of the other. It looks at no cell.
pub fn is_same(first: &Pattern, second: &Pattern) -> bool {
    first.tree.is_clone_of(&second.tree)
        && first.generation == second.generation
        && first.rule == second.rule
        && first.name == second.name
        && std::sync::Arc::ptr_eq(&first.comments, &second.comments)
}
