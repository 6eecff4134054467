//! Lists the collisions of ships with each other, or with a periodic target.
//!
//! Each ship or target is a body that follows a `track`. The `scene` tells when some bodies first
//! interact, and two collisions are the same if their cells are the same then. All `pairs` are found
//! by trying every place, and collisions of more come from a `draw`.

mod draw;
mod pairs;
mod scene;
#[cfg(test)]
mod tests;
mod track;

use std::fmt;

use draw::{Draw, Random};
use scene::{Scene, Timing};
use track::{Body, Track};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::rule::Rule;

const GLIDER: &str = "bo$2bo$3o!";
const MAX_SHIPS: usize = 64;

/// Which collisions to list. The default is all those of two gliders in Life.
///
/// In each, the ships could have come from infinitely far, in any orientation that the rule has.
/// Turning, reflecting, moving or delaying a whole collision makes no new one.
///
/// ```
/// use lifejump::{CollideOptions, List, SearchOptions};
///
/// let with_block = CollideOptions::default().ships(1).target("xs4_33".parse()?);
/// assert_eq!(with_block.collisions()?.count(), 6);
///
/// let list = || Ok(List::of(CollideOptions::default().collisions()?));
/// assert_eq!(SearchOptions::default().list(list).search()?.soups(), 71);
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct CollideOptions {
    ships: usize,
    ship: Option<Pattern>,
    target: Option<Pattern>,
    rule: Option<Rule>,
    count: Option<u64>,
    seed: u64,
    context: Context,
}

impl Default for CollideOptions {
    fn default() -> Self {
        let context = Context::default();
        Self { ships: 2, ship: None, target: None, rule: None, count: None, seed: 0, context }
    }
}

impl CollideOptions {
    /// Collides this many ships, up to 64.
    pub fn ships(self, ships: usize) -> Self {
        Self { ships, ..self }
    }

    /// Takes this spaceship in the place of the glider.
    pub fn ship(self, ship: Pattern) -> Self {
        Self { ship: Some(ship), ..self }
    }

    /// Aims the ships at this periodic pattern, which keeps its orientation and phase.
    pub fn target(self, target: Pattern) -> Self {
        Self { target: Some(target), ..self }
    }

    /// Uses this rule in place of that of the ship and the target.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// Draws this many distinct collisions at random, or all if there are fewer. A larger count
    /// starts with the same ones. Of more than two bodies, two surely collide, and the other ships
    /// are aimed at them but may pass what they leave.
    pub fn count(self, count: u64) -> Self {
        Self { count: Some(count), ..self }
    }

    /// Picks another draw. The default is 0.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Stops for `context`, and keeps within its memory. A draw takes up to 32 bytes a collision.
    pub fn context(self, context: Context) -> Self {
        Self { context, ..self }
    }

    /// The collisions, each made when it is asked for, shortly before its bodies come near each other.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if there are fewer than two bodies, or more and no count; if the
    /// ship is no spaceship or the target not periodic, with a period of up to 1,024; if their rules
    /// differ; and on a bounded grid or a checkerboard. [`Limit`](Error::Limit) if either is large.
    pub fn collisions(&self) -> Result<Collisions> {
        let further_ships = self.further_ships()?;
        let (scene, ship_tracks) = self.scene()?;
        let target = if self.target.is_some() { ship_tracks } else { 0 };
        let mut pairs = pairs::all(&scene, target, ship_tracks)?;
        let mut random = Random::new(self.seed);
        let mut left = self.count.unwrap_or(u64::MAX);
        let mut draw = None;
        if further_ships > 0 && !pairs.is_empty() {
            draw = Some(Draw::new(random, &scene, ship_tracks, further_ships));
        } else {
            left = left.min(pairs.len() as u64);
            if self.count.is_some() {
                (1..pairs.len()).for_each(|last| pairs.swap(last, random.below(last + 1)));
            }
        }
        Ok(Collisions { scene, pairs, draw, left, given: 0 })
    }

    /// How many bodies there are beside the first two.
    fn further_ships(&self) -> Result<usize> {
        if self.ships > MAX_SHIPS {
            return Err(Error::Limit(format!("a collision has at most {MAX_SHIPS} ships")));
        }
        let cause = match self.ships + usize::from(self.target.is_some()) {
            0 | 1 => "a collision takes two ships, or one and a target",
            3.. if self.count.is_none() => {
                "more than two bodies have endless collisions; give a count"
            }
            bodies => return Ok(bodies - 2),
        };
        Err(Error::Invalid(cause.into()))
    }

    /// The scene, and how many of its tracks are the ship's. The target's follows them.
    fn scene(&self) -> Result<(Scene, usize)> {
        if let (None, Some(ship), Some(target)) = (&self.rule, &self.ship, &self.target) {
            ship.check_same_rule(target)?;
        }
        let own_rule = self.ship.iter().chain(&self.target).next().map(Pattern::rule);
        let rule = self.rule.as_ref().or(own_rule).cloned().unwrap_or_default();
        if rule.grid().is_some() || rule.is_checkered() {
            let cause =
                "ships collide only on the plane, under a rule that is the same at every cell";
            return Err(Error::Invalid(format!("{cause}, and not in {rule}")));
        }
        // The default budget is looked up once, and not for each collision.
        let context = self.context.for_part().with_memory(self.context.limits.max_memory());
        let under_rule =
            |pattern: &Pattern| pattern.clone().with_rule(rule.clone())?.unmarked(&self.context);

        let ship = under_rule(&self.ship.clone().map_or_else(|| GLIDER.parse(), Ok)?)?;
        let what = if self.ship.is_some() { "the ship" } else { "the glider" };
        let first = Track::of(&ship, what, &context)?;
        if !first.motion.moves() {
            return Err(Error::Invalid(format!("{what} does not move in {rule}")));
        }
        let mut scene = Scene { rule: ship.rule.clone(), tracks: Vec::new(), context };
        let step = scene.background_period() as usize;
        for track in ship.rule.symmetries().iter().map(|&orientation| first.oriented(orientation)) {
            if !scene.tracks.iter().any(|known| track.is_copy_of(known, step)) {
                scene.tracks.push(track);
            }
        }
        let ship_tracks = scene.tracks.len();
        if let Some(target) = &self.target {
            let target = under_rule(target)?;
            ship.check_same_rule(&target)?;
            scene.tracks.push(Track::of(&target, "the target", &scene.context)?);
        }
        Ok((scene, ship_tracks))
    }
}

/// The patterns of [`CollideOptions::collisions`]. An error is the last item.
pub struct Collisions {
    scene: Scene,
    pairs: Vec<[Body; 2]>,
    /// `None` if the pairs are all there is.
    draw: Option<Draw>,
    left: u64,
    given: usize,
}

impl Collisions {
    /// Goes on within `context`.
    #[must_use]
    pub fn context(mut self, context: Context) -> Self {
        self.scene.context = context.for_part().with_memory(context.limits.max_memory());
        self
    }

    fn make_next(&mut self) -> Result<Pattern> {
        let scene = &self.scene;
        let (bodies, Timing { apart, .. }) = match &mut self.draw {
            Some(draw) => draw.next(scene, &self.pairs)?,
            None => {
                let pair = self.pairs[self.given];
                self.given += 1;
                (pair.to_vec(), scene.timing(&pair)?.expect("a pair collides"))
            }
        };
        // The first body is the target, if there is one, and goes back to the phase that it came in.
        let start =
            apart - (apart + bodies[0].lead).rem_euclid(scene.tracks[bodies[0].track].period());
        Ok(scene.pattern(&bodies, start)?.at(0, 0))
    }
}

impl Iterator for Collisions {
    type Item = Result<Pattern>;

    fn next(&mut self) -> Option<Result<Pattern>> {
        self.left = self.left.checked_sub(1)?;
        Some(self.make_next().inspect_err(|_| self.left = 0))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (0, self.left.try_into().ok())
    }
}

impl fmt::Debug for Collisions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Collisions").field("left", &self.left).finish_non_exhaustive()
    }
}
