//! Finds the copies of an object in a pattern, and replaces them.
//!
//! The object has a *form* for each distinct shape among its phases and orientations. The matches of
//! one form are kept as a tree, so counting and replacing them never lists them.

use hashbrown::HashMap;
use num_bigint::BigUint;

use crate::analysis::IdentifyOptions;
use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::pattern::{EditOptions, Pattern};
use crate::sys::cancel::CancelHandle;
use crate::sys::limits::Limits;
use crate::tree::{Combine, Digest, Template, Transform, Tree};
use crate::universe::Universe;

/// An object that takes longer than this to repeat is looked for only as it is given.
const MAX_PERIOD: u64 = 4096;

/// What counts as a match. By default: an isolated copy, in any orientation and phase.
///
/// ```
/// use lifejump::{FindOptions, Pattern};
///
/// let (blinker, cross): (Pattern, Pattern) = ("3o!".parse()?, "bo$3o$bo!".parse()?);
/// assert_eq!(cross.find(&blinker)?.count(), 0u8.into());
/// assert_eq!(FindOptions::default().isolated(false).find(&blinker, &cross)?.count(), 2u8.into());
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct FindOptions {
    orientation: Option<Transform>,
    phase: Option<u64>,
    touching: bool,
    edit: EditOptions,
}

impl FindOptions {
    /// Looks for the object only as this turns it.
    #[must_use]
    pub fn orientation(self, orientation: Transform) -> Self {
        Self { orientation: Some(orientation), ..self }
    }

    /// Looks for the object only as it is after so many generations, whether it is periodic or not.
    #[must_use]
    pub fn phase(self, generations: u64) -> Self {
        Self { phase: Some(generations), ..self }
    }

    /// Whether all other cells that touch a match, also diagonally, must have state 0. If not, only
    /// the object's live cells are compared.
    #[must_use]
    pub fn isolated(self, isolated: bool) -> Self {
        Self { touching: !isolated, ..self }
    }

    /// Keeps within this memory, and advances the object with these threads.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { edit: self.edit.limits(limits), ..self }
    }

    /// Stops when `handle` is cancelled, also in [`Matches::list`] and [`Matches::replaced`].
    #[must_use]
    pub fn cancel_handle(self, handle: CancelHandle) -> Self {
        Self { edit: self.edit.cancel_handle(handle), ..self }
    }

    /// The copies of `needle` in `pattern`. The needle follows the pattern's rule, and has phases
    /// if it repeats within 4,096 generations.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the needle has no cells, or a state that the rule lacks.
    pub fn find(&self, needle: &Pattern, pattern: &Pattern) -> Result<Matches> {
        let needle = on_the_plane_of(pattern, needle)?;
        let phases = match self.phase {
            Some(phase) => vec![(phase, self.edit.advanced(needle, phase.into())?)],
            None => Vec::from_iter((0..).zip(phases(needle, &self.edit)?)),
        };
        if phases[0].1.is_empty() {
            return Err(Error::Invalid("the object to find has no cells".into()));
        }
        let mut forms = self.forms(phases, pattern.background_is_alive())?;
        let allowance = self.edit.allowance();
        let (mut templates, mut bytes) = (Vec::new(), 0);
        for form in &forms {
            let template = Template::new(&form.shape.tree, !self.touching, allowance)?;
            bytes += template.bytes() + form.shape.tree.nodes.bytes();
            allowance.afford(bytes)?;
            templates.push(template);
        }
        for (form, moves) in forms.iter_mut().zip(pattern.tree.places_of(&templates, allowance)?) {
            form.moves = moves;
        }
        forms.retain(|form| !form.moves.is_empty());
        Ok(Matches { pattern: pattern.clone(), forms, edit: self.edit.clone() })
    }

    /// One form for each distinct shape, named by the earliest phase and orientation that gives it.
    fn forms(&self, mut phases: Vec<(u64, Pattern)>, background: bool) -> Result<Vec<Form>> {
        // Where the background flips, the cells of every other phase stand for their opposites.
        if phases.iter().any(|(_, cells)| cells.background_is_alive() == background) {
            phases.retain(|(_, cells)| cells.background_is_alive() == background);
        }
        let wanted = |turn: &Transform| self.orientation.is_none_or(|only| only == *turn);
        let mut forms = Vec::<Form>::new();
        let mut known = HashMap::<Digest, Vec<usize>>::new();
        for (phase, cells) in phases {
            for orientation in Transform::ALL.into_iter().filter(wanted) {
                let shape = self.edit.transformed(&cells, orientation)?;
                let alike = known.entry(shape.digest()).or_default();
                if alike.iter().all(|&other| forms[other].shape.offset_to(&shape).is_none()) {
                    alike.push(forms.len());
                    forms.push(Form { shape, orientation, phase, moves: Tree::empty(1) });
                }
            }
        }
        Ok(forms)
    }
}

/// `object` under the rule of `pattern`, without its grid.
fn on_the_plane_of(pattern: &Pattern, object: &Pattern) -> Result<Pattern> {
    object.clone().with_rule(pattern.rule.unbounded())
}

/// After how many generations `object` repeats, if it does within [`MAX_PERIOD`].
fn period(object: &Pattern, edit: &EditOptions) -> Result<Option<usize>> {
    let options = IdentifyOptions::default().max_generations(MAX_PERIOD).limits(edit.limits);
    Ok(options.cycle(object)?.and_then(|cycle| cycle.period.try_into().ok()))
}

/// One whole period of `object` from its own generation, or just itself if it does not repeat.
fn phases(object: Pattern, edit: &EditOptions) -> Result<Vec<Pattern>> {
    let period = period(&object, edit)?;
    let mut universe = Universe::with_limits(object.clone(), edit.limits);
    let (mut phases, mut bytes) = (vec![object], 0);
    while phases.len() < period.unwrap_or(1) {
        universe.advance(1)?;
        let phase = universe.pattern()?;
        bytes += phase.tree.nodes.bytes();
        edit.allowance().afford(bytes)?;
        phases.push(phase);
    }
    Ok(phases)
}

/// One shape of the object, and where it occurs.
#[derive(Clone, Debug)]
struct Form {
    /// The object, advanced by `phase` and then turned by `orientation`.
    shape: Pattern,
    orientation: Transform,
    phase: u64,
    /// Has a cell at each offset that moves `shape` onto a match.
    moves: Tree,
}

/// One copy of an object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Match {
    /// The top-left corner of its bounds.
    pub position: Point,
    /// How the object is turned, after it is advanced.
    pub orientation: Transform,
    /// By how many generations the object is advanced: the least that fits.
    pub phase: u64,
}

/// All the copies of an object in a pattern, however many they are.
#[derive(Clone, Debug)]
pub struct Matches {
    pattern: Pattern,
    forms: Vec<Form>,
    edit: EditOptions,
}

impl Matches {
    /// Makes [`list`](Self::list) and [`replaced`](Self::replaced) stop when `handle` is cancelled.
    #[must_use]
    pub fn cancel_handle(self, handle: CancelHandle) -> Self {
        Self { edit: self.edit.cancel_handle(handle), ..self }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.forms.is_empty()
    }

    /// How many there are.
    pub fn count(&self) -> BigUint {
        self.forms.iter().map(|form| form.moves.population()).sum()
    }

    /// Each of them, from top to bottom and then from left to right.
    ///
    /// # Errors
    /// [`Error::Limit`], which gives their number, if the list would not fit in memory.
    pub fn list(&self) -> Result<Vec<Match>> {
        let Some(bounds) = self.pattern.bounds() else { return Ok(Vec::new()) };
        let (count, allowance) = (self.count(), self.edit.allowance());
        let bits = [bounds.right(), bounds.bottom(), bounds.x, bounds.y].map(|edge| edge.bits());
        let each = size_of::<Match>() as u64 + 2 * (bits.into_iter().fold(0, u64::max) / 8 + 32);
        let fits = |count: &usize| (*count as u64).saturating_mul(each) <= allowance.memory;
        let Some(count) = usize::try_from(&count).ok().filter(fits) else {
            return Err(Error::Limit(format!("there are {count} matches, too many to list")));
        };
        let mut list = Vec::with_capacity(count);
        for Form { shape, orientation, phase, moves } in &self.forms {
            let Some(Rect { x, y, .. }) = shape.bounds() else { continue };
            let corners = moves.shifted(&Point { x, y });
            for (position, _) in corners.cells_in(&corners.extent()) {
                list.push(Match { position, orientation: *orientation, phase: *phase });
                allowance.afford(list.len() as u64 * each)?;
            }
        }
        list.sort_unstable_by(|a, b| a.order().cmp(&b.order()));
        Ok(list)
    }

    /// The pattern with `new` in place of each match. `new` is turned and moved just as the needle
    /// is, so it keeps its position relative to the needle. If it is periodic, it is first advanced
    /// by the match's phase. Where it overlaps other cells, its own states count.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `new` has a state that the pattern's rule lacks.
    pub fn replaced(&self, new: &Pattern) -> Result<Pattern> {
        let given = on_the_plane_of(&self.pattern, new)?;
        let phased = self.forms.iter().any(|form| form.phase > 0);
        let advances = phased && period(&given, &self.edit)?.is_some();
        let (mut old, mut new) = (Vec::new(), Vec::new());
        for Form { shape, orientation, phase, moves } in &self.forms {
            let cells = self.edit.advanced(given.clone(), (phase * u64::from(advances)).into())?;
            old.push([moves.clone(), shape.tree.clone()]);
            new.push([moves.clone(), self.edit.transformed(&cells, *orientation)?.tree]);
        }
        let allowance = self.edit.allowance();
        let copies = |pairs| Tree::convolve(pairs, self.pattern.rule.planes(), allowance);
        let rest =
            self.pattern.tree.combine_within(&copies(&old)?, Combine::Difference, allowance)?;
        Ok(self.pattern.with_tree(copies(&new)?.combine_within(
            &rest,
            Combine::Union,
            allowance,
        )?))
    }
}

impl Match {
    fn order(&self) -> impl Ord {
        (&self.position.y, &self.position.x, self.phase, self.orientation as u8)
    }
}

impl Pattern {
    /// The isolated copies of `needle` in this pattern, in any orientation and phase.
    /// [`FindOptions`] offers other kinds of match.
    ///
    /// ```
    /// use lifejump::{BigUint, Pattern};
    ///
    /// let gun = Pattern::load("patterns/gosper-glider-gun.rle")?;
    /// let gliders = gun.advanced(3 * 10u128.pow(20))?.find(&"xq4_153".parse()?)?;
    /// assert_eq!(gliders.count(), BigUint::from(10u8).pow(19));
    /// assert_eq!(gliders.replaced(&Pattern::default())?, gun);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`FindOptions::find`].
    pub fn find(&self, needle: &Self) -> Result<Matches> {
        FindOptions::default().find(needle, self)
    }
}

#[cfg(test)]
mod tests;
