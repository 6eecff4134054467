//! Which characters a picture is drawn with.
//!
//! Other characters than the usual ones count only where a picture uses one kind of mark and no
//! other. With two, such as `X` and `O`, nothing tells which is alive.

use super::text::trim;

/// The characters of one picture, beside a space, which is a dead cell or padding.
#[derive(Clone, Copy, PartialEq)]
pub struct Glyphs {
    pub live: &'static [u8],
    pub dead: &'static [u8],
    /// They stand between cells, and take no column.
    pub separators: &'static [u8],
}

impl Glyphs {
    pub const USUAL: Self = Self { live: b"o*O", dead: b".", separators: b"" };
    pub const HASHES: Self = Self::marks(b"#");
    const CROSSES: Self = Self::marks(b"Xx");
    const ONES: Self = Self::marks(b"1");
    pub const BITS: Self = Self { live: b"1", dead: b"0", separators: b" \t,;" };

    const fn marks(live: &'static [u8]) -> Self {
        Self { live, dead: b".-_", separators: b"" }
    }

    /// The unusual characters that all of `text`, but for `!` comments, is drawn with. Under a rule
    /// whose states are `lettered`, `X` is one of those.
    pub fn unusual(text: &[u8], lettered: bool) -> Option<Self> {
        let rows = || {
            let lines = text.split(|&byte| byte == b'\n').map(trim);
            lines.filter(|line| !matches!(line, [] | [b'!', ..]))
        };
        let fits = |glyphs: &Self| {
            rows().all(|row| glyphs.can_draw(row))
                && rows().flatten().any(|byte| glyphs.live.contains(byte))
        };
        let choices = [Self::CROSSES, Self::HASHES, Self::marks(b"@"), Self::ONES, Self::BITS];
        let glyphs = choices.into_iter().skip(lettered.into()).find(fits)?;
        // A first line of digits is a generation count, unless the others look like it.
        let digits = |row: &[u8]| row.iter().filter(|byte| byte.is_ascii_digit()).count();
        let mut counts = rows().map(digits);
        let first = counts.next()?;
        let is_picture = match glyphs {
            Self::ONES => first == 0 || counts.any(|count| count > 0),
            Self::BITS => counts.next() == Some(first),
            _ => true,
        };
        is_picture.then_some(glyphs)
    }

    pub fn can_draw(&self, row: &[u8]) -> bool {
        let sets = [self.live, self.dead, self.separators, b" "];
        row.iter().all(|byte| sets.iter().any(|set| set.contains(byte)))
    }
}
