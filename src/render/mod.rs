//! Pictures of patterns: PNG, SVG, animated GIF, or pixels for a screen of your own.
//!
//! A [`Viewport`] says which cells to show and at what [`Scale`]; a [`Framing`] chooses one for
//! you. A [`Painter`] draws what the viewport shows into an [`Image`]. It draws from the quadtree
//! and stops at squares the size of a pixel, so the cost follows the pixels and not the cells.
//!
//! ```
//! use lifejump::render::{Framing, Painter, Style};
//!
//! let glider: lifejump::Pattern = "bo$2bo$3o!".parse()?;
//! let viewport = Framing::default().size(200, 100).around(&glider.bounds().unwrap())?;
//! let image = Painter::new(&glider).paint(&viewport, &Style::default());
//!
//! let mut png = Vec::new();
//! image.write_png(&mut png)?;
//! assert_eq!((image.width(), image.height()), (200, 100));
//! # Ok::<(), lifejump::Error>(())
//! ```

mod exposure;
mod framing;
mod gif;
mod image;
mod painter;
mod palette;
mod png;
mod sample;
mod summary;
mod svg;
mod viewport;

#[cfg(test)]
mod tests;

pub use self::gif::Animation;
pub use framing::Framing;
pub use image::Image;
pub use painter::{Painter, Style};
pub use palette::Theme;
pub use viewport::{Scale, Viewport};
