//! Pictures of a pattern, and the keyword arguments that they share.

use lifejump::render::{FilmOptions, Framing, Painter, Scale, Style, Theme};
use lifejump::{BigUint, Limits, Progress};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::calls::{Callback, cancellable, check_room, describing};
use crate::convert::{Natural, Value, Window, with};
use crate::errors::InputError;
use crate::output::{Bytes, Output, Text};
use crate::pattern::Pattern;

#[pymethods]
impl Pattern {
    /// A picture as a PNG file. The keywords are those of `Look`.
    #[pyo3(signature = (**look))]
    fn to_png<'py>(&self, py: Python<'py>, look: Option<&Bound<PyDict>>) -> PyResult<Bytes<'py>> {
        check_room_to_paint(&self.0)?;
        Look::new(look)?.png(py, &self.0)
    }

    /// A picture as an SVG file. The keywords are those of `Look`.
    #[pyo3(signature = (**look))]
    fn to_svg<'py>(&self, py: Python<'py>, look: Option<&Bound<PyDict>>) -> PyResult<Text<'py>> {
        check_room_to_paint(&self.0)?;
        Look::new(look)?.svg(py, &self.0)
    }

    /// An animation as a GIF file: by default one period, or 100 generations if there is none.
    ///
    /// `progress` is called with the share that is done. Other keywords are those of `Look`.
    #[pyo3(signature = (*, frames = None, step = None, fps = None, progress = None, **look))]
    fn to_gif<'py>(
        &self,
        py: Python<'py>,
        frames: Option<Natural<u32>>,
        step: Option<Natural<BigUint>>,
        fps: Option<Natural<u32>>,
        progress: Callback,
        look: Option<&Bound<PyDict>>,
    ) -> PyResult<Bytes<'py>> {
        let options =
            with(FilmOptions::default(), frames.map(|frames| frames.0), FilmOptions::frames);
        let options = with(options, step.map(|step| step.0), FilmOptions::step);
        let options = with(options, fps.map(|fps| fps.0), FilmOptions::fps);
        check_room_to_paint(&self.0)?;
        Look::new(look)?.gif(py, &self.0, options, &progress)
    }

    fn _repr_png_<'py>(&self, py: Python<'py>) -> PyResult<Bytes<'py>> {
        self.to_png(py, None)
    }
}

/// A painter sums up every node, which may fill as much memory as the cells do.
fn check_room_to_paint(pattern: &lifejump::Pattern) -> PyResult<()> {
    check_room(pattern.memory())
}

/// Which cells a picture shows, and how.
#[derive(Default)]
struct Look {
    framing: Framing,
    style: Style,
}

impl Look {
    /// Reads the keywords of `lifejump.Look`.
    fn new(keywords: Option<&Bound<PyDict>>) -> PyResult<Self> {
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

    fn png<'py>(&self, py: Python<'py>, pattern: &lifejump::Pattern) -> PyResult<Bytes<'py>> {
        let mut png = Output::default();
        let draw = |context| {
            let painter = Painter::with_context(pattern, context)?;
            painter.write_png(&painter.viewport(&self.framing)?, &self.style, &mut png)
        };
        cancellable(py, draw)?;
        png.into_bytes(py)
    }

    fn svg<'py>(&self, py: Python<'py>, pattern: &lifejump::Pattern) -> PyResult<Text<'py>> {
        let mut svg = Output::default();
        let draw = |context| {
            let painter = Painter::with_context(pattern, context)?;
            painter.write_svg(&painter.viewport(&self.framing)?, &self.style, &mut svg)
        };
        cancellable(py, draw)?;
        svg.into_text(py)
    }

    fn gif<'py>(
        self,
        py: Python<'py>,
        pattern: &lifejump::Pattern,
        options: FilmOptions,
        progress: &Callback,
    ) -> PyResult<Bytes<'py>> {
        let options = options.framing(self.framing).style(self.style);
        fn share<'py>(py: Python<'py>, frames: &Progress) -> PyResult<Value<'py>> {
            (frames.done as f64 / frames.total.max(1) as f64).into_bound_py_any(py)
        }
        let mut gif = Output::default();
        describing(py, Limits::default(), progress, share, |context| {
            options.context(context).plan(pattern.clone())?.write_gif(&mut gif)
        })?;
        gif.into_bytes(py)
    }
}
