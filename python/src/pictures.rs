//! Pictures of a pattern, and the keyword arguments that they share.

use lifejump::Pattern;
use lifejump::render::{FilmOptions, Framing, Painter, Scale, Style, Theme};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::calls::{Callback, reporting};
use crate::convert::{Natural, Window};
use crate::errors::{InputError, OrRaise};

/// Which cells a picture shows, and how.
#[derive(Default)]
pub struct Look {
    framing: Framing,
    style: Style,
}

impl Look {
    /// Reads the keywords of `lifejump.Look`.
    pub fn new(keywords: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let Self { mut framing, mut style } = Self::default();
        for (key, value) in keywords.into_iter().flatten() {
            match key.extract::<&str>()? {
                "window" => framing = framing.window(value.extract::<Window>()?.0),
                "size" => {
                    let [Natural(width), Natural(height)] = value.extract()?;
                    framing = framing.size(width, height);
                }
                "scale" => {
                    framing =
                        framing.scale(Scale::pixels_per_cell(value.extract::<Natural<u16>>()?.0))
                }
                "grid" => style = style.grid(value.extract()?),
                "theme" => {
                    style = style.theme(match value.extract::<&str>()? {
                        "dark" => Theme::Dark,
                        "light" => Theme::Light,
                        _ => return Err(InputError::new_err("the theme is 'dark' or 'light'")),
                    });
                }
                other => {
                    return Err(PyTypeError::new_err(format!(
                        "unexpected keyword argument '{other}'"
                    )));
                }
            }
        }
        Ok(Self { framing, style })
    }

    pub fn png(&self, py: Python, pattern: &Pattern) -> PyResult<Vec<u8>> {
        let mut png = Vec::new();
        let draw =
            || Painter::new(pattern).write_png(&self.framing.of(pattern)?, &self.style, &mut png);
        py.detach(draw).or_raise().map(|()| png)
    }

    pub fn svg(&self, py: Python, pattern: &Pattern) -> PyResult<String> {
        let mut svg = Vec::new();
        let draw =
            || Painter::new(pattern).write_svg(&self.framing.of(pattern)?, &self.style, &mut svg);
        py.detach(draw).or_raise()?;
        Ok(String::from_utf8(svg)?)
    }

    pub fn gif(
        self,
        py: Python,
        pattern: &Pattern,
        options: FilmOptions,
        progress: &Callback,
    ) -> PyResult<Vec<u8>> {
        let options = options.framing(self.framing).style(self.style);
        reporting(py, progress, |reporter| {
            let mut report = |done: f64| reporter.send(|py| done.into_bound_py_any(py));
            let mut gif = Vec::new();
            options.plan_with(pattern.clone(), &mut report)?.write_gif_with(&mut gif, report)?;
            Ok(gif)
        })
    }
}
