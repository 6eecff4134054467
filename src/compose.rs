//! Puts a pattern together from parts, each of which is edited and then joined to those before it.

use num_bigint::{BigInt, BigUint};

use crate::error::{Error, Result};
use crate::geometry::{Point, Rect};
use crate::pattern::{EditOptions, Pattern};
use crate::tree::{Combine, Transform, Tree};
use crate::universe::Universe;

/// One change to a [`Part`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Edit {
    /// Advances it by so many generations.
    Advance(BigUint),
    /// Takes it back by so many generations, as [`Pattern::rewound`] does.
    Rewind(BigUint),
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
        if !first.mode.adds_cells() {
            let cause = "the first part has nothing before it to intersect or be subtracted from";
            return Err(Error::Invalid(cause.into()));
        }
        let mut generation = first.pattern.generation.clone();
        let first = self.edited(first)?;
        if parts.as_slice().is_empty() {
            return Ok(first);
        }
        // Under B0 the generation says what the background is, which an advance may have changed.
        if first.rule.background_is_alive(&generation) != first.background_is_alive() {
            generation += 1u8;
        }
        let mut whole = Pattern { generation, ..first.bare(first.tree.clone()) };
        drop(first);

        // Joining rebuilds the whole, so parts wait until they are together as large as it is.
        let mut waiting = Vec::new();
        let mut whole_bytes = whole.memory();
        let mut waiting_bytes = 0;
        for part in parts {
            let mode = part.mode;
            let part = self.edited(part)?;
            whole.check_can_join(&part)?;
            waiting_bytes += part.memory();
            waiting.push((part.tree, mode));
            if waiting_bytes >= whole_bytes {
                whole.tree = self.joined(whole.tree, std::mem::take(&mut waiting))?;
                whole_bytes = whole.memory();
                waiting_bytes = 0;
            }
        }
        whole.tree = self.joined(whole.tree, waiting)?;
        Ok(whole)
    }

    fn joined(&self, whole: Tree, parts: Vec<(Tree, Combine)>) -> Result<Tree> {
        match &parts[..] {
            [] => Ok(whole),
            [(part, mode)] => whole.combine_within(part, *mode, &self.operation()),
            _ => whole.combine_many(&parts, &self.operation()),
        }
    }

    fn edited(&self, part: Part) -> Result<Pattern> {
        part.edits.into_iter().try_fold(part.pattern, |pattern, edit| match edit {
            Edit::Advance(count) => self.advanced(pattern, count.into()),
            Edit::Rewind(count) => self.rewound(&pattern, count),
            Edit::Turn(transform) => self.transformed(&pattern, transform),
            Edit::Shift(Point { x, y }) => Ok(pattern.shifted(x, y)),
            Edit::At(Point { x, y }) => Ok(pattern.at(x, y)),
            Edit::Window(rect) => self.crop(&pattern, &rect),
        })
    }

    pub(crate) fn advanced(&self, pattern: Pattern, count: BigInt) -> Result<Pattern> {
        let mut universe = Universe::with_context(pattern, self.context.clone());
        universe.advance(count)?;
        universe.into_pattern()
    }
}

impl Pattern {
    /// The parts, each edited and then joined to those before it. A single part keeps its
    /// generation, name and comments; several make a new pattern, at the generation that the first
    /// had before its edits. The time is about linear in the parts.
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
    fn many_parts_give_what_joining_them_one_by_one_does() {
        let field = Pattern::soup(400, 400, 1).unwrap();
        let mut expected = field.clone();
        let mut parts = vec![Part::new(field)];
        for i in 0..300u32 {
            let (mode, part) = match i {
                70 | 220 => (Combine::Intersection, Pattern::soup(350, 350, i.into())),
                _ if i % 3 == 0 => (Combine::Union, Pattern::soup(9, 9, i.into())),
                _ if i % 3 == 1 => (Combine::Xor, Pattern::soup(20, 9, i.into())),
                _ => (Combine::Difference, Pattern::soup(30, 30, i.into())),
            };
            let part = part.unwrap().shifted(i * 37 % 101, i * i % 89);
            expected = EditOptions::default().combine(&expected, &part, mode).unwrap();
            parts.push(Part::new(part).mode(mode));
        }
        assert_eq!(Pattern::compose(parts).unwrap(), expected);
    }

    #[test]
    fn the_whole_has_the_generation_that_the_first_part_came_with() {
        let at = |rule: &str, generation: u8| {
            let row = picture(["ooo"]).with_rule(rule.parse().unwrap()).unwrap();
            Part::new(row.with_generation(generation).unwrap())
        };
        let later = |part: Part| part.edit(Edit::Advance(5u8.into()));
        let generation = |parts: Vec<Part>| Pattern::compose(parts).unwrap().generation().clone();
        assert_eq!(generation(vec![at("Life", 77), at("Life", 3)]), 77u8.into());
        assert_eq!(generation(vec![later(at("Life", 77)), at("Life", 3)]), 77u8.into());
        assert_eq!(generation(vec![later(at("Life", 77))]), 82u8.into());
        assert_eq!(generation(vec![later(at("B0/S2", 77)), at("B0/S2", 0)]), 78u8.into());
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
