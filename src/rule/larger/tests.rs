use crate::error::Error;
use crate::rule::Rule;
use crate::rule::program::Program;

fn rule(text: &str) -> Rule {
    text.parse().unwrap_or_else(|error| panic!("{text}: {error}"))
}

#[test]
fn every_spelling_prints_in_the_canonical_form() {
    for (canonical, spelling) in [
        ("R5,C0,M1,S34..58,B34..45,NM", "5,34,45,34,58"),
        ("R5,C0,M1,S34..58,B34..45,NM", "r5,c1,m1,s34..58,b34..45,nm:T"),
        ("R2,C0,S6-9,B7-8:T16,16", "r2,c2,s9,6,7,8,b7,8,nm:t16"),
        ("R2,C3,S,B3:P4,9", "R2,C3,S,B3:P0,9"),
        ("R2,C0,S5,B,NL:T8,8", "R2,C0,S5,B,NL:T0,0"),
        ("R2,C0,S2-4,B3,N@A9C803L", "R2,C0,S2-4,B3,N@a9c803l"),
        ("R1,C3,S3-14,B5-9,NW1234A1323,012H", "R1,C3,S3-14,B5-9,Nw1234a1323,012h"),
    ] {
        assert_eq!(rule(spelling).to_string(), canonical);
        assert_eq!(rule(spelling), rule(canonical));
    }
}

#[test]
fn a_wrong_rule_is_refused_at_the_field_at_fault() {
    for (text, column, cause) in [
        ("R501,C0,S,B", 2, "from 1 to 500"),
        ("R51,C0,S,B,NG", 2, "at most 50"),
        ("R251,C0,S,B,NL", 2, "at most 250"),
        ("R2,C257,S,B", 5, "from 0 to 256"),
        ("R2,S3,B3", 3, "expected `,C`"),
        ("R2,C0,M2,S1..2,B1..2,NM", 8, "from 0 to 1"),
        ("R2,C0,M1,S0..2,B1..2,NM", 11, "from 1 to 25"),
        ("R2,C0,M0,S1-2,B1..2,NM", 12, "expected `..`"),
        ("R2,C0,M0,S1..2,B1..2", 21, "expected `,N`"),
        ("R2,C0,S1..2,B1", 9, "needs an M field"),
        ("R2,C0,S3-2,B1", 8, "lower end"),
        ("R2,C0,S3,B13,NN", 11, "from 0 to 12"),
        ("R2,C3,S3,B0", 11, "two states"),
        ("R2,C0,S3,B3,NQ", 14, "one of M N"),
        ("R2,C0,S3,B3,N@fff", 15, "need 6 hex digits"),
        ("R1,C0,S3,B3,NW11", 15, "9 or 18"),
        ("R1,C0,S3,B3,NW111111111,11", 25, "weigh 0"),
        ("R2,C0,S3,B3:K9*,9", 13, ":P, or on :T"),
        ("R2,C0,S3,B3:T9+1,9", 13, "without a shift"),
        ("R2,C0,S3,B3History", 12, "no History form"),
        ("5,34,45,34", 11, "expected `,`"),
    ] {
        let Err(Error::Syntax(error)) = text.parse::<Rule>() else { panic!("{text} is accepted") };
        assert!(error.cause().contains(cause), "{error}");
        assert_eq!(error.column(), column, "{error}");
    }
}

#[test]
fn neighbourhoods_have_their_sizes() {
    for r in [1, 2, 7] {
        let oblong = r * (r + 1);
        for (letters, size) in [
            ("M", 4 * oblong),
            ("NBD", 2 * oblong),
            ("+X", 4 * r),
            ("*#", 8 * r),
            ("H", 3 * oblong),
            ("A", 6 * r),
            ("3", 3 * r),
            ("L", 6 * oblong),
            ("G", (r + 1_i32).pow(4)),
        ] {
            for letter in letters.chars() {
                let rule = rule(&format!("R{r},C0,S,B,N{letter}"));
                assert_eq!(rule.larger().unwrap().full_count(), size, "{rule}");
                assert_eq!(rule.is_isotropic(), !"HA3L".contains(letter), "{rule}");
            }
        }
    }
}

#[test]
fn life_in_any_of_these_spellings_gets_lifes_kernel() {
    for text in ["1,3,3,3,4", "R1,C0,M0,S2..3,B3..3,NM", "R1,C0,S2-3,B3,NW111101111"] {
        assert_eq!(rule(text).program(), Program::Life);
    }
}
