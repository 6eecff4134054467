//! The way in to drawing: a pattern with what is known of its nodes.

use std::fmt;
use std::io::Write;

use super::framing::Framing;
use super::image::Image;
use super::strips::{Strips, Thrift};
use super::style::Style;
use super::summary::Summaries;
use super::viewport::Viewport;
use super::{png, svg};
use crate::context::Context;
use crate::error::Result;
use crate::pattern::Pattern;

/// A pattern made ready for drawing.
///
/// Making one takes a pass over the pattern's distinct nodes. After that a picture costs about its
/// pixels, so keep the painter while you pan and zoom.
pub struct Painter {
    pattern: Pattern,
    summaries: Summaries,
    context: Context,
}

impl Painter {
    /// Prepares to draw `pattern`.
    pub fn new(pattern: &Pattern) -> Self {
        Self::with_context(pattern, Context::default()).expect("nothing stops the default context")
    }

    /// Like [`new`](Self::new), but this call and the writing of a PNG or SVG stop for `context`.
    pub fn with_context(pattern: &Pattern, context: Context) -> Result<Self> {
        let summaries = Summaries::of(&pattern.tree, &context)?;
        Ok(Self { pattern: pattern.clone(), summaries, context })
    }

    /// The pattern that it draws.
    pub fn pattern(&self) -> &Pattern {
        &self.pattern
    }

    /// As [`Framing::of`] its pattern, but this stops for its context.
    pub fn viewport(&self, framing: &Framing) -> Result<Viewport> {
        framing.of_within(&self.pattern, &self.context)
    }

    /// Draws what `viewport` shows.
    ///
    /// Zoomed out, pixels are shaded by density relative to the rest of the picture, and even the
    /// faintest shade stands out. From 32 cells a pixel on, a cell close to a pixel's edge may
    /// count for the pixel next to it.
    pub fn paint(&self, viewport: &Viewport, style: &Style) -> Image {
        let Self { pattern, summaries, .. } = self;
        let context = Context::default();
        let strips = Strips::new(pattern, summaries, viewport, style, &context, Thrift::Time);
        strips.and_then(|all| all.whole()).expect("nothing stops the default context")
    }

    /// Like [`paint`](Self::paint), but stops for the painter's context.
    pub fn try_paint(&self, viewport: &Viewport, style: &Style) -> Result<Image> {
        self.strips(viewport, style)?.whole()
    }

    /// Writes what [`paint`](Self::paint) would draw as a PNG, in a few megabytes however large it is.
    pub fn write_png(&self, viewport: &Viewport, style: &Style, out: impl Write) -> Result<()> {
        png::write(self.strips(viewport, style)?.iter(), &self.context, out)
    }

    /// Like [`write_png`](Self::write_png), for an SVG.
    pub fn write_svg(&self, viewport: &Viewport, style: &Style, out: impl Write) -> Result<()> {
        svg::write(self.strips(viewport, style)?.iter(), out)
    }

    fn strips<'a>(&'a self, viewport: &'a Viewport, style: &Style) -> Result<Strips<'a>> {
        Strips::new(&self.pattern, &self.summaries, viewport, style, &self.context, Thrift::Memory)
    }
}

impl fmt::Debug for Painter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Painter").field("pattern", &self.pattern).finish_non_exhaustive()
    }
}
