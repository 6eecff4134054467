//! Catagolue's names for rules, which are lifelib's.
//!
//! | Rule | Name |
//! |---|---|
//! | `B2-a/S12`, `B2/S34H`, `345/2/4` | `b2-as12`, `b2s34h`, `g4b2s345` |
//! | `R5,C0,M1,S34..58,B34..45,NM` | `r5b34t45s34t58` |
//! | `R2,C3,S0,2,4,B1,24` | `g3r2b800001s00000az` |
//! | `WireWorld` | `x4xwireworld` |
//!
//! The first two kinds are read with the other notations.

use std::fmt::Write;

use super::family::Definition;
use super::hensel::Conditions;
use super::larger::{Counts, Larger, Stencil};
use super::notation::{Counting, Neighbourhood};
use super::truth::{CENTRE, gather};
use super::{names, parse, symmetry};
use crate::transform::Orientation;

/// Catagolue's name for the rule that prints as `spelling`. A rule for which it has none, such as
/// one on a bounded grid, keeps its spelling.
pub fn name(spelling: &str) -> String {
    if spelling.contains(':') {
        return spelling.into();
    }
    let built_in = parse::spelt(spelling).or_else(|| names::table(spelling));
    let name = match built_in.as_ref().map(|family| &family.definition) {
        Some(Definition::Counting(counting)) => of_counting(counting),
        Some(Definition::Marked(marked, _)) => {
            of_counting(&marked.base).map(|base| base + marked.marks.suffix())
        }
        Some(Definition::Larger(larger)) => match larger.as_counting() {
            Some(counting) => of_counting(&counting),
            None => of_larger(larger),
        },
        Some(Definition::Table(_)) | None => Some(of_table(spelling)),
    };
    name.unwrap_or_else(|| spelling.into())
}

fn states_prefix(states: u16) -> String {
    if states > 2 { format!("g{states}") } else { String::new() }
}

/// Hensel's letters spell any rule with all the symmetries of its lattice, be it a MAP.
fn of_counting(counting: &Counting) -> Option<String> {
    let group = symmetry::group(&Definition::Counting(*counting));
    let (neighbourhood, suffix) = match &group[..] {
        group if group == Orientation::SQUARE => (Neighbourhood::Moore, ""),
        group if group == Orientation::HEXAGONAL => (Neighbourhood::Hexagonal, "h"),
        _ => return None,
    };
    let hexagonal = neighbourhood == Neighbourhood::Hexagonal;
    let mut sides = [Conditions { hexagonal, ..Conditions::default() }; 2];
    for block in (0..512).filter(|&block| counting.lives.get(block)) {
        sides[block >> CENTRE & 1].insert(gather(block, neighbourhood.ring()) as u8);
    }
    let [birth, survival] = sides.map(|side| side.spelling());
    Some(format!("{}b{birth}s{survival}{suffix}", states_prefix(counting.states)))
}

fn of_larger(larger: &Larger) -> Option<String> {
    let [birth, survival] = &larger.lives;
    if larger.stencil != Stencil::Moore || birth.contains(0) {
        return None;
    }
    let start = format!("{}r{}", states_prefix(larger.states), larger.range);
    let neighbours = larger.full_count();
    if let ([birth], [survival]) = (birth.intervals(), survival.intervals())
        && *birth.start() <= neighbours
    {
        // Here a live cell counts itself.
        let (least, most) = (survival.start() + 1, survival.end() + 1);
        let most_for_birth = neighbours.min(*birth.end());
        return Some(format!("{start}b{}t{most_for_birth}s{least}t{most}", birth.start()));
    }
    let digits = |counts: &Counts| {
        let mut text = String::new();
        for digit in (0..neighbours / 4).rev() {
            let bit = |bit: i32| u8::from(counts.contains(4 * digit + bit + 1)) << bit;
            _ = write!(text, "{:x}", (0..4).map(bit).sum::<u8>());
        }
        text
    };
    let alone = if survival.contains(0) { "z" } else { "" };
    (larger.range <= MAX_LISTED_RANGE)
        .then(|| format!("{start}b{}s{}{alone}", digits(birth), digits(survival)))
}

/// The greatest range at which Catagolue lists counts as bits.
const MAX_LISTED_RANGE: i32 = 5;

/// The name in lower case, after an `x` and the place of each capital but the first, last to first.
fn of_table(name: &str) -> String {
    if !name.bytes().any(|byte| byte.is_ascii_uppercase()) {
        return name.into();
    }
    let capitals = name.bytes().enumerate().skip(1).filter(|(_, byte)| byte.is_ascii_uppercase());
    let mut text: String = capitals.rev().map(|(place, _)| format!("x{place}")).collect();
    let starts_with_letter = name.starts_with(|first: char| first.is_ascii_alphabetic());
    text.push(if starts_with_letter { 'x' } else { '_' });
    text + &name.to_ascii_lowercase()
}

/// The name of the table that Catagolue calls `name`, if that is one of its names for tables.
pub fn table_name(name: &str) -> Option<String> {
    let mut capitals = vec![0];
    let mut rest = name;
    while let Some(after) = rest.strip_prefix('x') {
        let digits = after.bytes().take_while(u8::is_ascii_digit).count();
        let Ok(place) = after[..digits].parse() else { break };
        capitals.push(place);
        rest = &after[digits..];
    }
    let mut table = rest.strip_prefix(['x', '_'])?.to_owned();
    for place in capitals {
        table.get_mut(place..)?.get_mut(..1)?.make_ascii_uppercase();
    }
    (of_table(&table) == name).then_some(table)
}

#[cfg(test)]
mod tests {
    use crate::{Pattern, Rule};

    #[test]
    fn names_are_catagolues_and_read_back() {
        let soup = crate::SoupOptions::default().generate(24, 24).unwrap();
        let later = |rule: &Rule| {
            let later = soup.clone().with_rule(rule.clone()).and_then(|it| it.advanced(4));
            Vec::from_iter(Pattern::cells(&later.unwrap()))
        };
        for (text, name) in [
            ("HighLife", "b36s23"),
            ("B2-a/S12", "b2-as12"),
            ("B2o/S2m34H", "b2os2m34h"),
            ("34/2/4H", "g4b2s34h"),
            ("345/2/4", "g4b2s345"),
            ("23/3/2", "b3s23"),
            ("B013468/S023", "b013468s023"),
            ("B4/SV", "b4e5c6cn7c8s"),
            ("LifeHistory", "b3s23History"),
            ("R1,C0,M1,S3..4,B3..3,NM", "b3s23"),
            ("R5,C0,M1,S34..58,B34..45,NM", "r5b34t45s34t58"),
            ("R5,C0,S33-57,B34-45", "r5b34t45s34t58"),
            ("R2,C4,M0,S6..11,B7..9,NM", "g4r2b7t9s7t12"),
            ("R2,C0,S6-9,11,B7-8", "r2b0000c0s0005e0"),
            ("R2,C3,S0,2,4,B1,24", "g3r2b800001s00000az"),
            ("WireWorld", "x4xwireworld"),
            ("JvN29", "x2xjvn29"),
            ("W110", "W110"),
            ("R2,C0,S2,B3,NN", "R2,C0,S2,B3,NN"),
            ("B3/S23:T30,30", "B3/S23:T30,30"),
        ] {
            let rule: Rule = text.parse().unwrap();
            assert_eq!(rule.catagolue_name(), name);
            let read: Rule = name.parse().unwrap();
            assert_eq!(read.catagolue_name(), name);
            assert!(later(&read) == later(&rule), "{name}");
        }
    }

    #[test]
    fn a_wrong_name_says_why() {
        for (name, cause) in [
            ("r2b0c0s0005e0", "need 6 hex digits"),
            ("r5b34t45s34", "expected `t`"),
            ("r2b7t9s7t26", "from 1 to 25"),
            ("g300r2b7t9s7t12", "the number of states"),
            ("x9xlife", "x9xlife"),
        ] {
            let error = name.parse::<Rule>().unwrap_err().to_string();
            assert!(error.contains(cause), "{error}");
        }
    }
}
