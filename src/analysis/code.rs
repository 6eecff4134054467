//! Gives a periodic pattern its canonical apgcode.

use super::cells::{self, Torus};
use super::census::Phases;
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

    /// The shortest code, and then the least, over all phases and all the symmetries of the rule.
    /// `None` if it would be absurdly long.
    pub fn apgcode(&self, rule: &Rule) -> Option<String> {
        let mut best: Option<String> = None;
        for (index, phase) in self.phases.iter().enumerate() {
            // A code is read at generation 0, so under a flashing background it needs an even one.
            if rule.is_strobing() && (index % 2 == 1) != self.odd {
                continue;
            }
            let unrolled = Torus::of(rule).map(|torus| torus.unroll(phase.clone()).0);
            let phase = unrolled.as_ref().unwrap_or(phase);
            let area = cells::area(phase)?;
            let [left, top] = area.start;
            let [right, bottom] = area.last();
            let (width, height) = (i128::from(right - left), i128::from(bottom - top));
            if width.min(height).min(phase.len() as i128) * width.max(height) / 100 > MAX_CODE
                || width.max(height) > MAX_CODE
            {
                return None;
            }
            for orientation in rule.symmetries() {
                let turned = phase.iter().map(|cell| {
                    let (x, y) = orientation.apply(cell.x - left, cell.y - top);
                    (x, y, cell.state)
                });
                let text = apgcode::encode(turned, rule);
                if best.as_ref().is_none_or(|best| (text.len(), &text) < (best.len(), best)) {
                    best = Some(text);
                }
            }
        }
        let prefix = prefix(self.motion, self.phases[0].len());
        best.map(|text| format!("x{prefix}_{text}"))
    }
}

fn prefix(motion: Motion, population: usize) -> String {
    match motion.period {
        period if motion.moves() => format!("q{period}"),
        1 => format!("s{population}"),
        period => format!("p{period}"),
    }
}

#[cfg(test)]
mod tests {
    use crate::{Pattern, ReadOptions, Rule};

    fn read(text: &str, rule: &str) -> crate::Result<Pattern> {
        let options = ReadOptions::default().rule(rule.parse::<Rule>()?);
        Ok(options.read(text.as_bytes())?.pattern)
    }

    /// The codes are lifelib's.
    #[test]
    fn every_phase_and_orientation_has_one_code() {
        for (code, rule, modulus) in [
            ("xp2_3", "B2/S34H", 2),
            ("xp3_356", "B2/S34H", 3),
            ("xp4_29", "B2/S34H", 2),
            ("xp12_387", "B2/S34H", 4),
            ("xp32_ss2gzw11_wsfm76cg_x86668_wke2024_ws6i1_x1", "g11b3s23", 8),
            ("xq1_03_3", "BriansBrain", 1),
            ("xs4_33", "23/3/3", 1u8),
        ] {
            let object = read(code, rule).unwrap();
            assert_eq!(
                object.identify().unwrap().modulus,
                Some(crate::BigUint::from(modulus)),
                "{code}"
            );
            for (phase, &orientation) in object.rule().symmetries().iter().enumerate() {
                let copy = object.advanced(phase).unwrap().oriented(orientation).unwrap();
                assert_eq!(copy.apgcode().unwrap(), code, "{orientation}");
            }
        }
    }

    #[test]
    fn the_planes_of_a_code_are_lifelibs() {
        for (code, rule, cells) in [
            ("xp2_1_011_01", "345/2/4", "ABC!"),
            ("xp2_z1_0_1", "JvN29", "D5$A!"),
            ("xp2_101_011", "WireWorld", "ABC!"),
        ] {
            let expected = read(&format!("x = 0, y = 0\n{cells}"), rule).unwrap();
            assert_eq!(read(code, rule).unwrap(), expected, "{code}");
        }
        for (code, rule, cause) in [
            ("xq1_3_03", "Life", "give the rule"),
            ("xq1_3_3", "/2/3", "no state of"),
            ("xq1_3__3", "/2/3", "no cells"),
            ("xs3_3_03", "/2/3", "holds 4 cells"),
        ] {
            let error = read(code, rule).unwrap_err().to_string();
            assert!(error.contains(cause), "{code}: {error}");
        }
    }
}
