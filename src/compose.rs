//! Puts a pattern together from parts, each of which is edited and then joined to those before it.

use num_bigint::{BigInt, BigUint};

use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::pattern::{EditOptions, Pattern};
use crate::tree::{Combine, Transform};
use crate::universe::{Control, Universe};

/// One change to a [`Part`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// Advances it by so many generations.
    Advance(BigUint),
    /// Rotates or reflects it about the cell (0, 0).
    Turn(Transform),
    /// Moves it by this much.
    Shift(Point),
    /// Puts the top-left corner of its bounds here.
    At(Point),
    /// Keeps only the cells inside.
    Window(Rect),
}

/// A pattern, what is done to it, and how it joins the parts before it.
#[derive(Clone, Debug)]
pub struct Part {
    pattern: Pattern,
    edits: Vec<Edit>,
    mode: Combine,
}

impl Part {
    /// `pattern` as it is, joined by [`Combine::Union`].
    pub fn new(pattern: Pattern) -> Self {
        Self { pattern, edits: Vec::new(), mode: Combine::Union }
    }

    /// Adds an edit, which follows those given before.
    #[must_use]
    pub fn edit(mut self, edit: Edit) -> Self {
        self.edits.push(edit);
        self
    }

    /// Joins it in this way. What came before counts as the first of the two.
    #[must_use]
    pub fn mode(self, mode: Combine) -> Self {
        Self { mode, ..self }
    }
}

impl EditOptions {
    /// As [`Pattern::compose`].
    pub fn compose(&self, parts: impl IntoIterator<Item = Part>) -> Result<Pattern> {
        let parts = Vec::from_iter(parts);
        // Advancing may take long, so the rules are compared first.
        parts.iter().try_for_each(|part| parts[0].pattern.check_same_rule(&part.pattern))?;
        let mut parts = parts.into_iter();
        let Some(first) = parts.next() else { return Ok(Pattern::default()) };
        if matches!(first.mode, Combine::Intersection | Combine::Difference) {
            let cause = "the first part has nothing before it to intersect or be subtracted from";
            return Err(Error::Invalid(cause.into()));
        }
        parts.try_fold(self.edited(first)?, |whole, part| {
            let mode = part.mode;
            let part = self.edited(part)?;
            whole.check_can_join(&part)?;
            Ok(whole.bare(self.combine(&whole, &part, mode)?.tree))
        })
    }

    fn edited(&self, part: Part) -> Result<Pattern> {
        part.edits.into_iter().try_fold(part.pattern, |pattern, edit| match edit {
            Edit::Advance(count) => self.advanced(pattern, count.into()),
            Edit::Turn(transform) => self.transformed(&pattern, transform),
            Edit::Shift(Point { x, y }) => Ok(pattern.shifted(x, y)),
            Edit::At(Point { x, y }) => Ok(pattern.at(x, y)),
            Edit::Window(rect) => self.crop(&pattern, &rect),
        })
    }

    pub(crate) fn advanced(&self, pattern: Pattern, count: BigInt) -> Result<Pattern> {
        let mut universe = Universe::with_limits(pattern, self.limits);
        let watch =
            |_: &_| self.allowance().afford(0).map_or(Control::Stop, |()| Control::Continue);
        universe.advance_with(count, watch)?;
        universe.into_pattern()
    }
}

impl Pattern {
    /// The parts, each edited and then joined to those before it. A single part keeps its
    /// generation, name and comments; several make a new pattern.
    ///
    /// ```
    /// use lifejump::{Edit, Part, Pattern, Point, Transform};
    ///
    /// let glider = Part::new("bo$2bo$3o!".parse()?);
    /// let oncoming = glider.clone().edit(Edit::Turn(Transform::Rotate180));
    /// let both = Pattern::compose([glider, oncoming.edit(Edit::At(Point::new(8, 8)))])?;
    /// assert_eq!(both.population(), 10u8.into());
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Invalid`] if the parts have different rules or backgrounds, and [`Error::Memory`]
    /// or [`Error::Limit`] if the result is too large.
    pub fn compose(parts: impl IntoIterator<Item = Part>) -> Result<Self> {
        EditOptions::default().compose(parts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::picture;

    #[test]
    fn edits_apply_in_order_and_to_their_own_part() {
        let row = || Part::new(picture(["ooo"]));
        let (turn, shift) = (Edit::Turn(Transform::Rotate90), Edit::Shift(Point::new(4, 0)));
        let whole = Pattern::compose([
            row().edit(turn.clone()).edit(shift.clone()),
            row().edit(shift).edit(turn),
            row()
                .edit(Edit::Advance(1u8.into()))
                .edit(Edit::At(Point::new(4, 1)))
                .mode(Combine::Xor),
            row().edit(Edit::Window(Rect::new(1, 0, 1, 1))),
        ]);
        let expected = picture([".o..o", ".....", ".....", "....o", "o....", "o....", "o...."]);
        assert_eq!(whole.unwrap(), expected);
    }

    #[test]
    fn parts_must_share_rule_and_background() {
        let under =
            |rule: &str| Part::new(picture(["ooo"]).with_rule(rule.parse().unwrap()).unwrap());
        let error = Pattern::compose([under("Life"), under("B36/S23")]).unwrap_err().to_string();
        assert!(error.contains("B3/S23") && error.contains("B36/S23"), "{error}");
        let odd = || under("B0/S2").edit(Edit::Advance(1u8.into()));
        assert!(matches!(Pattern::compose([under("B0/S2"), odd()]), Err(Error::Invalid(_))));
        assert!(Pattern::compose([odd(), odd()]).unwrap().background_is_alive());
    }
}
