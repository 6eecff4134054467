//! Making patterns from patterns within a memory limit, and so that it can be cancelled.

use super::Pattern;
use crate::context::{CancelHandle, Context, Limits};
use crate::error::Result;
use crate::geometry::Rect;
use crate::rule::Rule;
use crate::transform::Orientation;
use crate::tree::{Combine, Digest, Transform};

/// The limits under which patterns are cut, turned, combined, compared and composed.
///
/// The methods of [`Pattern`] that do the same use the defaults. Each call here can fail with
/// [`Memory`](crate::Error::Memory) or [`Cancelled`](crate::Error::Cancelled).
///
/// ```
/// use lifejump::{CancelHandle, Combine, EditOptions, Error, Pattern};
///
/// let (row, column): (Pattern, Pattern) = ("3o!".parse()?, "o$o$o!".parse()?);
/// let handle = CancelHandle::default();
/// let options = EditOptions::default().cancel_handle(handle.clone());
/// assert_eq!(options.combine(&row, &column, Combine::Xor)?.population(), 4u8.into());
/// handle.cancel();
/// assert!(matches!(options.combine(&row, &column, Combine::Xor), Err(Error::Cancelled)));
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct EditOptions {
    pub(crate) context: Context,
}

impl EditOptions {
    /// Keeps within the limits of `context`, reports to it and stops for it.
    #[must_use]
    pub fn context(self, context: Context) -> Self {
        Self { context }
    }

    /// Short for a [`context`](Self::context) with these limits.
    #[must_use]
    pub fn limits(self, limits: Limits) -> Self {
        Self { context: self.context.with_limits(limits) }
    }

    /// Short for a [`context`](Self::context) with this handle.
    #[must_use]
    pub fn cancel_handle(self, handle: CancelHandle) -> Self {
        Self { context: self.context.cancel_handle(handle) }
    }

    /// The cells that `how` keeps, with the rule, generation, name and comments of `first`.
    ///
    /// # Errors
    /// [`Invalid`](crate::Error::Invalid) if a state could come from `second` that the rule lacks.
    pub fn combine(&self, first: &Pattern, second: &Pattern, how: Combine) -> Result<Pattern> {
        if how.adds_cells() {
            second.check_states_fit(&first.rule)?;
        }
        let tree = first.tree.combine_within(&second.tree, how, &self.operation())?;
        Ok(Pattern { tree, ..first.clone() })
    }

    /// As [`Pattern::crop`].
    pub fn crop(&self, pattern: &Pattern, rect: &Rect) -> Result<Pattern> {
        Ok(pattern.with_tree(pattern.tree.crop_within(rect, &self.operation())?))
    }

    /// As [`Pattern::transformed`].
    pub fn transformed(&self, pattern: &Pattern, transform: Transform) -> Result<Pattern> {
        let tree = pattern.tree.transformed_within(transform, &self.operation())?;
        Ok(Pattern { header_box: pattern.transformed_box(transform), ..pattern.with_tree(tree) })
    }

    /// As [`Pattern::oriented`].
    pub fn oriented(&self, pattern: &Pattern, orientation: Orientation) -> Result<Pattern> {
        Ok(pattern.with_tree(pattern.tree.oriented_within(orientation, &self.operation())?))
    }

    /// As [`Pattern::with_rule`].
    pub fn with_rule(&self, mut pattern: Pattern, rule: Rule) -> Result<Pattern> {
        pattern.check_states_fit(&rule)?;
        if rule.planes() != pattern.rule.planes() {
            pattern.tree = pattern.tree.map_states(rule.planes(), &self.context, |state| state)?;
        }
        Ok(Pattern { rule, ..pattern })
    }

    /// As `first == second`.
    pub fn are_equal(&self, first: &Pattern, second: &Pattern) -> Result<bool> {
        Ok(first.has_rule_of(second)
            && first.tree.same_cells_within(&second.tree, &self.context)?)
    }

    /// As [`Pattern::digest`].
    pub fn digest(&self, pattern: &Pattern) -> Result<Digest> {
        pattern.tree.digest_within(&self.context)
    }

    /// As [`Pattern::canonical_digest`].
    pub fn canonical_digest(&self, pattern: &Pattern) -> Result<Digest> {
        let mut least = self.digest(pattern)?;
        // The first is the identity.
        for &orientation in &pattern.rule.symmetries()[1..] {
            least = least.min(self.digest(&self.oriented(pattern, orientation)?)?);
        }
        Ok(least)
    }

    /// The context of an operation that starts now.
    pub(crate) fn operation(&self) -> Context {
        self.context.clone().with_memory(self.context.limits.memory_left())
    }
}
