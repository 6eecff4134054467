//! Runs a rule table under which empty space changes.
//!
//! Every engine relies on empty space staying empty. So the cells of the grid that are in state 0
//! are given an extra state, which acts as 0 did, and all beyond the grid stays truly empty.

use num_bigint::BigUint;

use super::backend::{Backend, Status, Supervisor};
use crate::context::{Context, CurrentContext};
use crate::error::Result;
use crate::geometry::Rect;
use crate::rule::{Grid, Rule};
use crate::tree::{Combine, Tree};

/// A backend for a rule that fills empty space.
pub struct Filled {
    /// Runs the rule with its extra state.
    backend: Box<dyn Backend>,
    area: Rect,
    /// The extra state, which is one more than the rule's last.
    space: u8,
    planes: usize,
    context: CurrentContext,
}

impl Filled {
    /// `backend` runs what [`Rule::with_state_for_space`] makes of `rule`.
    pub fn new(
        rule: &Rule,
        grid: Grid,
        backend: Box<dyn Backend>,
        context: &CurrentContext,
    ) -> Self {
        let area = Rect::new(grid.left(), grid.top(), grid.width, grid.height);
        Self {
            backend,
            area,
            space: rule.states() as u8,
            planes: rule.planes(),
            context: context.clone(),
        }
    }
}

impl Backend for Filled {
    fn name(&self) -> &'static str {
        self.backend.name()
    }

    fn load(&mut self, tree: &Tree) -> Result<()> {
        let planes = self.space.ilog2() as usize + 1;
        let context = &self.context.get().with_memory(u64::MAX);
        let cells = tree.map_states(planes, context, |state| state)?;
        let all = Tree::filled(&self.area, planes, self.space)?;
        let space = all.combine_within(&cells, Combine::Difference, context)?;
        self.backend.load(&space.combine_within(&cells, Combine::Union, context)?)
    }

    fn tree(&mut self) -> Result<Tree> {
        self.backend
            .tree()?
            .map_states(self.planes, &Context::unlimited(), |state| state % self.space)
    }

    fn advance(
        &mut self,
        most: &BigUint,
        odd: bool,
        supervisor: &mut Supervisor,
    ) -> Result<BigUint> {
        self.backend.advance(most, odd, supervisor)
    }

    fn status(&self) -> Status {
        self.backend.status()
    }
}

#[cfg(test)]
mod tests {
    use crate::naive;
    use crate::rule::{Rule, RuleSearch};
    use crate::testing::{Cells, cells_of, pattern_of};

    #[test]
    fn birth_from_nothing_fills_a_grid_as_the_naive_stepper_does() {
        let table = "@RULE Flash\n@TABLE\nn_states:4\nneighborhood:vonNeumann\nsymmetries:rotate4\n\
                     000001\n111112\n222223\n333330\n011003\n210220\n";
        for grid in ["T6,6", "P7,5", "K6*,5", "S6"] {
            let search = RuleSearch::default().inline(table, 1);
            let rule = Rule::parse_with(&format!("Flash:{grid}"), &search).unwrap();
            for cells in [Cells::new(), Cells::from([((0, 0), 1), ((1, 1), 1), ((50, 0), 2)])] {
                for count in [1, 2, 43] {
                    let later = pattern_of(&cells, &rule).advanced(count).unwrap();
                    assert_eq!(
                        cells_of(&later.tree),
                        naive::advance(&cells, &rule, 0, count),
                        "{rule}"
                    );
                }
            }
        }
    }
}
