use std::collections::BTreeMap;
use std::ops::Range;

use super::fast::{FastPath, Outcome};
use super::plan::Plan;
use super::soups::{Seeds, Soups};
use super::tally::Tally;
use super::{Discovery, SearchOptions, SearchResult};
use crate::testing::saying;
use crate::{Control, Error, IdentifyOptions, Limits, Rule, RuleSearch};

type Census = BTreeMap<String, u64>;

fn options(soups: Range<u64>) -> SearchOptions {
    SearchOptions::default().root("lifejump_a").first(soups.start).soups(soups.end - soups.start)
}

fn census(rule: &str, symmetry: &str, soup: u64) -> Census {
    let options = options(soup..soup + 1).rule(rule.parse().unwrap());
    let result = options.symmetry(symmetry.parse().unwrap()).search().unwrap();
    result.census().into_iter().map(|entry| (entry.apgcode, entry.count)).collect()
}

/// Checks each of the `soups` that the fast path counts against `identify`, and returns their number.
fn compare(rule: &str, symmetry: &str, soups: Range<u64>) -> usize {
    let context = crate::Context::default();
    let plan = Plan::new(rule.parse().unwrap(), symmetry.parse().unwrap(), 1 << 30, &context);
    let seeds = &Seeds::new(plan.symmetry, "lifejump_a", &plan.rule);
    let soups = Soups::Seeded { seeds, numbers: soups };
    let (mut fast, mut tally) = (FastPath::new(&plan).unwrap(), Tally::default());
    let identify = IdentifyOptions::default().context(plan.context());
    let mut agreed = 0;
    let check = |soup: u64, outcome: Outcome, tally: &mut Tally| {
        let counts = tally.take(1).counts.into_iter();
        let Outcome::Settled(ending) = outcome else { return Ok(()) };
        let identity = identify.identify_in_rounds(&soups.start(soup, &plan).unwrap()).unwrap();
        let expected = identity.census.into_iter().flatten();
        assert_eq!(
            counts.map(|count| (count.code, count.copies)).collect::<Census>(),
            expected.map(|entry| (entry.apgcode, entry.count)).collect::<Census>(),
            "soup {soup} of {rule} in {symmetry}"
        );
        assert!(identity.lifespan.is_some_and(|lifespan| lifespan <= ending.generations));
        agreed += 1;
        Ok(())
    };
    fast.run(&soups, &mut tally, check).unwrap();
    agreed
}

#[test]
fn the_fast_path_agrees_with_identify_in_every_symmetry() {
    for (symmetry, soups) in [("C1", 30), ("C2_2", 8), ("C4_1", 8)] {
        assert_eq!(compare("B3/S23", symmetry, 100..100 + soups), soups as usize);
    }
    for symmetry in super::Symmetry::all().map(|it| it.to_string()).chain(["iC4_1".into()]) {
        assert_eq!(compare("B3/S23", &symmetry, 0..2), 2, "{symmetry}");
    }
}

#[test]
fn the_fast_path_agrees_with_identify_on_hexagons_and_with_a_gutter() {
    for symmetry in super::Symmetry::of(&"B2/S34H".parse().unwrap()) {
        assert_eq!(compare("B2/S34H", &symmetry.to_string(), 0..3), 3, "{symmetry}");
    }
    assert_eq!(compare("B3/S23", "D2_+1_gO1s0", 0..2), 2);
}

#[test]
fn the_fast_path_agrees_with_identify_in_every_kind_of_rule() {
    for rule in [
        "B36/S23",
        "B3678/S34678",
        "B368/S245",
        "B36/S125",
        "B3/S2-i34q",
        "B2/S34H",
        "B013468/S023",
        "23/3/3",
        "23/3/5",
    ] {
        assert!(compare(rule, "C1", 0..6) + compare(rule, "C2_1", 0..2) >= 6, "{rule}");
    }
}

#[test]
fn the_fast_path_takes_rare_objects_and_late_collisions() {
    // A boat at a knight's move from a blinker, and a glider that hits the ash after the population
    // has been constant for 240 generations.
    for soup in [588, 27_337] {
        assert_eq!(compare("B3/S23", "C1", soup..soup + 1), 1);
    }
}

#[test]
fn a_soup_leaves_what_catagolue_says() {
    let expected = [("xp2_7", 11), ("xq4_153", 3), ("xs4_33", 10), ("xs6_356", 1), ("xs7_2596", 1)];
    assert_eq!(census("B3/S23", "C1", 0), expected.map(|(code, n)| (code.into(), n)).into());
    assert_eq!(census("B3/S23", "C2_4", 24_257)["megasized_32h"], 1);
}

#[test]
fn a_result_does_not_depend_on_threads_pauses_or_ranges() {
    let on = |threads| options(0..600).limits(Limits::default().threads(threads)).search().unwrap();
    let whole = on(1);
    assert_eq!(on(5), whole);
    assert_eq!(whole.samples("xs4_33").len(), 10);

    let mut sum = options(400..600).search().unwrap();
    for soups in [0..150, 150..150, 150..400] {
        let sent = options(soups).search().unwrap().to_json();
        sum.merge(&SearchResult::from_json(&sent).unwrap()).unwrap();
        assert_eq!(SearchResult::from_json(&sum.to_json()).unwrap(), sum);
    }
    assert_eq!(sum, whole);

    let endless = SearchOptions::default().root("lifejump_a");
    let mut paused = endless.clone().context(saying(Control::Pause, 30)).search().unwrap();
    let stopped = endless.context(saying(Control::Stop, 3)).resume(&mut paused, |_| {});
    assert!(matches!(stopped, Err(Error::Cancelled)));
    let longer = options(0..paused.soups() + 100);
    longer.resume(&mut paused, |_| {}).unwrap();
    assert_eq!(paused, longer.search().unwrap());
}

#[test]
fn results_of_several_roots_add_up_but_make_no_haul() {
    let mut sum = options(0..3).search().unwrap();
    sum.merge(&options(0..3).root("other").search().unwrap()).unwrap();
    assert_eq!((sum.soups(), sum.root()), (6, None));
    assert_eq!(sum.samples("xs4_33")[0], "lifejump_a0");
    assert_eq!(SearchResult::from_json(&sum.to_json()).unwrap(), sum);
    assert!(sum.to_haul().is_err());
}

#[test]
fn a_refused_merge_changes_nothing() {
    let before = options(8..12).search().unwrap();
    for (other, cause) in [
        (options(11..13), "lifejump_a11 would be counted twice"),
        (options(0..1).root("lifejump_a1"), "lifejump_a10 would be counted twice"),
        (options(0..1).rule("B36/S23".parse().unwrap()), "rules differ"),
        (options(0..1).symmetry("D8_1".parse().unwrap()), "symmetries differ"),
    ] {
        let mut sum = before.clone();
        let error = sum.merge(&other.search().unwrap()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
        assert_eq!(sum, before);
    }
}

#[test]
fn a_damaged_result_is_refused() {
    let text = options(0..1).search().unwrap().to_json();
    for end in 0..text.len() {
        assert!(SearchResult::from_json(&text[..end]).is_err());
    }
    for (good, bad) in [
        (r#""xp2_7":"11""#, r#""xp2_7":"12""#),
        (r#""xp2_7":"11""#, r#""xp2_7":"18446744073709551615""#),
        (r#""xp2_7":"11""#, r#""xp2_7":11"#),
        (r#""xp2_7":["0"]"#, r#""xp2_7":["1"]"#),
        (r#""first":"0""#, r#""first":"18446744073709551615""#),
        (r#""unsettled":"0""#, r#""unsettled":"2""#),
        ("xp2_7", r"xp2_\u001b"),
        ("C1", "C3"),
    ] {
        assert!(text.contains(good), "{good}");
        assert!(SearchResult::from_json(&text.replace(good, bad)).is_err(), "{bad}");
    }
}

#[test]
fn no_changed_byte_or_missing_key_gives_another_result() {
    let mut result = options(0..2).search().unwrap();
    result.merge(&options(0..1).root("other").search().unwrap()).unwrap();
    let text = result.to_json();
    for place in 0..text.len() {
        let mut bytes = text.clone().into_bytes();
        bytes[place] ^= 1;
        let read = SearchResult::from_json(str::from_utf8(&bytes).unwrap());
        assert!(read.is_err() || read.is_ok_and(|read| read == result), "byte {place}");
    }
    for key in ["version", "checksum"] {
        let mut object: serde_json::Value = text.parse().unwrap();
        object.as_object_mut().unwrap().remove(key);
        assert!(SearchResult::from_json(&object.to_string()).is_err(), "{key}");
    }
}

#[test]
fn the_stored_form_stays_and_may_be_laid_out_anew() {
    let stored = concat!(
        r#"{"version":"2","rule":"B3/S23","symmetry":"C1","root":"a","first":"7","soups":"2","#,
        r#""unsettled":"0","objects":"3","census":{"xs4_33":"3"},"samples":{"xs4_33":["7","8"]},"#,
        r#""checksum":"24fc864f6daac8c66d623ab1035a3c30"}"#
    );
    let result = SearchResult::from_json(stored).unwrap();
    assert_eq!(result.to_json(), stored);
    let mut object: serde_json::Value = stored.parse().unwrap();
    object.sort_all_objects();
    assert_eq!(SearchResult::from_json(&format!("\u{feff}{object:#}")).unwrap(), result);
}

#[test]
fn a_long_value_is_not_read_past_the_budget() {
    for start in [r#"{"root":""#, r#"{"census":{""#, r#"{"samples":{"xs4_33":[""#] {
        let endless = std::io::Read::chain(start.as_bytes(), std::io::repeat(b'1'));
        let limits = Limits::default().memory(1 << 20);
        let read = SearchResult::read(endless, &RuleSearch::default(), limits);
        assert!(matches!(read, Err(Error::Memory { .. })), "{start}");
    }
}

#[test]
fn a_table_counts_by_what_it_does() {
    let search = |rule: &str, transition: &str, soups| {
        let name = rule.split(':').next().unwrap();
        let head = "@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:none";
        let rules = RuleSearch::default().inline(format!("@RULE {name}\n{head}\n{transition}"), 1);
        let result = options(soups).rule(Rule::parse_with(rule, &rules).unwrap()).search().unwrap();
        SearchResult::from_json(&result.to_json()).unwrap()
    };
    let mut sum = search("Fade", "1,0,0,0,0,2", 0..1);
    let edited = sum.merge(&search("Fade", "1,0,0,0,0,0", 1..2)).unwrap_err();
    assert!(edited.to_string().contains("two definitions of Fade"), "{edited}");
    assert!(sum.merge(&search("Fade:T40,40", "1,0,0,0,0,2", 1..2)).is_err());
    sum.merge(&search("Dim", "# Shorter\n100002", 1..2)).unwrap();
    assert_eq!(sum, search("Dim", "1,0,0,0,0,2", 0..2));
}

#[test]
fn marks_are_not_counted() {
    for rule in ["LifeHistory", "LifeSuper", "LifeInvestigator"] {
        let marked = options(0..3).rule(rule.parse().unwrap());
        assert_eq!(marked.search().unwrap(), options(0..3).search().unwrap());
    }
}

#[test]
fn a_switch_engine_gets_its_code_and_is_announced() {
    let mut news = Vec::new();
    let options = options(30_429..30_430);
    let mut result = options.start().unwrap();
    options.resume(&mut result, |progress| news.extend_from_slice(progress.discoveries)).unwrap();
    let code = "yl144_1_16_afb5f3db909e60548f086e22ee3353ac".into();
    assert_eq!(news, [Discovery::Rare { code, seed: "lifejump_a30429".into() }]);
    assert_eq!(result.unsettled(), 1);
}

#[test]
fn a_replicator_gets_one_code() {
    let mut census = census("B36/S23", "C1", 562);
    census.retain(|code, _| !code.starts_with('x'));
    assert_eq!(census, [("zz_REPLICATOR".into(), 1)].into());
}

#[test]
fn a_rule_without_a_fast_path_is_searched_too() {
    let (fast, slow) = (census("B3/S23", "C1", 2), census("B3/S23:T400,400", "C1", 2));
    assert!(!fast.is_empty() && !fast.contains_key("xq4_153"), "{fast:?}");
    assert_eq!(slow, fast);
}

fn listing(text: impl Into<String>) -> SearchOptions {
    let text = text.into();
    let open = move || crate::ReadOptions::default().read_list(std::io::Cursor::new(text.clone()));
    SearchOptions::default().list(open)
}

/// The number and the census of each soup that `options` report.
fn each(options: &SearchOptions) -> Vec<(u64, Census)> {
    let mut all = Vec::new();
    let note = |progress: &super::SearchProgress| {
        for soup in progress.soups {
            let census = soup.census.iter().map(|entry| (entry.apgcode.clone(), entry.count));
            all.push((soup.index, census.collect()));
        }
    };
    options.resume(&mut options.start().unwrap(), note).unwrap();
    all
}

#[test]
fn a_list_of_soups_leaves_what_their_seeds_do_in_any_form() {
    let soup =
        |number| super::Symmetry::default().soup(&format!("lifejump_a{number}"), Rule::life());
    let text =
        String::from_iter((0..12).map(|n| soup(n).unwrap().to_text(crate::Format::Rle).unwrap()));
    let from_text = listing(text).root("lifejump_a").limits(Limits::default().threads(3));
    let (listed, seeded) = (from_text.search().unwrap(), options(0..12).search().unwrap());
    assert_eq!(listed.entries, seeded.entries);
    assert!(listed.clone().merge(&options(20..21).search().unwrap()).is_err());

    let far_away =
        move || Ok(crate::List::of((0..12).map(move |n| Ok(soup(n)?.shifted(1u64 << 60, -9)))));
    assert_eq!(from_text.clone().list(far_away).search().unwrap(), listed);

    let alone = Vec::from_iter((0..12).map(|number| (number, census("B3/S23", "C1", number))));
    assert_eq!(each(&from_text.clone().each([])), alone);
    assert_eq!(each(&options(0..12).each([])), alone);
    let wanted = ["xs6_356", "xs4_252"];
    let mut expected = alone;
    expected.retain(|(_, census)| wanted.iter().any(|&code| census.contains_key(code)));
    assert!((1..12).contains(&expected.len()));
    assert_eq!(each(&from_text.each(wanted.map(String::from))), expected);
}

#[test]
fn each_pattern_of_a_list_runs_under_its_own_rule() {
    let options = listing(
        "3o!\nx = 3, y = 1, rule = B3/S\n3o!\nx = 3, y = 1, rule = B3/S23:T8,8\n3o!\n\
         x = 3, y = 1, rule = LifeHistory\n3AD!\n2o9000b3o$2o!\n3o!\n",
    );
    let codes = |(_, census): (u64, Census)| Vec::from_iter(census.into_keys()).join(" ");
    let all = Vec::from_iter(each(&options.clone().each([])).into_iter().map(codes));
    assert_eq!(all, ["xp2_7", "", "xp2_7", "xp2_7", "xp2_7 xs4_33", "xp2_7"]);

    let whole = options.search().unwrap();
    assert_eq!(whole.rule(), "several rules");
    let mut sum = options.clone().soups(1).search().unwrap();
    assert_eq!(sum.rule(), "B3/S23");
    sum.merge(&options.first(1).search().unwrap()).unwrap();
    assert_eq!(sum, whole);
}

#[test]
fn a_list_resumes_after_its_bad_pattern_is_mended_but_not_as_another_list() {
    let mended = listing("3o!\nxs4_33\nbo$2bo$3o!\n3o!\n");
    let bad = listing("3o!\nxs4_33\nbo$2b?o$3o!\n3o!\n").limits(Limits::default().threads(2));
    let mut result = bad.start().unwrap();
    let error = bad.resume(&mut result, |_| {}).unwrap_err();
    assert!(matches!(error, Error::Syntax(fault) if fault.line() == Some(3)));
    assert_eq!(result, mended.clone().soups(2).search().unwrap());

    for other in ["xs4_33\n3o!\no!\n", "3o!\n", "o$o$o!\nxs4_33\n"] {
        assert!(listing(other).resume(&mut result.clone(), |_| {}).is_err(), "{other}");
    }
    mended.resume(&mut result, |_| {}).unwrap();
    assert_eq!(result, mended.search().unwrap());
}

#[test]
fn the_stored_form_of_a_list_stays() {
    let stored = r#"{"version":"3","rule":"B3/S23","symmetry":"C1","list":"1d35156e2e9c2062","root":"","first":"0","soups":"1","unsettled":"0","objects":"1","census":{"xs4_33":"1"},"samples":{"xs4_33":["0"]},"checksum":"121ece47e269d3f98a16851f2b9b08d6"}"#;
    let result = listing("xs4_33\n").search().unwrap();
    assert_eq!(result.to_json(), stored);
    assert_eq!(SearchResult::from_json(stored).unwrap(), result);
}
