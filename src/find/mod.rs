//! Finds the copies of an object in a pattern, and replaces them.
//!
//! The object has a *form* for each distinct shape among its phases and orientations. The matches of
//! one form are kept as a tree, so counting and replacing them never lists them.

mod forms;
mod seams;

use num_bigint::BigUint;

use crate::context::{CancelHandle, Context, Limits};
use crate::error::{Error, Result};
use crate::geometry::Point;
use crate::pattern::{EditOptions, Pattern};
use crate::transform::Orientation;
use crate::tree::{Combine, Rim, Template, Tree};
use forms::{Form, Parity};
use seams::Seams;

/// What counts as a match. By default: an isolated copy, in any phase, turned by any
/// of the rule's [symmetries](crate::Rule::symmetries).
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
    orientation: Option<Orientation>,
    phase: Option<u64>,
    touching: bool,
    edit: EditOptions,
}

impl FindOptions {
    /// Looks for the object only as this turns it, even if that is no symmetry of the rule.
    #[must_use]
    pub fn orientation(self, orientation: impl Into<Orientation>) -> Self {
        Self { orientation: Some(orientation.into()), ..self }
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

    /// Keeps within the limits of `context` and stops for it, also in [`Matches::list`] and
    /// [`Matches::replaced`].
    #[must_use]
    pub fn context(self, context: Context) -> Self {
        Self { edit: self.edit.context(context), ..self }
    }

    /// Short for a [`context`](Self::context) with these limits.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { edit: self.edit.limits(limits), ..self }
    }

    /// Short for a [`context`](Self::context) with this handle.
    #[must_use]
    pub fn cancel_handle(self, handle: CancelHandle) -> Self {
        Self { edit: self.edit.cancel_handle(handle), ..self }
    }

    /// The copies of `needle` in `pattern`. The needle follows the pattern's rule, and has phases
    /// if it repeats within 4,096 generations.
    ///
    /// # Errors
    /// [`Error::Invalid`] if the needle has no cells, or a state that the rule lacks, and
    /// [`Error::Limit`] if it has over 2^28.
    pub fn find(&self, needle: &Pattern, pattern: &Pattern) -> Result<Matches> {
        let needle = on_the_plane_of(pattern, needle)?;
        let mut phases = match self.phase {
            Some(phase) => vec![(phase, self.edit.advanced(needle, phase.into())?)],
            None => Vec::from_iter((0..).zip(forms::phases(needle, &self.edit)?)),
        };
        if phases[0].1.is_empty() {
            return Err(Error::Invalid("the object to find has no cells".into()));
        }
        // Where the background flips, the cells of every other phase stand for their opposites.
        let is_in_step =
            |cells: &Pattern| cells.background_is_alive() == pattern.background_is_alive();
        if phases.iter().any(|(_, cells)| is_in_step(cells)) {
            phases.retain(|(_, cells)| is_in_step(cells));
        }
        let symmetries = forms::symmetries(&pattern.rule, self.orientation);
        let mut forms = forms::forms(phases, &symmetries, &self.edit)?;
        match Seams::of(&pattern.rule, &self.edit.operation()) {
            None => self.locate(&mut forms, &pattern.tree)?,
            Some(seams) => {
                forms.retain(|form| seams.has_room_for(1, &form.bounds));
                let unfolded = seams.unfold(&pattern.tree, &forms)?;
                self.locate(&mut forms, &unfolded)?;
                seams.keep_each_once(&mut forms, &self.edit.operation())?;
            }
        }
        forms.retain(|form| !form.moves.is_empty());
        Ok(Matches { pattern: pattern.clone(), forms, edit: self.edit.clone() })
    }

    /// Gives each form the moves that take it onto a match in `tree`.
    fn locate(&self, forms: &mut [Form], tree: &Tree) -> Result<()> {
        let mut templates = Vec::new();
        let mut held = 0;
        // What the process has left already takes account of what is held, but a limit does not.
        let room = |held: u64| {
            let unheld = self.edit.context.limits.max_memory().saturating_sub(held);
            let context = self.edit.operation();
            let left = context.limits.max_memory();
            context.with_memory(left.min(unheld))
        };
        for Form { shape, .. } in &*forms {
            let rim = match (self.touching, shape.rule.sees_a_hexagon()) {
                (true, _) => Rim::None,
                (false, true) => Rim::Hexagonal,
                (false, false) => Rim::Square,
            };
            held += shape.tree.nodes.bytes();
            let template = Template::new(&shape.tree, rim, &room(held))?;
            held += template.bytes();
            templates.push(template);
        }
        let places = tree.places_of(&templates, &room(held))?;
        for (form, moves) in forms.iter_mut().zip(places) {
            form.moves = match form.symmetry.parity {
                Parity::Any => moves,
                parity => moves.with_parity(parity == Parity::Odd, &room(held))?,
            };
        }
        Ok(())
    }
}

/// `object` under the rule of `pattern`, without its grid.
fn on_the_plane_of(pattern: &Pattern, object: &Pattern) -> Result<Pattern> {
    object.clone().with_rule(pattern.rule.unbounded())
}

/// One copy of an object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Match {
    /// The top-left corner of its bounds. Those of a match across a seam reach beyond the grid.
    pub position: Point,
    /// How the object is turned, after it is advanced.
    pub orientation: Orientation,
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
    /// Gives [`list`](Self::list) and [`replaced`](Self::replaced) another context than the search had.
    #[must_use]
    pub fn context(self, context: Context) -> Self {
        Self { edit: self.edit.context(context), ..self }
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
        let (count, context) = (self.count(), &self.edit.operation());
        let bits = [bounds.right(), bounds.bottom(), bounds.x, bounds.y].map(|edge| edge.bits());
        let each = size_of::<Match>() as u64 + 2 * (bits.into_iter().fold(0, u64::max) / 8 + 32);
        let fits =
            |count: &usize| (*count as u64).saturating_mul(each) <= context.limits.max_memory();
        let Some(count) = usize::try_from(&count).ok().filter(fits) else {
            return Err(Error::Limit(format!("there are {count} matches, too many to list")));
        };
        let mut list = Vec::with_capacity(count);
        for Form { bounds, symmetry, phase, moves, .. } in &self.forms {
            let corners = moves.shifted(&Point::new(bounds.x.clone(), bounds.y.clone()));
            for (position, _) in corners.cells_in(&corners.extent()) {
                list.push(Match { position, orientation: symmetry.orientation, phase: *phase });
                context.afford(list.len() as u64 * each)?;
            }
        }
        context.sort(&mut list, &|a, b| {
            a.order().cmp(&b.order()).then_with(|| a.rank().cmp(&b.rank()))
        })?;
        Ok(list)
    }

    /// The pattern with `new` in place of each match. `new` is turned and moved just as the needle
    /// is, so it keeps its position relative to the needle. If it is periodic, it is first advanced
    /// by the match's phase. Where it overlaps other cells, its own states count. It goes on across
    /// the seams of a grid.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `new` has a state that the pattern's rule lacks, or is longer than the
    /// way between two seams.
    pub fn replaced(&self, new: &Pattern) -> Result<Pattern> {
        let given = on_the_plane_of(&self.pattern, new)?;
        let phased = self.forms.iter().any(|form| form.phase > 0);
        let advances = phased && forms::period(&given, &self.edit)?.is_some();
        let (mut old, mut new) = (Vec::new(), Vec::new());
        let (mut cells, mut age) = (given, 0);
        let (context, mut held) = (&self.edit.operation(), 0);
        for Form { shape, symmetry, phase, moves, .. } in &self.forms {
            if advances && *phase > age {
                cells = self.edit.advanced(cells, (phase - age).into())?;
                age = *phase;
            }
            let turned = self.edit.oriented(&cells, symmetry.orientation)?.tree;
            held += turned.nodes.bytes();
            context.afford(held)?;
            old.push([moves.clone(), shape.tree.clone()]);
            new.push([moves.clone(), turned]);
        }
        let old = self.copies(&old)?;
        let rest =
            self.pattern.tree.combine_within(&old, Combine::Difference, &self.edit.operation())?;
        drop(old);
        let all =
            self.copies(&new)?.combine_within(&rest, Combine::Union, &self.edit.operation())?;
        Ok(self.pattern.with_tree(all))
    }

    /// For each pair of moves and a shape, the shape after each move, folded onto the pattern's grid.
    fn copies(&self, pairs: &[[Tree; 2]]) -> Result<Tree> {
        let planes = self.pattern.rule.planes();
        let Some(seams) = Seams::of(&self.pattern.rule, &self.edit.operation()) else {
            return Tree::convolve(pairs, planes, &self.edit.operation());
        };
        let mut all = Tree::empty(planes);
        // One pair at a time, since a shape far from the needle's place is far off in each orientation.
        for pair @ [_, shape] in pairs {
            if shape.bounds().is_some_and(|bounds| !seams.has_room_for(1, &bounds)) {
                return Err(Error::Invalid("the replacement is larger than the grid".into()));
            }
            let copies =
                Tree::convolve(std::slice::from_ref(pair), planes, &self.edit.operation())?;
            all =
                all.combine_within(&seams.fold(&copies)?, Combine::Union, &self.edit.operation())?;
        }
        Ok(all)
    }
}

impl Match {
    fn order(&self) -> impl Ord {
        (&self.position.y, &self.position.x, self.phase)
    }

    /// The place of its orientation among all.
    fn rank(&self) -> Option<usize> {
        Orientation::all().position(|orientation| orientation == self.orientation)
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
