//! What the results of release 0.1.0 mean today.
//!
//! That release made a code the least over eight orientations or over none, and wrote several states
//! as the text of all the cells, `_`, and each one's state in hexadecimal, in reading order. Under
//! hexagonal rules and Larger than Life it joined cells from further apart than today.

use super::codes;
use crate::analysis::cells::{self, Cell};
use crate::analysis::census::Phases;
use crate::analysis::period::{self, Motion};
use crate::context::Limits;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::universe::Universe;

/// The release gave no apgcode to an object with more cells in all its phases.
const MAX_CELLS: usize = 1 << 21;

/// Today's codes for the objects that were counted as `code` under `rule`. Several old codes may give
/// the same. `None` if it stands for nothing that repeats as it says.
///
/// A code without cells, such as `ov_p2` or `zz_LINEAR`, stays as it is.
pub(crate) fn convert(code: &str, rule: &Rule) -> Option<Vec<String>> {
    let had_same_orientations = rule.is_isotropic() || rule.symmetries().len() == 1;
    let had_same_objects = rule.range() == 1 && !rule.is_checkered() && !rule.sees_a_hexagon();
    let had_same_codes = rule.states() == 2 && had_same_orientations && had_same_objects;
    if !code.starts_with('x') || had_same_codes {
        return Some(vec![code.into()]);
    }
    let (prefix, _) = code.split_once('_')?;
    let period = if prefix.starts_with("xs") { 1 } else { prefix.get(2..)?.parse().ok()? };
    let rule = rule.unbounded();
    let cells = old_cells(code, &rule)?;
    // A code does not say whether its corner is an odd cell or an even one.
    let last_shift = i64::from(rule.is_checkered());
    let phases = (0..=last_shift).find_map(|shift| {
        phases(Vec::from_iter(cells.iter().map(|cell| cell.moved(shift, 0))), period, &rule)
    })?;
    let code = |object: &Phases| codes::within_limits(&object.code(&rule)).into();
    Some(phases.objects(&rule).iter().map(code).collect())
}

/// The cells of an old code, in reading order.
fn old_cells(code: &str, rule: &Rule) -> Option<Vec<Cell>> {
    let shape = |code| cells::list(&Pattern::from_apgcode(code).ok()?, MAX_CELLS);
    if rule.states() == 2 {
        return shape(code);
    }
    let (code, states) = code.rsplit_once('_')?;
    let mut cells = shape(code)?;
    let digits = rule.planes().div_ceil(4);
    if states.len() != digits * cells.len() {
        return None;
    }
    for (index, cell) in cells.iter_mut().enumerate() {
        cell.state =
            u8::from_str_radix(states.get(index * digits..(index + 1) * digits)?, 16).ok()?;
    }
    Some(cells)
}

/// The phases of `start`, if it is back in its shape after `period` generations.
fn phases(start: Vec<Cell>, period: u64, rule: &Rule) -> Option<Phases> {
    let pattern = cells::pattern(&start, &Pattern::new(rule.clone())).ok()?;
    let mut universe = Universe::with_limits(pattern, Limits::default().threads(1));
    let mut phases = vec![start];
    let mut listed = 0;
    for _ in 0..period {
        universe.advance(1).ok()?;
        let phase = cells::list(&universe.pattern().ok()?, MAX_CELLS - listed)?;
        if phase.is_empty() {
            return None;
        }
        listed += phase.len();
        phases.push(phase);
    }
    let (last, (x, y)) = cells::normalized(phases.pop()?);
    let (first, (x0, y0)) = cells::normalized(phases.first()?.clone());
    let motion = Motion { period, dx: x - x0, dy: y - y0 };
    let recurs = first == last && period::keeps_rule(rule, motion.dx, motion.dy);
    recurs.then_some(Phases { phases, motion, odd: false })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_codes_become_todays() {
        for (rule, old, new) in [
            ("B3/S23", "xq4_153", Some("xq4_153")),
            ("B2/S34H", "xp2_12", Some("xp2_3")),
            ("B2/S34H", "xp2_11", Some("xp2_3")),
            ("R2,C0,S5-8,B7-8", "xs12_77x77", Some("xs6_77 xs6_77")),
            ("23/3/3", "xs4_33_1111", Some("xs4_33")),
            ("23/3/20", "xs4_33_01010101", Some("xs4_33")),
            ("/2/3", "xq1_33_1122", Some("xq1_03_3")),
            ("/2/3", "zz_EXPLOSIVE", Some("zz_EXPLOSIVE")),
            ("/2/3", "xs4_33_1111", None),
            ("/2/3", "xq1_33_112", None),
            ("/2/3", "xq1_33_1177", None),
            ("/2/3", "xp0_33_1122", None),
        ] {
            let codes = convert(old, &rule.parse().unwrap()).map(|codes| codes.join(" "));
            assert_eq!(codes.as_deref(), new, "{old}");
        }
    }
}
