//! Gives a periodic pattern its canonical apgcode.

use super::cells::{Cell, Torus};
use super::census::Phases;
use super::envelope::Extent;
use super::period::Motion;
use crate::format::apgcode;
use crate::rule::Rule;

/// The longest apgcode worth making, roughly. Only cells that lie far apart reach it.
const MAX_CODE: i128 = 1 << 20;

impl Phases {
    /// The code that Catagolue gives an object too large for an apgcode.
    pub fn oversized(motion: Motion, population: usize) -> String {
        format!("ov_{}", prefix(motion, population))
    }

    /// The apgcode, or else the code of an oversized object.
    pub fn code(&self, rule: &Rule) -> String {
        self.apgcode(rule).unwrap_or_else(|| Self::oversized(self.motion, self.phases[0].len()))
    }

    /// The shortest code, and then the least, over all phases and all the orientations in which
    /// the pattern would behave the same. `None` if it would be absurdly long. With more than two
    /// states `_` and the state of each cell follow, in hexadecimal and in reading order.
    pub fn apgcode(&self, rule: &Rule) -> Option<String> {
        let orientations = if rule.is_isotropic() { 8 } else { 1 };
        let mut best: Option<(usize, String)> = None;
        for (index, phase) in self.phases.iter().enumerate() {
            // A code is read at generation 0, so under a flashing background it needs an even one.
            if rule.is_strobing() && (index % 2 == 1) != self.odd {
                continue;
            }
            let unrolled = Torus::of(rule).map(|torus| torus.unroll(phase.clone()).0);
            let phase = unrolled.as_ref().unwrap_or(phase);
            let Extent { low, high } = Extent::around(phase)?;
            let (width, height) = (i128::from(high[0] - low[0]), i128::from(high[1] - low[1]));
            if width.min(height).min(phase.len() as i128) * width.max(height) / 100 > MAX_CODE
                || width.max(height) > MAX_CODE
            {
                return None;
            }
            for orientation in 0..orientations {
                let turn = |cell: &Cell| {
                    let x = if orientation & 1 == 0 { cell.x - low[0] } else { high[0] - cell.x };
                    let y = if orientation & 2 == 0 { cell.y - low[1] } else { high[1] - cell.y };
                    if orientation & 4 == 0 { (x, y) } else { (y, x) }
                };
                let mut code = apgcode::encode(phase.iter().map(turn));
                if rule.states() > 2 {
                    let mut states = Vec::from_iter(phase.iter().map(|it| (turn(it), it.state)));
                    states.sort_unstable_by_key(|&((x, y), _)| (y, x));
                    let digits = rule.planes().div_ceil(4);
                    code.push('_');
                    code.extend(states.iter().map(|(_, state)| format!("{state:0digits$x}")));
                }
                best = best.into_iter().chain([(code.len(), code)]).min();
            }
        }
        let prefix = prefix(self.motion, self.phases[0].len());
        best.map(|(_, code)| format!("x{prefix}_{code}"))
    }
}

fn prefix(motion: Motion, population: usize) -> String {
    match motion.period {
        period if motion.moves() => format!("q{period}"),
        1 => format!("s{population}"),
        period => format!("p{period}"),
    }
}
