//! Rules that are known by name.

use super::diagram::{Table, tabulate};
use super::family::{Definition, Family};
use super::jvn::Variant;
use super::notation::Neighbourhood;
use super::truth::CENTRE;

pub const LIFE: &str = "B3/S23";

/// Names in lower case, without spaces or punctuation.
const NOTATIONS: &[(&str, &str)] = &[
    ("life", "B3/S23"),
    ("lifeh", "B3/S23H"),
    ("lifev", "B3/S23V"),
    ("conway", "B3/S23"),
    ("conwayslife", "B3/S23"),
    ("gameoflife", "B3/S23"),
    ("2x2", "B36/S125"),
    ("34life", "B34/S34"),
    ("amoeba", "B357/S1358"),
    ("anneal", "B4678/S35678"),
    ("antilife", "B0123478/S01234678"),
    ("coral", "B3/S45678"),
    ("dayandnight", "B3678/S34678"),
    ("daynight", "B3678/S34678"),
    ("diamoeba", "B35678/S5678"),
    ("drylife", "B37/S23"),
    ("eightlife", "B3/S238"),
    ("fredkin", "B1357/S02468"),
    ("gnarl", "B1/S1"),
    ("highlife", "B36/S23"),
    ("honeylife", "B38/S238"),
    ("justfriends", "B2-a/S12"),
    ("lifewithoutdeath", "B3/S012345678"),
    ("livefreeordie", "B2/S0"),
    ("longlife", "B345/S5"),
    ("maze", "B3/S12345"),
    ("mazectric", "B3/S1234"),
    ("morley", "B368/S245"),
    ("move", "B368/S245"),
    ("pedestrianlife", "B38/S23"),
    ("persianrug", "B234/S"),
    ("replicator", "B1357/S1357"),
    ("seeds", "B2/S"),
    ("serviettes", "B234/S"),
    ("tlife", "B3/S2-i34q"),
    ("briansbrain", "/2/3"),
    ("starwars", "345/2/4"),
];

fn plain(name: &str) -> String {
    name.chars().filter(|c| !" '&-_".contains(*c)).map(|c| c.to_ascii_lowercase()).collect()
}

/// The notation for a well-known name.
pub fn notation(name: &str) -> Option<&'static str> {
    let name = plain(name);
    NOTATIONS.iter().find(|(known, _)| *known == name).map(|(_, notation)| *notation)
}

/// The built-in table with this name.
pub fn table(name: &str) -> Option<Family> {
    let variant = match plain(name).as_str() {
        "wireworld" => return Some(wireworld()),
        "jvn29" => Variant::VonNeumann,
        // Older files have the second names.
        "nobili32" | "jvn32" => Variant::Nobili,
        "hutton32" | "modjvn32" => Variant::Hutton,
        _ => return None,
    };
    let table = Table { diagram: variant.diagram().into() };
    let mut family = Family::new(variant.name().into(), Definition::Table(table));
    family.colors = variant.colors();
    Some(family)
}

/// Brian Silverman's rule for circuits.
fn wireworld() -> Family {
    const HEAD: u8 = 1;
    const TAIL: u8 = 2;
    const WIRE: u8 = 3;
    let absorb = |(centre, heads): (u8, u8), cell, state| match cell {
        CENTRE => (state, heads),
        _ => (centre, heads + u8::from(state == HEAD)),
    };
    let decide = |summary| match summary {
        (HEAD, _) => TAIL,
        (WIRE, 1 | 2) => HEAD,
        (TAIL | WIRE, _) => WIRE,
        _ => 0,
    };
    let diagram = tabulate(4, &Neighbourhood::Moore.block(), (0, 0), absorb, decide).into();
    let table = Table { diagram };
    let mut family = Family::new("WireWorld".into(), Definition::Table(table));
    family.colors = vec![None, Some([60, 140, 255]), Some([225, 70, 60]), Some([220, 160, 40])];
    family
}
