//! A pattern: cells, with the rule that they follow and what their file said about them.

mod array;
mod cells;
mod comparison;
mod header_box;
mod options;

use std::collections::BTreeMap;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_bigint::{BigInt, BigUint};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::geometry::Rect;
use crate::rule::Rule;
use crate::tree::{Digest, Tree};

pub use comparison::Comparison;
pub use options::EditOptions;

/// Cells on the plane at one generation of a rule.
///
/// The cells are kept as a tree in which equal parts are shared, so a pattern can be far larger
/// than memory, and a clone costs next to nothing.
///
/// Two patterns are equal if they have the same rule, the same background and the same cells in the
/// same places. The generation, the name, the comments and the header's box do not count.
///
/// ```
/// use lifejump::{Pattern, Rect};
///
/// // Richard Guy's glider.
/// let glider: Pattern = "bo$2bo$3o!".parse()?;
/// assert_eq!(glider.population(), 5u8.into());
/// assert_eq!(glider.bounds(), Some(Rect::new(0, 0, 3, 3)));
/// assert_eq!(glider.advanced(4_000_000)?, glider.shifted(1_000_000, 1_000_000));
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone)]
pub struct Pattern {
    /// Has `rule.planes()` planes, and only states that the rule has.
    pub(crate) tree: Tree,
    pub(crate) rule: Rule,
    pub(crate) generation: BigUint,
    pub(crate) name: Option<String>,
    pub(crate) comments: Arc<[String]>,
    /// See [`Pattern::header_box`]. It may have stopped holding the cells.
    pub(crate) header_box: Option<Arc<Rect>>,
}

impl Pattern {
    /// The pattern without cells, at generation 0.
    pub fn new(rule: Rule) -> Self {
        Self::from_tree(Tree::empty(rule.planes()), rule)
    }

    /// The pattern of `tree` at generation 0, without a name or comments.
    pub(crate) fn from_tree(tree: Tree, rule: Rule) -> Self {
        Self {
            tree,
            rule,
            generation: BigUint::ZERO,
            name: None,
            comments: [].into(),
            header_box: None,
        }
    }

    /// This pattern with other cells.
    pub(crate) fn with_tree(&self, tree: Tree) -> Self {
        Self { tree, header_box: None, ..self.clone() }
    }

    /// A new pattern of these cells, with this one's rule and background and nothing else of it.
    pub(crate) fn bare(&self, tree: Tree) -> Self {
        let generation = u8::from(self.background_is_alive()).into();
        Self { generation, ..Self::from_tree(tree, self.rule.clone()) }
    }

    /// The pattern under the base of its rule, if its marks do not change how it evolves.
    pub(crate) fn unmarked(self, context: &Context) -> Result<Self> {
        let Some(marks) = self.rule.marks() else { return Ok(self) };
        if self.tree.states_used().into_iter().any(|state| marks.changes_evolution(state)) {
            return Ok(self);
        }
        Ok(Self {
            tree: self.tree.map_states(1, context, |state| state & 1)?,
            rule: self.rule.base(),
            ..self
        })
    }

    /// The rule that the cells follow.
    pub fn rule(&self) -> &Rule {
        &self.rule
    }

    /// The generation that the cells are at.
    pub fn generation(&self) -> &BigUint {
        &self.generation
    }

    /// The name, if it has one.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The comments, one for each line.
    pub fn comments(&self) -> &[String] {
        &self.comments
    }

    /// The same cells under another rule. Cells outside its grid, if it has one, vanish at the next
    /// generation.
    ///
    /// # Errors
    /// [`Error::Invalid`] if a cell has a state that `rule` lacks.
    pub fn with_rule(self, rule: Rule) -> Result<Self> {
        EditOptions::default().with_rule(self, rule)
    }

    /// The same cells, said to be at another generation.
    ///
    /// # Errors
    /// [`Error::Invalid`] if `generation` is negative.
    pub fn with_generation(self, generation: impl Into<BigInt>) -> Result<Self> {
        let negative = |_| Error::Invalid("a generation cannot be negative".into());
        Ok(Self { generation: generation.into().try_into().map_err(negative)?, ..self })
    }

    /// The same pattern under this name.
    #[must_use]
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// The same pattern with these lines as its comments.
    #[must_use]
    pub fn with_comments(self, comments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { comments: comments.into_iter().map(Into::into).collect(), ..self }
    }

    /// Whether every cell has state 0.
    pub fn is_empty(&self) -> bool {
        self.tree.is_empty()
    }

    /// The number of cells whose state is not 0.
    pub fn population(&self) -> BigUint {
        self.tree.population()
    }

    /// The number of cells of each state other than 0 that some cell has.
    pub fn state_populations(&self) -> BTreeMap<u8, BigUint> {
        self.tree.state_populations()
    }

    /// The smallest rectangle that holds every cell, or `None` if there are no cells.
    pub fn bounds(&self) -> Option<Rect> {
        self.tree.bounds()
    }

    /// The bytes of memory that its tree takes, which its clones share.
    pub fn memory(&self) -> u64 {
        self.tree.nodes.bytes()
    }

    /// A fingerprint of the cells that does not depend on where the pattern lies.
    pub fn digest(&self) -> Digest {
        self.tree.digest()
    }

    /// The least [`digest`](Self::digest) among the orientations that its rule has, which is the
    /// same for all of them.
    ///
    /// ```
    /// use lifejump::Pattern;
    ///
    /// let (row, column): (Pattern, Pattern) = ("3o!".parse()?, "o$o$o!".parse()?);
    /// assert_eq!(row.canonical_digest()?, column.canonical_digest()?);
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Pattern::oriented`].
    pub fn canonical_digest(&self) -> Result<Digest> {
        EditOptions::default().canonical_digest(self)
    }

    /// Whether the empty plane is alive at this generation, as it can be under a rule with B0. The
    /// pattern's cells are always those that differ from the background.
    pub fn background_is_alive(&self) -> bool {
        self.rule.background_is_alive(&self.generation)
    }

    /// Refuses two parts of one pattern that follow different rules.
    pub(crate) fn check_same_rule(&self, other: &Self) -> Result<()> {
        if self.rule != other.rule {
            let (ours, theirs) = (&self.rule, &other.rule);
            return Err(Error::Invalid(format!("the rules differ: {ours} and {theirs}")));
        }
        Ok(())
    }

    /// Refuses two parts of one pattern whose cells do not mean the same.
    pub(crate) fn check_can_join(&self, other: &Self) -> Result<()> {
        self.check_same_rule(other)?;
        if self.background_is_alive() != other.background_is_alive() {
            let cause = "the backgrounds differ: one is alive at its generation, and one dead";
            return Err(Error::Invalid(cause.into()));
        }
        Ok(())
    }

    /// Whether cells mean the same in both.
    fn has_rule_of(&self, other: &Self) -> bool {
        self.rule == other.rule && self.background_is_alive() == other.background_is_alive()
    }

    fn check_states_fit(&self, rule: &Rule) -> Result<()> {
        if self.rule.states() <= rule.states() {
            return Ok(());
        }
        self.tree.states_used().last().map_or(Ok(()), |&state| check_state(state, rule))
    }
}

fn check_state(state: u8, rule: &Rule) -> Result<()> {
    let last = rule.states() - 1;
    if u16::from(state) > last {
        let cause = format!("a cell has state {state}, but {rule} has only states 0 to {last}");
        return Err(Error::Invalid(cause));
    }
    Ok(())
}

impl Default for Pattern {
    /// The empty pattern of Conway's Life.
    fn default() -> Self {
        Self::new(Rule::life())
    }
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.has_rule_of(other) && self.tree.same_cells(&other.tree)
    }
}

impl Eq for Pattern {}

impl Hash for Pattern {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (&self.rule, self.bounds(), self.digest()).hash(state);
    }
}

impl fmt::Debug for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Pattern")
            .field("name", &self.name)
            .field("rule", &format_args!("{}", self.rule))
            .field("generation", &self.generation)
            .field("population", &self.population())
            .field("bounds", &self.bounds())
            .field("digest", &self.digest())
            .finish_non_exhaustive()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::geometry::Point;
    use crate::testing::picture;

    fn rule(text: &str) -> Rule {
        text.parse().unwrap()
    }

    #[test]
    #[expect(clippy::mutable_key_type, reason = "a rule only caches what it has compiled")]
    fn equality_and_hashing_go_by_rule_cells_and_background() {
        let glider = picture([" o ", "  o", "ooo"]);
        let rebuilt = Pattern::from_cells(Rule::life(), glider.shifted(-9, 5).cells()).unwrap();
        let flashing = glider.clone().with_rule(rule("B0/S2")).unwrap();
        let patterns = HashSet::from([
            glider.shifted(1, 0),
            glider,
            rebuilt.shifted(9, -5).with_name("Glider").with_generation(7).unwrap(),
            flashing.clone().with_generation(1).unwrap(),
            flashing.clone().with_generation(2).unwrap(),
            flashing,
        ]);
        assert_eq!(patterns.len(), 4);
    }

    #[test]
    fn a_state_that_the_rule_lacks_is_refused() {
        let mut life = picture(["o"]);
        let brain = Pattern::from_cells(rule("/2/3"), [(Point::new(0, 0), 2)]).unwrap();
        assert!(matches!(life.set(0, 0, 2), Err(Error::Invalid(_))));
        assert!(matches!(life.union(&brain), Err(Error::Invalid(_))));
        assert!(matches!(brain.clone().with_rule(Rule::life()), Err(Error::Invalid(_))));
        assert_eq!(life.intersection(&brain).unwrap(), life);
        assert_eq!(brain.union(&life.shifted(1, 0)).unwrap().get(1, 0), 1);
    }

    #[test]
    fn of_two_states_for_one_cell_the_later_counts() {
        let far = Point::new(BigInt::from(-1) << 90, 3);
        let cells =
            [(Point::new(1, 1), 1), (far.clone(), 1), (Point::new(1, 1), 0), (far.clone(), 2)];
        let brain = Pattern::from_cells(rule("/2/3"), cells).unwrap();
        assert_eq!(Vec::from_iter(brain.cells()), [(far, 2)]);
        assert!(Pattern::from_cells(Rule::life(), [(Point::new(40, 0), 0)]).unwrap().is_empty());
    }

    #[test]
    fn bad_arrays_are_refused() {
        assert!(matches!(Pattern::from_array(Rule::life(), 2, &[1; 3]), Err(Error::Invalid(_))));
        assert!(matches!(Pattern::from_array(Rule::life(), 0, &[1]), Err(Error::Invalid(_))));
        assert!(matches!(Pattern::from_array(Rule::life(), 1, &[2]), Err(Error::Invalid(_))));
        let huge = picture(["o"]).to_array(&Rect::new(0, 0, 1u64 << 30, 1u64 << 30));
        assert!(matches!(huge, Err(Error::Limit(_))));
    }

    #[test]
    fn patterns_can_be_shared_between_threads() {
        let block = picture(["oo", "oo"]);
        let moved = std::thread::scope(|scope| scope.spawn(|| block.shifted(1, 1)).join().unwrap());
        assert_eq!(moved.xor(&block).unwrap().population(), 6u8.into());
    }
}
