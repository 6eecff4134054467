//! Pictures of patterns: PNG, SVG, animated GIF, or pixels for a screen of your own.
//!
//! A [`Viewport`] says which cells to show and at what [`Scale`]; a [`Framing`] chooses one for
//! you. A [`Painter`] draws what the viewport shows into an [`Image`]. It draws from the quadtree
//! and stops at squares the size of a pixel, so the cost follows the pixels and not the cells.
//!
//! [`FilmOptions`] plans and writes a whole GIF, a [`Camera`] pans and zooms for a viewer, and the
//! `chart` feature adds a `Chart` of the population.
//!
//! ```
//! use lifejump::render::{Framing, Painter, Style};
//!
//! let glider: lifejump::Pattern = "bo$2bo$3o!".parse()?;
//! let viewport = Framing::default().size(200, 100).of(&glider)?;
//! let image = Painter::new(&glider).paint(&viewport, &Style::default());
//!
//! let mut png = Vec::new();
//! image.write_png(&mut png)?;
//! assert_eq!((image.width(), image.height()), (200, 100));
//! # Ok::<(), lifejump::Error>(())
//! ```

mod camera;
#[cfg(feature = "chart")]
mod chart;
mod exposure;
mod film;
mod footprint;
mod framing;
mod gif;
mod image;
mod painter;
mod palette;
mod png;
mod sample;
mod specks;
mod strips;
mod style;
mod summary;
mod svg;
mod tiling;
mod timing;
mod viewport;

#[cfg(test)]
mod tests;

pub use self::gif::Animation;
pub use camera::Camera;
#[cfg(feature = "chart")]
pub use chart::{Axes, Chart};
pub use film::{Film, FilmOptions};
pub use framing::Framing;
pub use image::Image;
pub use painter::Painter;
pub use palette::Theme;
pub use style::Style;
pub use viewport::{Scale, Viewport};
