use proptest::prelude::*;

use super::*;
use crate::error::{Error, ErrorKind};
use crate::rule::compile::tests::assert_exact;
use crate::rule::program::Program;
use crate::rule::{Rule, RuleSearch};
use crate::testing::seeded;

fn load(text: &str) -> Result<Rule> {
    Rule::parse_with("Test", &RuleSearch::default().inline(format!("@RULE Test\n{text}"), 0))
}

fn table(states: u16, neighborhood: &str, symmetries: &str, body: &str) -> String {
    format!(
        "@TABLE\nn_states:{states}\nneighborhood:{neighborhood}\nsymmetries:{symmetries}\n{body}"
    )
}

const VARIABLES: [(&str, &[u8]); 4] =
    [("a", &[2, 1]), ("b", &[0, 1, 2]), ("c", &[0, 2]), ("d", &[0, 1, 2])];
const DEFINITIONS: &str = "var a={2,1}\nvar b={0,1,2}\nvar c = { 0, 2 }\nvar d={0,1,c}\n";

/// Every order of the neighbours that `generators` lead to.
fn group(generators: &[Vec<usize>], neighbours: usize) -> Vec<Vec<usize>> {
    let mut found = vec![(0..neighbours).collect::<Vec<_>>()];
    let mut next = 0;
    while let Some(order) = found.get(next).cloned() {
        for generator in generators {
            let product = generator.iter().map(|&i| order[i]).collect();
            if !found.contains(&product) {
                found.push(product);
            }
        }
        next += 1;
    }
    found
}

/// The next state, by trying every value of every variable in every arrangement.
fn by_search(rows: &[Vec<&str>], arrangements: &[Vec<usize>], centre: u8, ring: &[u8]) -> u8 {
    for row in rows {
        let is_bound = |name: &str| row.iter().filter(|word| **word == name).count() > 1;
        for mut choice in 0..VARIABLES.iter().map(|(_, values)| values.len()).product::<usize>() {
            let allowed = VARIABLES.map(|(name, values)| {
                let index = choice % values.len();
                choice /= values.len();
                (name, if is_bound(name) { &values[index..=index] } else { values })
            });
            let values = |word: &str| match allowed.iter().find(|(name, _)| *name == word) {
                Some((_, values)) => values.to_vec(),
                None => vec![word.parse().unwrap()],
            };
            let columns: Vec<Vec<u8>> = row.iter().map(|word| values(word)).collect();
            let fits = |order: &Vec<usize>| {
                order.iter().zip(ring).all(|(&i, state)| columns[i + 1].contains(state))
            };
            if columns[0].contains(&centre) && arrangements.iter().any(fits) {
                return columns[ring.len() + 1][0];
            }
        }
    }
    centre
}

proptest! {
    #![proptest_config(seeded(3))]

    #[test]
    fn a_table_applies_its_first_match_under_every_symmetry(
        words in prop::collection::vec(prop::array::uniform10(0..7usize), 12),
        blocks in prop::collection::vec(prop::array::uniform9(0..3u8), 40),
    ) {
        const WORDS: [&str; 7] = ["0", "1", "2", "a", "b", "c", "d"];
        // Each symmetry with the step of its rotation, and whether it has a mirror or a swap.
        type Symmetries = &'static [(&'static str, usize, bool, bool)];
        let layouts: [(&str, &[usize], Symmetries); 4] = [
            ("Moore", &[1, 2, 5, 8, 7, 6, 3, 0], &[
                ("none", 0, false, false), ("rotate4", 2, false, false), ("rotate8", 1, false, false),
                ("reflect_horizontal", 0, true, false), ("rotate4reflect", 2, true, false),
                ("rotate8reflect", 1, true, false),
            ]),
            ("vonNeumann", &[1, 5, 7, 3], &[
                ("rotate4", 1, false, false), ("rotate4reflect", 1, true, false),
                ("reflect_horizontal", 0, true, false), ("permute", 1, false, true),
            ]),
            ("hexagonal", &[1, 5, 8, 7, 3, 0], &[
                ("rotate2", 3, false, false), ("rotate3", 2, false, false), ("rotate6", 1, false, false),
                ("rotate6reflect", 1, true, false), ("permute", 1, false, true),
            ]),
            ("oneDimensional", &[3, 5], &[("none", 0, false, false), ("reflect", 1, false, false)]),
        ];
        for (neighborhood, ring, symmetries) in layouts {
            let n = ring.len();
            let mut rows = vec![vec!["0"; n + 2]];
            for picks in &words {
                let mut row: Vec<_> = picks[..=n].iter().map(|&i| WORDS[i]).collect();
                row.push(if picks[9] < 3 { WORDS[picks[9]] } else { row[picks[9] % n] });
                rows.push(row);
            }
            let body: String = rows.iter().map(|row| row.join(",") + "\n").collect();
            for &(name, step, mirror, swap) in symmetries {
                let mut generators = vec![(0..n).map(|i| (i + step) % n).collect::<Vec<_>>()];
                generators.extend(mirror.then(|| (0..n).map(|i| (n - i) % n).collect()));
                generators.extend(swap.then(|| [1, 0].into_iter().chain(2..n).collect()));
                let arrangements = group(&generators, n);
                let rule = load(&table(3, neighborhood, name, &(DEFINITIONS.to_owned() + &body)))?;
                for block in &blocks {
                    let states: Vec<_> = ring.iter().map(|&cell| block[cell]).collect();
                    let expected = by_search(&rows, &arrangements, block[4], &states);
                    prop_assert_eq!(rule.next_state(block), expected, "{} {}", neighborhood, name);
                }
            }
        }
    }
}

const TREE: &str = "@TREE\nnum_states=2\nnum_neighbors=4\nnum_nodes=9\n\
                    1 0 0\n1 1 1\n2 0 0\n2 1 1\n3 2 2\n3 3 3\n4 4 4\n4 5 5\n5 6 7\n";

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_damaged_file_is_read_or_refused_without_a_panic(
        is_tree: bool,
        edits in prop::collection::vec((any::<prop::sample::Index>(), "[0-9a-d,={}:@#é\r\n ]{0,2}"), 1..4),
    ) {
        let body = DEFINITIONS.to_owned() + "1,a,b,0,c,a\n012012\n@COLORS\n1 2 3 4\n1 2 3 4 5 6";
        let text = if is_tree { TREE.into() } else { table(3, "vonNeumann", "permute", &body) };
        let mut pieces: Vec<String> = text.chars().map(String::from).collect();
        for (place, replacement) in edits {
            *place.get_mut(&mut pieces) = replacement;
        }
        match load(&pieces.concat()) {
            Ok(rule) => prop_assert!(u16::from(rule.next_state(&[1; 9])) < rule.states()),
            Err(error) => prop_assert_eq!(error.kind(), ErrorKind::Input),
        }
    }
}

#[test]
fn a_tree_asks_about_north_first() {
    let rule = load(TREE).unwrap();
    assert_eq!(rule.next_state(&[0, 1, 0, 0, 0, 0, 0, 0, 0]), 1);
    assert_eq!(rule.next_state(&[1, 0, 1, 1, 1, 1, 1, 1, 1]), 0);
    assert!(!rule.is_isotropic());
    assert_exact(&rule);
}

#[test]
fn a_table_that_sees_only_live_neighbours_becomes_a_circuit() {
    let variables: String = ('a'..='h')
        .map(|name| format!("var {name}={{0,2,3,4}}\nvar {name}x={{1,{name}}}\n"))
        .collect();
    let body = variables
        + "0,1,1,a,b,c,d,e,f,1\n1,1,1,1,a,b,c,d,e,4\n2,1,a,b,c,d,e,f,g,3\n\
           3,1,1,1,1,ax,bx,cx,dx,0\n4,ax,bx,cx,dx,ex,fx,gx,hx,2\n";
    let rule = load(&table(5, "Moore", "permute", &body)).unwrap();
    assert_exact(&rule);
    assert_eq!(rule.next_state(&[0, 4, 1, 2, 0, 0, 3, 0, 1]), 1);
    assert_eq!(rule.next_state(&[1, 4, 1, 2, 0, 0, 3, 0, 1]), 0);

    let sees_more = load(&table(3, "vonNeumann", "rotate4", "0,2,0,0,0,1")).unwrap();
    assert!(matches!(sees_more.program(), Program::Table(_)));
}

#[test]
fn a_wrong_file_is_refused_with_its_line_and_cause() {
    let with = |body| table(3, "vonNeumann", "none", body);
    for (text, line, cause) in [
        (with("1,0,0,0,0"), 5, "6 entries"),
        (with("1,0,0,0,0,0,0"), 5, "6 entries"),
        (with("\r\n1,0,3,0,0,0"), 6, "from 0 to 2"),
        (with("1,0,q,0,0,0"), 5, "no `var`"),
        (with("var a={1,2}\r1,0,0,0,0,a"), 6, "also among the inputs"),
        (with("var a={}"), 5, "defined like"),
        (with("100000\nn_states:4"), 6, "must come before"),
        (with("1 0 0 0 0 0 0"), 5, "6 entries"),
        (table(300, "Moore", "none", ""), 2, "2 to 256"),
        (table(3, "Margolus", "none", ""), 3, "must be Moore"),
        (table(3, "vonNeumann", "rotate8", ""), 4, "rotate4reflect"),
        ("@TABLE\nn_states:2\n100000".into(), 1, "starts with"),
        (TREE.replace("5 6 7", "5 6 8"), 13, "earlier node"),
        (TREE.replace("5 6 7", "5 6 5"), 13, "depth 4"),
        (TREE.replace("5 6 7", "4 4 5"), 13, "the root"),
        (TREE.replace("=9", "=10"), 13, "has 9"),
    ] {
        let Err(Error::Syntax(error)) = load(&text) else { panic!("accepted: {text}") };
        assert!(error.cause().contains(cause), "{error}");
        assert_eq!(error.line(), Some(line), "{error}");
    }
}

#[test]
fn untidy_tables_read_like_the_clean_one() {
    let with = |body: &str| load(&table(3, "vonNeumann", "rotate4", body)).unwrap();
    let clean = with("var a={1,2}\na,1,0,0,0,0\n0,2,0,0,0,1");
    for body in [
        "var a{1,2}\na,1,0,0,0,0\n020001",
        "var a = {1,2]\na,1,0,0,0,0 a note: it dies\n020001 2 gives birth",
        "VAR a=[1 2];\na,1,0,0,0,0, dies\n0 2 0 0 0 1 born",
        "var a={1,2} both kinds\nsymmetries:rotate4\nn_states:3\na,1,0,0,0,0// x=1\n0,2,0,0,0,1;",
    ] {
        assert_eq!(with(body), clean, "{body}");
    }
}

#[test]
fn symmetries_apply_until_they_are_given_again() {
    let body = "0,1,0,0,0,1\nsymmetries:permute\n0,2,0,1,0,2\nsymmetries:none\n0,2,0,0,0,1";
    let rule = load(&table(3, "vonNeumann", "none", body)).unwrap();
    let born = |north, east| rule.next_state(&[0, north, 0, 0, 0, east, 0, 0, 0]);
    assert_eq!([born(1, 0), born(0, 1), born(1, 2), born(2, 0), born(0, 2)], [1, 0, 2, 1, 0]);
    assert!(!rule.is_isotropic());
}

#[test]
fn birth_from_nothing_needs_a_finite_grid() {
    let text = format!("@RULE Test\n{}", table(2, "vonNeumann", "none", "000001"));
    let on = |name| Rule::parse_with(name, &RuleSearch::default().inline(&text, 1));
    assert!(on("Test:P3,4").unwrap().fills_empty_space());
    for name in ["Test", "Test:T0,4"] {
        assert!(on(name).unwrap_err().to_string().contains("fill the plane"));
    }
}

#[test]
fn a_table_that_would_explode_is_refused_at_once() {
    let all: Vec<_> = (0..256).map(|state| state.to_string()).collect();
    let variables = format!("var a={{{}}}\nvar b=a\nvar c=a\nvar d=a\n", all.join(","));
    let error =
        load(&table(256, "Moore", "none", &(variables + "1,a,a,b,b,c,c,d,d,0"))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit);
    assert!(error.to_string().contains("line 9"), "{error}");
}

#[test]
fn colours_come_singly_or_as_a_gradient() {
    let colors = "@COLORS\n0 0 255  255 0 0 blue to red\n0 1 2 3 dark\n9 1 1 1\n@ICONS\n0 9 9 9";
    let rule = load(&table(4, "Moore", "none", colors)).unwrap();
    let expected = [[1, 2, 3], [0, 0, 255], [127, 0, 128], [255, 0, 0]];
    assert_eq!([0, 1, 2, 3].map(|state| rule.color(state).unwrap()), expected);
}

#[test]
fn the_example_in_the_manual_burns_its_fuse() {
    let manual = include_str!("../../../docs/rules.md");
    let text = manual.split("```text\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let fuse = Rule::parse_with("Fuse", &RuleSearch::default().inline(text, 1)).unwrap();
    let start = [((0, 0), 2), ((1, 0), 1), ((1, 1), 1)].into();
    assert_eq!(crate::naive::advance(&start, &fuse, 0, 2), [((1, 1), 2)].into());
}
