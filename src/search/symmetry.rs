//! Catagolue's symmetries: their names, the rules that have each, and its soups.

use std::fmt;
use std::str::FromStr;

use super::layout::{CELL, CORNER, EDGE, Group, Layout, Part, Strip, hexagonal_turns, inflated};
use crate::analysis::settle::Rotation;
use crate::error::{Error, Result, printable};
use crate::geometry::Point;
use crate::pattern::Pattern;
use crate::rule::Rule;
use crate::transform::{Orientation, Transform};

/// The most leading `i`s. With more, a soup has millions of cells.
const MAX_INFLATION: usize = 5;

/// The shape and symmetry of a soup, under Catagolue's name for it: `C1`, `D8_4`, `1x256`.
///
/// Each leading `i` makes every cell a 2x2 block. `G` and `H` are read as `C` and `D`. A rule has only
/// the symmetries that it keeps: see [`Symmetry::of`].
///
/// ```
/// use lifejump::{Rule, Symmetry};
///
/// let soup = "D8_1".parse::<Symmetry>()?.soup("lifejump_a0", Rule::life())?;
/// assert_eq!(soup.population(), 492u32.into());
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Symmetry {
    /// The index in [`LAYOUTS`].
    layout: u8,
    inflation: u8,
}

/// How many of the first layouts suit every rule with all the symmetries of the square.
const SQUARE_LAYOUTS: u8 = 20;

const LAYOUTS: [(&str, Layout); 29] = [
    ("C1", Layout::Rows(16)),
    ("C2_1", Layout::Images(Group::HalfTurn, CELL)),
    ("C2_2", Layout::Images(Group::HalfTurn, EDGE)),
    ("C2_4", Layout::Images(Group::HalfTurn, CORNER)),
    ("C4_1", Layout::Images(Group::QuarterTurn, CELL)),
    ("C4_4", Layout::Images(Group::QuarterTurn, CORNER)),
    ("D2_+1", Layout::Images(Group::Mirror, CELL)),
    ("D2_+2", Layout::Images(Group::Mirror, CORNER)),
    ("D2_x", Layout::Images(Group::Diagonal, CELL)),
    ("D4_+1", Layout::Images(Group::Mirrors, CELL)),
    ("D4_+2", Layout::Images(Group::Mirrors, EDGE)),
    ("D4_+4", Layout::Images(Group::Mirrors, CORNER)),
    ("D4_x1", Layout::Images(Group::Diagonals, CELL)),
    ("D4_x4", Layout::Images(Group::Diagonals, CORNER)),
    ("D8_1", Layout::Images(Group::All, CELL)),
    ("D8_4", Layout::Images(Group::All, CORNER)),
    ("8x32", Layout::Rows(32)),
    ("4x64", Layout::Rows(64)),
    ("2x128", Layout::Rows(128)),
    ("1x256", Layout::Rows(256)),
    ("D2_+1_gO1s0", Layout::Gutter(0)),
    ("D2_+1_gO1s1", Layout::Gutter(1)),
    ("D2_+1_gO1s2", Layout::Gutter(2)),
    ("D2_xo", Layout::Turns(Part::Falling, 1)),
    ("C3_1", Layout::Turns(Part::ShiftedSquare, 3)),
    ("C6", Layout::Turns(Part::Square, 6)),
    ("D6_1", Layout::Turns(Part::ShiftedRising, 3)),
    ("D6_1o", Layout::Turns(Part::Falling, 3)),
    ("D12", Layout::Turns(Part::ShiftedRising, 6)),
];

impl Symmetry {
    /// Every symmetry without a leading `i` that suits all isotropic rules of the square lattice.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..SQUARE_LAYOUTS).map(|layout| Self { layout, inflation: 0 })
    }

    /// Every symmetry without a leading `i` that a soup keeps under `rule`.
    ///
    /// ```
    /// use lifejump::Symmetry;
    ///
    /// let hexagonal = Vec::from_iter(Symmetry::of(&"B2/S34H".parse()?));
    /// assert!(hexagonal.contains(&"C6".parse()?) && !hexagonal.contains(&"C4_1".parse()?));
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn of(rule: &Rule) -> impl Iterator<Item = Self> {
        let known = (0..LAYOUTS.len() as u8).map(|layout| Self { layout, inflation: 0 });
        known.filter(|symmetry| symmetry.suits(rule))
    }

    fn layout(self) -> Layout {
        LAYOUTS[usize::from(self.layout)].1
    }

    fn suits(self, rule: &Rule) -> bool {
        let has = |orientation: Orientation| rule.symmetries().contains(&orientation);
        let has_all = |transforms: &[Transform]| transforms.iter().all(|&it| has(it.into()));
        match self.layout() {
            Layout::Rows(_) => true,
            // On hexagons an edge's middle is the same centre as C2_4's, and Catagolue omits it.
            Layout::Images(Group::HalfTurn, EDGE) if has(Orientation::Rotate120) => false,
            Layout::Images(group, _) => has_all(match group {
                Group::HalfTurn => &[Transform::Rotate180],
                Group::QuarterTurn => &[Transform::Rotate90],
                Group::Mirror => &[Transform::FlipY],
                // Unless the rule has both diagonals, the soup is mirrored.
                Group::Diagonal => &[Transform::AntiTranspose],
                Group::Mirrors => &[Transform::FlipX, Transform::FlipY],
                Group::Diagonals => &[Transform::Transpose, Transform::AntiTranspose],
                Group::All => &Transform::ALL,
            }),
            Layout::Gutter(skew) => has_all(&[Transform::FlipY]) && keeps_gutter(rule, skew),
            // With both diagonals of the square, this is D2_x over again.
            Layout::Turns(_, 1) if rule.is_isotropic() => false,
            Layout::Turns(part, turns) => {
                let has_mirror = match part {
                    Part::Square | Part::ShiftedSquare => true,
                    Part::ShiftedRising => has_all(&[Transform::AntiTranspose]),
                    Part::Falling => has_all(&[Transform::Transpose]),
                };
                has_mirror && hexagonal_turns(turns).all(has)
            }
        }
    }

    /// Fails unless `rule` has this symmetry, and room for a soup on its grid.
    pub(super) fn check(self, rule: &Rule) -> Result<()> {
        if !self.suits(rule) {
            let own = Vec::from_iter(Self::of(rule).map(|it| it.to_string())).join(" ");
            return Err(Error::Invalid(format!(
                "{rule} does not have the symmetry {self}; it has {own}"
            )));
        }
        self.offset_on_grid(rule).map(drop)
    }

    /// The soup of `seed`, which in a search is the root followed by the soup's number. On a
    /// bounded grid it lies in the middle.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if the rule lacks this symmetry, or its grid is too small.
    pub fn soup(self, seed: &str, rule: Rule) -> Result<Pattern> {
        self.check(&rule)?;
        let (dx, dy) = self.offset_on_grid(&rule)?;
        let mut strips = Vec::new();
        self.lay_out(seed.as_bytes(), is_mirrored(&rule), &mut strips);
        let cells = strips.iter().flat_map(|&Strip { x, y, bits }| {
            let alive = (0..32).filter(move |i| bits >> i & 1 == 1);
            alive.map(move |i| (Point::new(x + i + dx, y + dy), 1))
        });
        Pattern::from_cells(rule, cells)
    }

    /// The move that puts a soup in the middle of the rule's grid, if there is one.
    fn offset_on_grid(self, rule: &Rule) -> Result<(i32, i32)> {
        let Some(grid) = rule.grid() else { return Ok((0, 0)) };
        let [left, width, top, height] = self.layout().bounds().map(|n| n << self.inflation);
        let fits = |side: i32, room: u64| room == 0 || side as u64 <= room;
        if !fits(width, grid.width) || !fits(height, grid.height) {
            return Err(Error::Invalid(format!(
                "a {self} soup is {width}x{height} cells, and does not fit on the grid of {rule}"
            )));
        }
        Ok((-width / 2 - left, -height / 2 - top))
    }

    /// The turns of the square that a soup has, unless it also has one of its mirrors.
    pub(super) fn rotation(self) -> Option<Rotation> {
        let (quarter_turns, centre) = match self.layout() {
            Layout::Images(Group::HalfTurn, centre) => (false, centre),
            Layout::Images(Group::QuarterTurn, centre) => (true, centre),
            Layout::Turns(_, 6) => (false, CELL),
            _ => return None,
        };
        let twice = |between: bool| (i64::from(!between) << self.inflation) - 1;
        let twice_centre = [centre.between_columns, centre.between_rows].map(twice);
        Some(Rotation { twice_centre, quarter_turns })
    }

    /// Replaces `strips` with the cells of the soup of `seed`. No two strips overlap.
    pub(super) fn lay_out(self, seed: &[u8], mirrored: bool, strips: &mut Vec<Strip>) {
        self.layout().lay_out(seed, mirrored, strips);
        for _ in 0..self.inflation {
            *strips = strips.iter().flat_map(|&strip| inflated(strip)).collect();
        }
    }
}

/// Whether soups are mirrored left to right, as lifelib holds them. Under a rule that has that mirror
/// it makes no difference, and they lie as Catagolue shows them.
pub(super) fn is_mirrored(rule: &Rule) -> bool {
    !rule.symmetries().contains(&Transform::FlipX.into())
}

/// Whether nothing is ever born in an empty row whose two sides are alike but for a shift by `skew`.
fn keeps_gutter(rule: &Rule, skew: i32) -> bool {
    // Only there do the two sides not see each other, and only live cells count.
    if rule.range() > 1 || rule.is_checkered() || (rule.is_table() && rule.states() > 2) {
        return false;
    }
    (0..32u8).all(|row| {
        let cell = |x: i32| row >> x & 1;
        let [a, b, c] = [0, 1, 2].map(cell);
        let [d, e, f] = [skew, skew + 1, skew + 2].map(cell);
        rule.next_state(&[a, b, c, 0, 0, 0, d, e, f]) == 0
    })
}

impl FromStr for Symmetry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let name = text.trim_start_matches('i');
        let inflation = text.len() - name.len();
        let name = match name.split_at_checked(1) {
            Some(("G" | "g", rest)) => format!("C{rest}"),
            Some(("H" | "h", rest)) => format!("D{rest}"),
            _ => name.into(),
        };
        let text = printable(text);
        let Some(layout) = LAYOUTS.iter().position(|(known, _)| known.eq_ignore_ascii_case(&name))
        else {
            let known = LAYOUTS.map(|(name, _)| name).join(" ");
            return Err(Error::Invalid(format!(
                "unknown symmetry `{text}`; the known ones are {known}, and a leading `i` makes \
                 each cell a 2x2 block"
            )));
        };
        if inflation > MAX_INFLATION {
            return Err(Error::Invalid(format!(
                "the symmetry `{text}` has more than {MAX_INFLATION} leading `i`s"
            )));
        }
        if inflation > 0 && matches!(LAYOUTS[layout].1, Layout::Turns(_, 3..)) {
            return Err(Error::Invalid(format!(
                "the symmetry `{text}` cannot have a leading `i`, since 2x2 blocks would break it"
            )));
        }
        Ok(Self { layout: layout as u8, inflation: inflation as u8 })
    }
}

impl fmt::Display for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&("i".repeat(self.inflation.into()) + LAYOUTS[usize::from(self.layout)].0))
    }
}

impl fmt::Debug for Symmetry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Symmetry({self})")
    }
}

#[cfg(test)]
mod tests {
    use num_bigint::BigInt;

    use super::*;

    fn soup(symmetry: &str, seed: &str) -> Pattern {
        symmetry.parse::<Symmetry>().unwrap().soup(seed, Rule::life()).unwrap()
    }

    #[test]
    fn soups_are_catagolues() {
        let top: String =
            (0..16).map(|x| ['.', 'o'][usize::from(soup("C1", "lifejump_a0").get(x, 0))]).collect();
        assert_eq!(top, ".......o..o.oooo");
        for (symmetry, population) in [
            ("C1", 132u32),
            ("1x256", 132),
            ("C4_1", 516),
            ("D2_+1", 258),
            ("D2_x", 129),
            ("D4_+1", 496),
            ("H8_1", 492),
            ("iiD2_x", 16 * 129),
        ] {
            assert_eq!(soup(symmetry, "lifejump_a0").population(), population.into(), "{symmetry}");
        }
    }

    /// The figures are those of lifelib's soups.
    #[test]
    fn without_a_left_right_mirror_soups_lie_as_in_lifelib() {
        for (rule, symmetry, population, checksum) in [
            ("B2/S34H", "C1", 132, 16343066),
            ("B2/S34H", "8x32", 132, 35008145),
            ("B2/S34H", "iC1", 528, 1718254132),
            ("B2/S34H", "C2_1", 264, 332068432),
            ("B2/S34H", "C2_4", 264, 368517903),
            ("B2/S34H", "D2_x", 129, 19828680),
            ("B2/S34H", "D2_xo", 129, 10061388),
            ("B2/S34H", "D4_x1", 516, 1372805016),
            ("B2/S34H", "D4_x4", 528, 1670866241),
            ("B2/S34H", "C3_1", 396, 13155776355),
            ("B2/S34H", "C6", 774, 42517002288),
            ("B2/S34H", "D6_1", 387, 12616133916),
            ("B2/S34H", "D6_1o", 369, 1435469439),
            ("B2/S34H", "D12", 768, 46210860634),
            ("R1,C0,S,B3,N@31", "D2_+2", 264, 119430052),
            ("R1,C0,S,B3,N@31", "D2_+1_gO1s0", 264, 127466740),
        ] {
            let layout: Symmetry = symmetry.parse().unwrap();
            let soup = layout.soup("lifejump_a0", rule.parse().unwrap()).unwrap();
            let corner = soup.bounds().unwrap();
            let weight = |Point { x, y }| {
                let (x, y): (BigInt, BigInt) = (x - &corner.x + 1, y - &corner.y + 2);
                x.pow(3) * y.pow(2)
            };
            let sum: BigInt = soup.cells().map(|(at, _)| weight(at)).sum();
            assert_eq!(soup.population(), u32::into(population), "{symmetry}");
            assert_eq!(sum, u64::into(checksum), "{symmetry}");
        }
    }

    #[test]
    fn a_rule_has_only_the_symmetries_that_it_keeps() {
        let names = |rule: &str| {
            let rule = rule.parse().unwrap();
            Vec::from_iter(Symmetry::of(&rule).map(|it| it.to_string())).join(" ")
        };
        assert_eq!(names("W110"), "C1 8x32 4x64 2x128 1x256");
        assert_eq!(
            names("B2/S34H"),
            "C1 C2_1 C2_4 D2_x D4_x1 D4_x4 8x32 4x64 2x128 1x256 D2_xo C3_1 C6 D6_1 D6_1o D12"
        );
        assert!(names("Life").ends_with("D8_4 8x32 4x64 2x128 1x256 D2_+1_gO1s0"));
        assert!(names("HighLife").ends_with("1x256"));
        assert!(names("B7/S23").ends_with("D2_+1_gO1s0 D2_+1_gO1s1 D2_+1_gO1s2"));
        assert!("C6".parse::<Symmetry>().unwrap().soup("a", Rule::life()).is_err());
        assert!("iC6".parse::<Symmetry>().is_err());
    }

    #[test]
    fn soups_have_their_symmetry() {
        for (names, transform) in [
            ("C2_1 C2_2 C2_4 iC2_2 D4_x1 D4_x4", Transform::Rotate180),
            ("C4_1 C4_4 D8_1 D8_4", Transform::Rotate90),
            ("D2_+1 D2_+2 D4_+1 D4_+2 D4_+4 D8_1", Transform::FlipY),
            ("D2_x iD2_x D4_x1 D4_x4 D8_4", Transform::Transpose),
        ] {
            for name in names.split(' ') {
                let soup = soup(name, "any");
                assert!(soup.offset_to(&soup.transformed(transform).unwrap()).is_some(), "{name}");
            }
        }
    }

    #[test]
    fn a_soup_fills_a_grid_of_its_size_and_no_smaller() {
        let on = |symmetry: &str, rule: &str| {
            symmetry.parse::<Symmetry>().unwrap().soup("lifejump_a0", rule.parse().unwrap())
        };
        let bounds = on("D4_+2", "B3/S23:T32,31").unwrap().bounds().unwrap();
        assert_eq!(bounds, crate::Rect::new(-16, -15, 32u8, 31u8));
        assert!(on("C1", "B3/S23:T16,15").is_err());
    }

    #[test]
    fn an_unknown_name_gets_the_known_ones() {
        let error = "C3".parse::<Symmetry>().unwrap_err().to_string();
        assert!(Symmetry::all().all(|known| error.contains(&known.to_string())), "{error}");
    }
}
