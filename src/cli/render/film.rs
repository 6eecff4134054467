//! An animation: which generations it shows, how its camera moves, and writing it.
//!
//! All frames share one size, so the pattern is run twice: once to measure it and once to draw it.
//! The second run finds the engine's memo filled by the first, and no frame is ever kept.

use std::io::Write;
use std::time::Duration;

use lifejump::render::{Animation, Painter, Style, Viewport};
use lifejump::{BigInt, BigUint, Control, Error, IdentifyOptions, Pattern, Point, Rect, Universe};
use num_integer::Integer;

use crate::failure::Result;
use crate::session::Session;
use crate::stop;
use crate::units::positive_count;

/// The frames of a pattern that is not known to repeat.
const USUAL_FRAMES: u32 = 100;
/// A longer period is shown in this many frames, evenly spread.
const LONGEST_LOOP: u32 = 500;
const MAX_FRAMES: u32 = 100_000;
/// Looking for longer periods would take more time than the animation itself.
const LONGEST_PERIOD: u64 = 1 << 12;

// The flags of an animation.
#[derive(clap::Args)]
#[command(next_help_heading = "Animation")]
pub struct FilmFlags {
    /// The number of frames [default: one period, or 100 if the pattern does not repeat]
    #[arg(long, value_name = "N", value_parser = frames)]
    frames: Option<u32>,

    /// Generations from one frame to the next [default: 1]
    #[arg(long, value_name = "N", value_parser = positive_count)]
    step: Option<BigUint>,

    /// Frames a second, from 1 to 50 [default: 20, or fewer for a short loop]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=50))]
    fps: Option<u32>,

    /// Hold the camera still while a spaceship moves
    #[arg(long)]
    no_follow: bool,
}

impl FilmFlags {
    pub fn any(&self) -> bool {
        self.frames.is_some() || self.step.is_some() || self.fps.is_some() || self.no_follow
    }
}

fn frames(text: &str) -> Result<u32, Error> {
    let frames = u32::try_from(positive_count(text)?).ok().filter(|&frames| frames <= MAX_FRAMES);
    frames.ok_or_else(|| Error::Limit(format!("an animation has at most {MAX_FRAMES} frames")))
}

/// A movement of `offset` cells every `period` generations.
struct Motion {
    period: BigUint,
    offset: Point,
}

/// Frame i shows `beat` * floor(i * `beats` / `frames`) generations after the start.
struct Timing {
    frames: u32,
    beat: BigUint,
    beats: BigUint,
}

impl Timing {
    /// `beat` is the step to take if the flags give none.
    fn new(flags: &FilmFlags, period: Option<&BigUint>, beat: BigUint) -> Self {
        let beat = flags.step.clone().unwrap_or(beat);
        let steady = |frames: u32| Self { frames, beat: beat.clone(), beats: frames.into() };
        let Some(period) = period.filter(|_| flags.frames.is_none()) else {
            return steady(flags.frames.unwrap_or(USUAL_FRAMES));
        };
        let beats = period / period.gcd(&beat);
        match u32::try_from(&beats) {
            Ok(frames) if frames <= LONGEST_LOOP => steady(frames),
            _ if flags.step.is_none() => Self { frames: LONGEST_LOOP, beat, beats },
            Ok(frames) if frames <= MAX_FRAMES => steady(frames),
            _ => steady(USUAL_FRAMES),
        }
    }

    fn elapsed(&self, frame: u32) -> BigUint {
        &self.beats * frame / self.frames * &self.beat
    }
}

pub struct Film {
    start: Pattern,
    universe: Universe,
    timing: Timing,
    camera: Motion,
    delay: Duration,
    session: Session,
}

impl Film {
    /// Plans the film of `start`. A `fixed` camera does not follow a spaceship.
    pub fn plan(start: Pattern, flags: &FilmFlags, fixed: bool, session: &Session) -> Result<Self> {
        let follow = !fixed && !flags.no_follow;
        let motion = if follow || flags.frames.is_none() { motion(&start, session)? } else { None };
        if motion.is_none() && flags.frames.is_none() {
            session.note(format_args!(
                "found no period of up to {LONGEST_PERIOD}, so there are {USUAL_FRAMES} frames; \
                 --frames and --step choose otherwise"
            ));
        }
        // Showing every generation would flash under a rule whose background alternates.
        let [even, odd] = [0u8, 1].map(|at| start.rule().background_is_alive(&at.into()));
        let beat = BigUint::from(if even == odd { 1u8 } else { 2 });
        let timing = Timing::new(flags, motion.as_ref().map(|motion| &motion.period), beat);
        let still = Motion { period: 1u8.into(), offset: Point::default() };
        Ok(Self {
            universe: Universe::with_limits(start.clone(), session.limits()),
            start,
            camera: motion.filter(|_| follow).unwrap_or(still),
            delay: Duration::from_secs(1) / flags.fps.unwrap_or((2 * timing.frames).clamp(3, 20)),
            timing,
            session: session.clone(),
        })
    }

    /// The rectangle that holds the cells of every frame, as the camera sees them.
    pub fn bounds(&mut self) -> Result<Option<Rect>> {
        let mut all = None;
        self.each_frame("measuring", |universe, camera| {
            if let Some(bounds) = universe.bounds()? {
                let period = BigInt::from(camera.period);
                // The camera may stand between two cells.
                for round in [Integer::div_floor, Integer::div_ceil] {
                    let x = &bounds.x - round(&camera.offset.x, &period);
                    let y = &bounds.y - round(&camera.offset.y, &period);
                    let seen = Rect { x, y, ..bounds.clone() };
                    all = Some(hull(all.as_ref().unwrap_or(&seen), &seen));
                }
            }
            Ok(())
        })?;
        Ok(all)
    }

    /// Writes the GIF, whose first frame shows `viewport`.
    pub fn shoot(&mut self, viewport: &Viewport, style: &Style, out: impl Write) -> Result<()> {
        let first = Painter::new(&self.start).paint(viewport, style);
        let mut animation = Animation::new(out, &first, self.delay)?;
        let start = self.start.generation().clone();
        self.each_frame("drawing", |universe, Motion { period, offset }| {
            if *universe.generation() != start {
                let viewport = viewport.shifted(offset.x, offset.y, period);
                animation.push(&Painter::new(&universe.pattern()?).paint(&viewport, style))?;
            }
            Ok(())
        })?;
        animation.finish()?;
        Ok(())
    }

    /// Shows `visit` each frame, and how far the camera has moved by then: `offset` / `period`.
    fn each_frame(
        &mut self,
        doing: &str,
        mut visit: impl FnMut(&mut Universe, Motion) -> Result<()>,
    ) -> Result<()> {
        if self.universe.generation() != self.start.generation() {
            self.universe.load(self.start.clone());
        }
        let (mut bar, frames) = (self.session.bar(), self.timing.frames);
        for frame in 0..frames {
            let mut report = || {
                let done = f64::from(frame) / f64::from(frames);
                bar.update(|| (done, format!("{doing} frame {} of {frames}", frame + 1)));
                stop::check()
            };
            report()?;
            let elapsed = self.timing.elapsed(frame);
            let count = self.start.generation() + &elapsed - self.universe.generation();
            self.universe.advance_with(count, |_| match report() {
                Ok(()) => Control::Continue,
                Err(_) => Control::Stop,
            })?;
            let (Motion { period, offset }, elapsed) = (&self.camera, BigInt::from(elapsed));
            let offset = Point::new(&offset.x * &elapsed, &offset.y * &elapsed);
            visit(&mut self.universe, Motion { period: period.clone(), offset })?;
        }
        Ok(())
    }
}

/// How `pattern` repeats, if it does from the start.
fn motion(pattern: &Pattern, session: &Session) -> Result<Option<Motion>> {
    let search = IdentifyOptions::default().max_generations(LONGEST_PERIOD);
    let cycle = search.limits(session.limits()).cycle(pattern)?;
    Ok(cycle.map(|cycle| Motion { period: cycle.period, offset: Point::new(cycle.dx, cycle.dy) }))
}

fn hull(a: &Rect, b: &Rect) -> Rect {
    let right = |rect: &Rect| &rect.x + BigInt::from(rect.width.clone());
    let bottom = |rect: &Rect| &rect.y + BigInt::from(rect.height.clone());
    let (x, y) = ((&a.x).min(&b.x), (&a.y).min(&b.y));
    Rect::new(x.clone(), y.clone(), right(a).max(right(b)) - x, bottom(a).max(bottom(b)) - y)
}
