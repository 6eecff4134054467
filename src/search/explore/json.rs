//! An exploration as JSON, which is how it is stored. Every value but the list of finds is a string.
//!
//! The checksum is taken from the values in the order of [`KEYS`] and [`FIND_KEYS`], so the JSON may be
//! laid out anew.

use std::str::FromStr;

use serde_json::Value;

use super::find::{Find, Finds};
use super::plan::Plan;
use super::result::Exploration;
use super::stepper::{Generation, REACH};
use crate::analysis::{Cycle, Kind};
use crate::checksum::Checksum;
use crate::error::{Error, Result};
use crate::format::Format;
use crate::pattern::Pattern;
use crate::rule::{Rule, RuleRange, Transitions};

const VERSION: &str = "1";
const KEYS: [&str; 10] = [
    "exploration",
    "rle",
    "odd",
    "min_rule",
    "max_rule",
    "seed",
    "max_generations",
    "max_population",
    "first",
    "rules",
];
const FIND_KEYS: [&str; 7] = ["index", "kind", "apgcode", "period", "dx", "dy", "rle"];
const KINDS: [Kind; 4] = [Kind::Spaceship, Kind::Oscillator, Kind::Gun, Kind::Puffer];

impl Exploration {
    /// One line of JSON, which [`from_json`](Self::from_json) reads.
    ///
    /// # Errors
    /// If a pattern is too large to write.
    pub fn to_json(&self) -> Result<String> {
        let plan = &self.plan;
        let values = [
            VERSION.into(),
            plan.start.pattern(Rule::life())?.to_text(Format::Rle)?,
            plan.start.is_odd.to_string(),
            plan.range.min.spelling(),
            plan.range.max.spelling(),
            plan.seed.to_string(),
            plan.max_generations.to_string(),
            plan.max_population.to_string(),
            self.first.to_string(),
            self.rules.to_string(),
        ];
        let mut json = Value::from_iter(KEYS.into_iter().zip(values));
        json["finds"] = self.finds().iter().map(write_find).collect::<Result<_>>()?;
        json["checksum"] = checksum(&json).into();
        Ok(json.to_string())
    }

    /// The exploration that [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if `text` is anything else, or has been changed.
    pub fn from_json(text: &str) -> Result<Self> {
        let json: Value = serde_json::from_str(text)
            .map_err(|error| Error::Invalid(format!("it is not JSON: {error}")))?;
        match json["exploration"].as_str() {
            Some(VERSION) => {}
            Some(_) => return Err(Error::Invalid("a later release wrote it".into())),
            None => return Err(Error::Invalid("it is not an exploration".into())),
        }
        if json["checksum"] != checksum(&json) {
            return Err(Error::Invalid("it is damaged or edited: its checksum is wrong".into()));
        }
        let transitions = |key| Transitions::of_rule(&field(&json, key)?).ok_or_else(|| wrong(key));
        let start = Generation::of(&field(&json, "rle")?)?;
        let plan = Plan {
            start: Generation { is_odd: field(&json, "odd")?, ..start },
            range: RuleRange { min: transitions("min_rule")?, max: transitions("max_rule")? },
            seed: field(&json, "seed")?,
            max_generations: field::<u64>(&json, "max_generations")?.min(REACH / 4),
            max_population: field(&json, "max_population")?,
        };
        let (first, rules): (u64, u64) = (field(&json, "first")?, field(&json, "rules")?);
        if first.checked_add(rules).is_none_or(|end| u128::from(end) > plan.size()) {
            return Err(wrong("rules"));
        }
        let mut finds = Finds::default();
        for find in json["finds"].as_array().ok_or_else(|| wrong("finds"))? {
            finds.offer(read_find(find)?);
        }
        Ok(Self { plan, first, rules, finds })
    }
}

fn write_find(find: &Find) -> Result<Value> {
    let values = [
        find.index.to_string(),
        find.kind.to_string(),
        find.apgcode.clone().unwrap_or_default(),
        find.cycle.period.to_string(),
        find.cycle.dx.to_string(),
        find.cycle.dy.to_string(),
        find.pattern.to_text(Format::Rle)?,
    ];
    Ok(FIND_KEYS.into_iter().zip(values).collect())
}

fn read_find(json: &Value) -> Result<Find> {
    let kind = KINDS.into_iter().find(|kind| json["kind"] == kind.to_string());
    let apgcode: String = field(json, "apgcode")?;
    let period = field::<std::num::NonZeroU64>(json, "period")?.get().into();
    Ok(Find {
        index: field(json, "index")?,
        kind: kind.ok_or_else(|| wrong("kind"))?,
        cycle: Cycle { period, dx: field(json, "dx")?, dy: field(json, "dy")? },
        apgcode: (!apgcode.is_empty()).then_some(apgcode),
        pattern: field::<Pattern>(json, "rle")?,
    })
}

fn field<T: FromStr>(json: &Value, key: &str) -> Result<T> {
    json[key].as_str().and_then(|text| text.parse().ok()).ok_or_else(|| wrong(key))
}

fn wrong(key: &str) -> Error {
    Error::Invalid(format!("its `{key}` is missing or wrong"))
}

fn checksum(json: &Value) -> String {
    let mut checksum = Checksum::default();
    for key in KEYS {
        checksum.add(&json[key]);
    }
    for find in json["finds"].as_array().into_iter().flatten() {
        for key in FIND_KEYS {
            checksum.add(&find[key]);
        }
    }
    checksum.finish()
}
