//! The distinct shapes that an object has among its phases and its rule's orientations.

use hashbrown::HashMap;
use num_integer::Integer;

use crate::analysis::IdentifyOptions;
use crate::error::Result;
use crate::geometry::Rect;
use crate::pattern::{EditOptions, Pattern};
use crate::rule::Rule;
use crate::transform::Orientation;
use crate::tree::{Digest, Tree};
use crate::universe::Universe;

/// An object that takes longer than this to repeat is looked for only as it is given.
const MAX_PERIOD: u64 = 4096;

/// Which moves (dx, dy) keep a shape's behaviour, by dx + dy.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parity {
    Any,
    Even,
    Odd,
}

/// An orientation, and the moves after it that make a symmetry of the rule.
#[derive(Clone, Copy, Debug)]
pub struct Symmetry {
    pub orientation: Orientation,
    pub parity: Parity,
}

/// One shape of the object, and where it occurs.
#[derive(Clone, Debug)]
pub struct Form {
    /// The object, advanced by `phase` and then turned by `symmetry`.
    pub shape: Pattern,
    pub bounds: Rect,
    pub symmetry: Symmetry,
    pub phase: u64,
    /// Has a cell at each offset that moves `shape` onto a match.
    pub moves: Tree,
}

/// The ways to turn an object under `rule`, or those with the `only` orientation, whichever it is.
pub fn symmetries(rule: &Rule, only: Option<Orientation>) -> Vec<Symmetry> {
    let parity = if rule.is_checkered() { Parity::Even } else { Parity::Any };
    let own = rule.symmetries().iter().map(|&orientation| Symmetry { orientation, parity });
    let mut all = Vec::from_iter(own);
    if rule.is_checkered() {
        // An odd cell sees its neighbourhood upside down.
        let upside_down = |orientation: &Orientation| {
            let (x, y) = orientation.apply(1, 2);
            rule.symmetries().iter().any(|symmetry| symmetry.apply(1, 2) == (x, -y))
        };
        let odd = Orientation::SQUARE.into_iter().filter(upside_down);
        all.extend(odd.map(|orientation| Symmetry { orientation, parity: Parity::Odd }));
    }
    if let Some(orientation) = only {
        all.retain(|symmetry| symmetry.orientation == orientation);
        if all.is_empty() {
            all.push(Symmetry { orientation, parity: Parity::Any });
        }
    }
    all
}

/// One form for each distinct shape, named by the earliest phase and symmetry that gives it.
pub fn forms(
    phases: Vec<(u64, Pattern)>,
    symmetries: &[Symmetry],
    edit: &EditOptions,
) -> Result<Vec<Form>> {
    let mut forms = Vec::<Form>::new();
    let mut known = HashMap::<Digest, Vec<usize>>::new();
    let mut held = 0;
    let context = &edit.operation();
    for (phase, cells) in phases {
        for &symmetry in symmetries {
            let shape = edit.oriented(&cells, symmetry.orientation)?;
            let Some(bounds) = shape.bounds() else { continue };
            let alike = known.entry(shape.digest()).or_default();
            let form = Form { shape, bounds, symmetry, phase, moves: Tree::empty(1) };
            if !alike.iter().any(|&other| forms[other].has_the_matches_of(&form)) {
                held += form.shape.tree.nodes.bytes();
                alike.push(forms.len());
                forms.push(form);
            }
            context.afford(held)?;
        }
    }
    Ok(forms)
}

impl Form {
    fn has_the_matches_of(&self, other: &Self) -> bool {
        let Some(offset) = self.shape.offset_to(&other.shape) else { return false };
        let parities_differ = self.symmetry.parity != other.symmetry.parity;
        self.symmetry.parity == Parity::Any || (offset.x + offset.y).is_odd() == parities_differ
    }
}

/// After how many generations `object` repeats, if it does within [`MAX_PERIOD`].
pub fn period(object: &Pattern, edit: &EditOptions) -> Result<Option<usize>> {
    let options =
        IdentifyOptions::default().max_generations(MAX_PERIOD).context(edit.context.for_part());
    // Otherwise a small budget would lose the matches in other phases without a word.
    let cycle = options.fail_without_memory(true).cycle(object)?;
    Ok(cycle.and_then(|cycle| cycle.period.try_into().ok()))
}

/// One whole period of `object` from its own generation, or just itself if it does not repeat.
pub fn phases(object: Pattern, edit: &EditOptions) -> Result<Vec<Pattern>> {
    let period = period(&object, edit)?;
    let context = &edit.operation();
    let mut universe = Universe::with_context(object.clone(), edit.context.for_part());
    let (mut phases, mut held) = (vec![object], 0);
    while phases.len() < period.unwrap_or(1) {
        universe.advance(1)?;
        let phase = universe.pattern()?;
        held += phase.tree.nodes.bytes();
        context.afford(held)?;
        phases.push(phase);
    }
    Ok(phases)
}
