//! Generation counts as people type them: `1_000`, `2.5e9`, `2^64-1`.
//!
//! The whole text is checked before any term is worked out, and a term's size is known before it
//! is, so neither a typing error nor `10^999999999` costs any time.

use std::str::FromStr;

use num_bigint::{BigInt, BigUint};
use num_traits::{One, Pow, ToPrimitive, Zero};

use crate::error::{Error, Result, SyntaxError};
use crate::geometry::{MAX_BITS, Point};

/// No number in any text may have more decimal digits. Every count and coordinate has fewer.
pub(crate) const MAX_DIGITS: usize = 20_000;
const MAX_TERMS: usize = 1000;

/// Reads a whole, non-negative number of any size up to 2^65536 - 1.
///
/// It is a sum or difference of terms, each written as `123`, `1_000`, `1,000`, `1e6`, `2.5e9`,
/// `10^6` or `2^64`.
///
/// ```
/// use lifejump::{BigUint, parse_count};
///
/// assert_eq!(parse_count("2^64 - 1")?, BigUint::from(u64::MAX));
/// assert!(parse_count("1.5").is_err());
/// # Ok::<(), lifejump::Error>(())
/// ```
pub fn parse_count(text: &str) -> Result<BigUint> {
    let mut parser = Parser { text, at: 0 };
    let mut total = BigInt::ZERO;
    for (negative, term) in parser.terms()? {
        let value = BigInt::from(term.value().ok_or_else(too_large)?);
        total += if negative { -value } else { value };
    }
    match BigUint::try_from(total) {
        Ok(count) if count.bits() > MAX_BITS => Err(too_large()),
        Ok(count) => Ok(count),
        Err(_) => Err(SyntaxError::new("a count cannot be negative", text, 0).into()),
    }
}

fn too_large() -> Error {
    Error::Limit(format!("the count is past the limit of 2^{MAX_BITS} - 1, about 10^19728"))
}

/// `factor` times `base` to the power of `exponent`, less `places` decimal places.
struct Term {
    factor: String,
    base: String,
    exponent: String,
    places: usize,
}

impl Term {
    /// `None` if it is too large.
    fn value(&self) -> Option<BigUint> {
        let number = |digits: &str| -> Option<BigUint> {
            (digits.len() <= MAX_DIGITS).then(|| digits.parse().ok())?
        };
        let (factor, base) = (number(&self.factor)?, number(&self.base)?);
        let exponent = number(&self.exponent)? - self.places;
        if factor.is_zero() || base.is_one() || exponent.is_zero() {
            return Some(factor);
        }
        if base.is_zero() {
            return Some(base);
        }
        let exponent = exponent.to_u64()?;
        let least_bits = exponent.checked_mul(base.bits() - 1)?;
        (least_bits <= MAX_BITS).then(|| factor * base.pow(exponent))
    }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl Parser<'_> {
    /// Each term, and whether it is subtracted.
    fn terms(&mut self) -> Result<Vec<(bool, Term)>> {
        self.blanks();
        if self.rest().starts_with('-') {
            return Err(self.fault("a count cannot be negative"));
        }
        let (mut terms, mut negative) = (Vec::new(), false);
        while terms.len() < MAX_TERMS {
            self.blanks();
            terms.push((negative, self.term()?));
            self.blanks();
            if self.rest().is_empty() {
                return Ok(terms);
            }
            negative = self.eat('-');
            if !negative && !self.eat('+') {
                return Err(self.unexpected());
            }
        }
        Err(Error::Limit(format!("the count is past the limit of {MAX_TERMS} terms")))
    }

    fn term(&mut self) -> Result<Term> {
        let mut factor = self.whole()?;
        if self.eat('^') {
            let exponent = self.whole()?;
            return Ok(Term { factor: "1".into(), base: factor, exponent, places: 0 });
        }
        let point = Self { ..*self };
        let fraction = if self.eat('.') { self.digits()? } else { String::new() };
        let exponent = if self.eat('e') || self.eat('E') {
            self.eat('+');
            self.digits()?
        } else if fraction.is_empty() {
            "0".into()
        } else {
            // 1.000 is a thousand to half of the world.
            return Err(point.fault("a count is a whole number; write a thousand as 1000 or 1e3"));
        };
        let fraction = fraction.trim_end_matches('0');
        if exponent.parse().is_ok_and(|exponent: usize| exponent < fraction.len()) {
            return Err(point.fault("a count is a whole number"));
        }
        factor.push_str(fraction);
        Ok(Term { factor, base: "10".into(), exponent, places: fraction.len() })
    }

    /// The digits of a number that may be set out in groups.
    fn whole(&mut self) -> Result<String> {
        let mut digits = self.digits()?;
        let leads_groups = digits.len() <= 3 && !digits.starts_with('0');
        loop {
            let separator = Self { ..*self };
            let comma = self.eat(',');
            if !comma && !self.eat('_') {
                return Ok(digits);
            }
            let group = self.digits()?;
            if comma && !(leads_groups && group.len() == 3) {
                return Err(separator.fault("commas in a count stand between groups of 3 digits"));
            }
            digits.push_str(&group);
        }
    }

    fn digits(&mut self) -> Result<String> {
        let length = self.rest().bytes().take_while(u8::is_ascii_digit).count();
        if length == 0 {
            return Err(self.unexpected());
        }
        self.at += length;
        Ok(self.text[self.at - length..self.at].to_owned())
    }

    fn rest(&self) -> &str {
        &self.text[self.at..]
    }

    fn blanks(&mut self) {
        self.at = self.text.len() - self.rest().trim_start().len();
    }

    fn eat(&mut self, wanted: char) -> bool {
        let found = self.rest().starts_with(wanted);
        self.at += usize::from(found);
        found
    }

    fn unexpected(&self) -> Error {
        self.fault("expected a count such as 1000, 1e6, 10^6 or 2^64-1")
    }

    fn fault(&self, cause: &str) -> Error {
        SyntaxError::new(cause, self.text, self.at).into()
    }
}

/// A sum or difference of counts that may be negative, as in `-10^9+50`.
pub fn parse_coordinate(text: &str) -> Result<BigInt> {
    let (mut sum, mut start) = (BigInt::ZERO, 0);
    // A sign after `e` or `^` belongs to an exponent.
    let signs = text.match_indices(['+', '-']).map(|(at, _)| at);
    let signs = signs.filter(|&at| at > 0 && !text[..at].ends_with(['e', 'E', '^']));
    for end in signs.chain([text.len()]) {
        let term = &text[start..end];
        let value = BigInt::from(parse_count(term.strip_prefix(['+', '-']).unwrap_or(term))?);
        sum += if term.starts_with('-') { -value } else { value };
        start = end;
    }
    Ok(sum)
}

/// Reads `X,Y`, where each is as for [`parse_coordinate`].
impl FromStr for Point {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let [x, y] = text.split(',').map(str::trim).collect::<Vec<_>>()[..] else {
            return Err(Error::Invalid("expected X,Y, such as -50,10^6".into()));
        };
        Ok(Self::new(parse_coordinate(x)?, parse_coordinate(y)?))
    }
}

/// A number in at most 12 characters or so, for a line that is only glanced at.
#[doc(hidden)]
pub fn brief(number: &BigUint) -> String {
    let digits = number.to_string();
    match digits.len() {
        ..=12 => digits,
        length => format!("{}.{}e{}", &digits[..1], &digits[1..4], length - 1),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::ErrorKind;

    #[test]
    fn every_spelling_of_a_million_is_a_million() {
        let spellings =
            "1000000|1_000_000|1,000,000|1e6|1E+6|0.10e7|10^6| 2^20 - 48,576 |1-2+1e6+1";
        for text in spellings.split('|') {
            assert_eq!(parse_count(text).unwrap(), BigUint::from(1_000_000u32), "{text}");
        }
    }

    #[test]
    fn anything_else_is_bad_input() {
        let texts =
            "|-5|+5|1-2|1.5|1.000|1.25e1|1,5|1000,000|1__0|1e|1e-3|10^10^10|1 000|0x10|1é|2^";
        for text in texts.split('|') {
            assert_eq!(parse_count(text).unwrap_err().kind(), ErrorKind::Input, "{text}");
        }
    }

    #[test]
    fn the_limit_is_exact_and_huge_terms_are_never_worked_out() {
        assert_eq!(parse_count("2^65536-1").unwrap().bits(), MAX_BITS);
        for text in ["2^65536", "10^999999999", "1e99999999999999999999999"] {
            assert_eq!(parse_count(text).unwrap_err().kind(), ErrorKind::Limit, "{text}");
        }
        assert!(parse_count("0e999999999 + 0^999999999 + 1^999999999").unwrap().is_one());
    }
}
