//! An animation: which generations it shows, how its camera moves, and writing it.
//!
//! All frames share one size, so the pattern is run twice: once to measure it and once to draw it.
//! The second run finds the engine's memo filled by the first, and no frame is ever kept.
//!
//! A gun or puffer never repeats as a whole, but the cells near it do, once its output has crossed
//! them. So its film frames only those cells, and starts at a generation at which they repeat.

use std::io::Write;
use std::time::Duration;

use num_bigint::{BigInt, BigUint};

use super::footprint::Footprint;
use super::framing::Framing;
use super::gif::Animation;
use super::painter::Painter;
use super::style::Style;
use super::timing::{self, Timing};
use super::viewport::Viewport;
use crate::analysis::{Cycle, IdentifyOptions, Kind};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::pattern::{EditOptions, Pattern};
use crate::tree::Combine;
use crate::universe::Universe;

/// Looking for longer periods would take more time than the animation itself.
const LONGEST_PERIOD: u64 = 1 << 12;
/// The same goes for more work than this on proving that a pattern is a gun.
const GUN_WORK: u64 = 1 << 22;
/// Output shows for half of the pattern's size or one period's movement, and at least this many cells.
const LEAST_ROOM: u8 = 16;
/// Output is given this many generations for each cell that it has to cross.
const SLOWEST_OUTPUT: u16 = 1024;

/// So many bytes of a frame are among the buffers that any program has beside its budget.
const SMALL_FRAME: u64 = 2 << 20;

/// How to film a pattern. By default a film is one period without a seam, if the pattern is an
/// oscillator, a spaceship, a gun or a puffer, and else 100 generations.
///
/// ```
/// use lifejump::render::FilmOptions;
///
/// let mut film = FilmOptions::default().fps(8).plan("bo$2bo$3o!".parse()?)?;
/// assert!(film.loops() && film.frames() == 4);
/// let mut gif = Vec::new();
/// film.write_gif(&mut gif)?;
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct FilmOptions {
    frames: Option<u32>,
    step: Option<BigUint>,
    fps: Option<u32>,
    still_camera: bool,
    framing: Framing,
    style: Style,
    context: Context,
}

impl FilmOptions {
    /// The most frames that a film may have.
    pub const MAX_FRAMES: u32 = timing::MAX_FRAMES;

    /// Makes exactly this many frames, and at least one, from the pattern's own generation on.
    pub fn frames(self, frames: u32) -> Self {
        Self { frames: Some(frames.max(1)), ..self }
    }

    /// Advances this far from one frame to the next, and at least one generation.
    pub fn step(self, generations: impl Into<BigUint>) -> Self {
        Self { step: Some(generations.into().max(1u8.into())), ..self }
    }

    /// Shows this many frames a second, from 1 to 50. The default is 20, or fewer for a short loop.
    pub fn fps(self, fps: u32) -> Self {
        Self { fps: Some(fps.max(1)), ..self }
    }

    /// Whether the camera moves with a spaceship or puffer. It does unless the framing has a window.
    pub fn follow(self, follow: bool) -> Self {
        Self { still_camera: !follow, ..self }
    }

    /// Frames the cells of all generations in this way.
    pub fn framing(self, framing: Framing) -> Self {
        Self { framing, ..self }
    }

    /// Draws in this style.
    pub fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// Plans and draws within the limits of `context`, tells it the frames done, and stops for it.
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// Runs `pattern` to find its period and the room that it needs.
    ///
    /// # Errors
    /// [`Error::Limit`] for too many frames or pixels, and [`Error::Memory`].
    pub fn plan(&self, pattern: Pattern) -> Result<Film> {
        if self.frames.is_some_and(|frames| frames > Self::MAX_FRAMES) {
            return Err(Error::Limit(format!("a film has at most {} frames", Self::MAX_FRAMES)));
        }
        let search = IdentifyOptions::default().context(self.context.for_part());
        let cycle = match self.follows() || self.frames.is_none() {
            true => search.clone().max_generations(LONGEST_PERIOD).cycle(&pattern)?,
            false => None,
        };
        if cycle.is_none() && self.frames.is_none() {
            let identity = search.max_work(GUN_WORK).identify(&pattern)?;
            if (identity.kind == Kind::Gun || (identity.kind == Kind::Puffer && self.follows()))
                && let Some(cycle) = &identity.cycle
                && let Some(film) = self.plan_near(&pattern, cycle)?
            {
                return Ok(film);
            }
        }
        let mut run = self.run(pattern, cycle.as_ref());
        let viewport = self.viewport(&mut run, None)?;
        self.film(run, viewport)
    }

    /// The film of the cells near a gun or puffer, if they come to repeat.
    fn plan_near(&self, pattern: &Pattern, cycle: &Cycle) -> Result<Option<Film>> {
        let mut run = self.run(pattern.clone(), Some(cycle));
        if !run.loops {
            return Ok(None);
        }
        let Some(bounds) = pattern.bounds() else { return Ok(None) };
        let travelled = run.movement.x.magnitude().max(run.movement.y.magnitude()).clone();
        let half = (&bounds.width).max(&bounds.height) >> 1u8;
        let room = BigInt::from(half.max(travelled).max(LEAST_ROOM.into()));
        let [width, height] =
            [bounds.width, bounds.height].map(|side| 2 * &room + BigInt::from(side));
        let near = Rect::new(bounds.x - &room, bounds.y - &room, width, height);
        if self.framing.window.is_none() {
            let repeats = run.skip_until_repeating(&near)?;
            // A pattern that only turns into a gun or puffer may do so anywhere, so it is filmed whole.
            let kept =
                run.edits().combine(pattern, &run.start, Combine::Intersection)?.population();
            if !repeats || 2u8 * kept <= pattern.population() {
                return Ok(None);
            }
        }
        let viewport = self.viewport(&mut run, Some(&near))?;
        // A margin or a given size shows more than was asked for.
        let repeats = run.skip_until_repeating(&viewport.cells())?;
        repeats.then(|| self.film(run, viewport)).transpose()
    }

    fn follows(&self) -> bool {
        !self.still_camera && self.framing.window.is_none()
    }

    fn run(&self, start: Pattern, cycle: Option<&Cycle>) -> Run {
        // Showing every generation would flash under a rule whose background alternates.
        let [even, odd] = [0u8, 1].map(|at| start.rule().background_is_alive(&at.into()));
        let step = self.step.clone().unwrap_or((1 + u8::from(even != odd)).into());
        let looping = match (cycle, self.frames) {
            (Some(cycle), None) => Timing::looping(&cycle.period, &step, self.step.is_none()),
            _ => None,
        };
        let followed = if self.follows() { cycle } else { None };
        Run {
            universe: Universe::with_context(start.clone(), self.context.clone()),
            start,
            loops: looping.is_some(),
            timing: looping.unwrap_or_else(|| Timing::steady(self.frames, &step)),
            movement: followed.map(|c| Point::new(c.dx.clone(), c.dy.clone())).unwrap_or_default(),
            period: followed.map_or(1u8.into(), |cycle| cycle.period.clone()),
        }
    }

    /// The viewport that holds the cells of every frame, or those of them that lie in `near`.
    fn viewport(&self, run: &mut Run, near: Option<&Rect>) -> Result<Viewport> {
        let (hexagonal, period) = (self.framing.is_hexagonal(run.start.rule()), run.period.clone());
        let edits = run.edits();
        let mut all: Option<Footprint> = None;
        let measure = |universe: &mut Universe, camera: Point| {
            let area = match near {
                None if !hexagonal => {
                    universe.bounds()?.map(|rect| Footprint::of_rect(&rect, false))
                }
                None => Footprint::of_pattern(&universe.pattern()?, hexagonal, &edits.context)?,
                Some(near) => {
                    let [dx, dy] =
                        [&camera.x, &camera.y].map(|at| at / BigInt::from(period.clone()));
                    let near = Rect { x: &near.x + dx, y: &near.y + dy, ..near.clone() };
                    let cells = edits.crop(&universe.pattern()?, &near)?;
                    Footprint::of_pattern(&cells, hexagonal, &edits.context)?
                }
            };
            if let Some(seen) = area.map(|area| area.seen_from(&camera, &period)) {
                all = Some(seen.hull(all.as_ref().unwrap_or(&seen)));
            }
            Ok(())
        };
        if self.framing.window.is_none() {
            run.each_frame(measure)?;
        }
        self.framing.around_area(all, hexagonal)
    }

    fn film(&self, mut run: Run, viewport: Viewport) -> Result<Film> {
        let (needed, limit) =
            (Animation::<Vec<u8>>::bytes(&viewport), self.context.limits.max_memory());
        let counted = needed.saturating_sub(SMALL_FRAME);
        if counted >= limit {
            return Err(Error::Memory { needed, limit });
        }
        // The memo has not left room for frames, so it starts again if they take much.
        if counted > limit / 64 {
            run.universe = Universe::with_context(
                run.start.clone(),
                self.context.clone().with_memory(limit - counted),
            );
        }
        let fps = self.fps.unwrap_or((2 * run.timing.frames).clamp(3, 20));
        Ok(Film { run, viewport, style: self.style.clone(), delay: Duration::from_secs(1) / fps })
    }
}

/// An animation that is ready to be written, made by [`FilmOptions::plan`].
#[derive(Debug)]
pub struct Film {
    run: Run,
    /// Of the first frame.
    viewport: Viewport,
    style: Style,
    delay: Duration,
}

impl Film {
    /// The number of frames.
    pub fn frames(&self) -> u32 {
        self.run.timing.frames
    }

    /// Whether its length was chosen to be whole periods.
    pub fn loops(&self) -> bool {
        self.run.loops
    }

    /// The generation of the first frame. For a gun or puffer it is later than the pattern's.
    pub fn first_generation(&self) -> &BigUint {
        self.run.start.generation()
    }

    /// As [`Universe::set_context`], for writing the film.
    pub fn set_context(&mut self, context: Context) {
        self.run.universe.set_context(context);
    }

    /// Writes the film as a GIF, a frame at a time.
    pub fn write_gif(&mut self, out: impl Write) -> Result<()> {
        let Self { run, viewport, style, delay } = self;
        let context = run.universe.context().clone();
        let paint = |pattern: &Pattern, viewport: &Viewport| {
            Painter::with_context(pattern, context.clone())?.try_paint(viewport, style)
        };
        let first = paint(&run.start, viewport)?;
        let mut animation = Animation::new_within(out, &first, *delay, &context)?;
        drop(first);
        let (start, period) = (run.start.generation().clone(), run.period.clone());
        run.each_frame(|universe, camera| {
            if *universe.generation() != start {
                let viewport = viewport.shifted(camera.x, camera.y, period.clone());
                animation.push_within(&paint(&universe.pattern()?, &viewport)?, &context)?;
            }
            Ok(())
        })?;
        animation.finish().map(drop)
    }
}

/// The generations of a film, and a camera that moves by `movement` in each `period`.
#[derive(Debug)]
struct Run {
    start: Pattern,
    universe: Universe,
    timing: Timing,
    loops: bool,
    movement: Point,
    period: BigUint,
}

impl Run {
    /// Shows `visit` each frame, and how far the camera has moved by then, times the period.
    fn each_frame(
        &mut self,
        mut visit: impl FnMut(&mut Universe, Point) -> Result<()>,
    ) -> Result<()> {
        self.universe.load(self.start.clone());
        for frame in 0..self.timing.frames {
            self.universe.context().set_progress(|progress| {
                progress.done = frame.into();
                progress.total = self.timing.frames.into();
            });
            let elapsed = self.timing.elapsed(frame);
            self.advance_to(&elapsed)?;
            let (Point { x, y }, elapsed) = (&self.movement, BigInt::from(elapsed));
            visit(&mut self.universe, Point::new(x * &elapsed, y * &elapsed))?;
        }
        Ok(())
    }

    /// Moves the start on by whole loops until the camera sees the same in `cells` after one more,
    /// and says whether that happened.
    fn skip_until_repeating(&mut self, cells: &Rect) -> Result<bool> {
        let length = self.timing.elapsed(self.timing.frames);
        let limit = (&cells.width + &cells.height) * SLOWEST_OUTPUT + &length;
        let edits = self.edits();
        let mut skip = length.clone();
        loop {
            if edits.crop(&self.after(&length)?, cells)? == edits.crop(&self.start, cells)? {
                return Ok(true);
            } else if skip > limit {
                return Ok(false);
            }
            self.start = self.after(&skip)?;
            skip <<= 1u8;
        }
    }

    /// The pattern whole periods after the start, moved back by as much as the camera has moved.
    fn after(&mut self, elapsed: &BigUint) -> Result<Pattern> {
        self.universe.load(self.start.clone());
        self.advance_to(elapsed)?;
        let back = -BigInt::from(elapsed / &self.period);
        Ok(self.universe.pattern()?.shifted(&self.movement.x * &back, &self.movement.y * &back))
    }

    fn edits(&self) -> EditOptions {
        EditOptions::default().context(self.universe.context().clone())
    }

    fn advance_to(&mut self, elapsed: &BigUint) -> Result<()> {
        self.universe.advance(self.start.generation() + elapsed - self.universe.generation())
    }
}
