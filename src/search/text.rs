//! A result as text: JSON, which reads back without loss, and Catagolue's haul.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};

use serde_json::{Map, Value, json};

use super::codes::md5;
use super::range::SoupRange;
use super::result::{self, Entry, SAMPLES, Sample, SearchResult};
use crate::error::{Error, Result, printable};
use crate::rule::catagolue;

impl SearchResult {
    /// One line of JSON, in which every integer is a decimal string.
    ///
    /// If the soups are not one range, `ranges` lists them. If they have several roots, `root` is
    /// null and the samples are whole seeds.
    pub fn to_json(&self) -> String {
        let root = self.root();
        let sample =
            |sample: &Sample| root.map_or_else(|| sample.seed(), |_| sample.number.to_string());
        let (mut census, mut samples) = (Map::new(), Map::new());
        for (code, entry) in self.in_order() {
            census.insert(code.clone(), entry.count.to_string().into());
            samples.insert(code.clone(), entry.samples.iter().map(sample).collect());
        }
        let mut object = json!({
            "rule": self.rule,
            "symmetry": self.symmetry.to_string(),
            "root": root,
            "first": root.map(|_| self.ranges[0].first.to_string()),
            "soups": self.soups().to_string(),
            "unsettled": self.unsettled.to_string(),
            "objects": self.objects().to_string(),
        });
        if self.ranges.len() > 1 {
            let range = |SoupRange { root, first, soups }: &SoupRange| json!({"root": root, "first": first.to_string(), "soups": soups.to_string()});
            object["ranges"] = self.ranges.iter().map(range).collect();
        }
        object["census"] = census.into();
        object["samples"] = samples.into();
        object.to_string()
    }

    /// Reads what [`to_json`](Self::to_json) wrote.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if it is no such text, or if its figures contradict each other.
    pub fn from_json(text: &str) -> Result<Self> {
        if text.starts_with('@') {
            return Err(damaged("a haul does not say which soups it covers; use the JSON"));
        }
        let object: Value = serde_json::from_str(text).map_err(damaged)?;
        let listed = match &object["ranges"] {
            Value::Null => std::slice::from_ref(&object),
            Value::Array(ranges) if !ranges.is_empty() => ranges,
            _ => return Err(damaged("`ranges` is not a list of ranges")),
        };
        let range = |range: &Value| {
            let (first, soups) = (integer(range, "first")?, integer(range, "soups")?);
            SoupRange::new(string(range, "root")?, first, soups).map_err(damaged)
        };
        let ranges: Vec<_> = listed.iter().map(range).collect::<Result<_>>()?;
        check_total(&object, "soups", ranges.iter().map(|range| range.soups))?;
        let mut result = Self {
            rule: string(&object, "rule")?.into(),
            symmetry: string(&object, "symmetry")?.parse().map_err(damaged)?,
            ranges: result::joined(Vec::new(), &ranges).map_err(damaged)?,
            unsettled: object.get("unsettled").map_or(Ok(0), |_| integer(&object, "unsettled"))?,
            entries: BTreeMap::new(),
        };
        if result.unsettled > result.soups() {
            return Err(damaged("`unsettled` is more than `soups`"));
        }
        let table = |key| object[key].as_object().ok_or_else(|| damaged(format!("no `{key}`")));
        if table("census")?.len() != table("samples")?.len() {
            return Err(damaged("`census` and `samples` have different codes"));
        }
        for code in table("census")?.keys() {
            let entry = result.read_entry(&object, code)?;
            result.entries.insert(code.clone(), entry);
        }
        check_total(&object, "objects", result.entries.values().map(|entry| entry.count))?;
        Ok(result)
    }

    fn read_entry(&self, object: &Value, code: &str) -> Result<Entry> {
        if code.is_empty() || !code.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        {
            return Err(damaged(format!("`{code}` is not a code")));
        }
        let count = integer(&object["census"], code)?;
        let sample = |text: &Value| {
            let seed = format!("{}{}", self.root().unwrap_or_default(), text.as_str()?);
            self.ranges.iter().find_map(|range| {
                Some(Sample { number: range.number_of(&seed)?, root: range.root.clone() })
            })
        };
        let samples: Option<Vec<Sample>> =
            object["samples"][code].as_array().and_then(|texts| texts.iter().map(sample).collect());
        let possible = |samples: &Vec<Sample>| {
            (1..=count.min(SAMPLES as u64)).contains(&(samples.len() as u64))
                && samples.is_sorted_by(|a, b| a < b)
        };
        match samples.filter(possible) {
            Some(samples) => Ok(Entry { count, samples }),
            None => {
                Err(damaged(format!("the samples of {code} do not fit its count and the soups")))
            }
        }
    }

    /// The text that apgsearch logs for Catagolue, which calls it a haul.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if the soups have several roots, for a haul has one.
    pub fn to_haul(&self) -> Result<String> {
        let Some(root) = self.root() else {
            return Err(Error::Invalid("a haul has one root, and these soups have several".into()));
        };
        let mut haul = format!(
            "@VERSION lifejump-{}\n@MD5 {}\n@ROOT {root}\n@RULE {}\n@SYMMETRY {}\n@NUM_SOUPS {}\n\
             @NUM_OBJECTS {}\n\n@CENSUS TABLE\n",
            env!("CARGO_PKG_VERSION"),
            md5(root),
            catagolue::name(&self.rule),
            self.symmetry,
            self.soups(),
            self.objects(),
        );
        let entries = self.in_order();
        for (code, entry) in &entries {
            _ = writeln!(haul, "{code} {}", entry.count);
        }
        haul += "\n@SAMPLE_SOUPIDS\n";
        for (code, entry) in &entries {
            haul += code;
            entry.samples.iter().for_each(|sample| _ = write!(haul, " {}", sample.number));
            haul += "\n";
        }
        Ok(haul)
    }
}

fn damaged(cause: impl Display) -> Error {
    Error::Invalid(format!("not the result of a search: {}", printable(&cause.to_string())))
}

fn string<'a>(object: &'a Value, key: &str) -> Result<&'a str> {
    let text = object[key].as_str().filter(|&text| printable(text) == text);
    text.ok_or_else(|| damaged(format!("`{key}` is missing, or is not plain text")))
}

fn integer(object: &Value, key: &str) -> Result<u64> {
    let number = object[key].as_str().and_then(|digits| digits.parse().ok());
    number.ok_or_else(|| damaged(format!("`{key}` is missing, or is not a decimal string")))
}

/// Fails unless the sum of `parts` is in range and is what `key`, if present, says.
fn check_total(object: &Value, key: &str, mut parts: impl Iterator<Item = u64>) -> Result<()> {
    match parts.try_fold(0, u64::checked_add) {
        Some(sum) if object.get(key).is_none() || integer(object, key)? == sum => Ok(()),
        _ => Err(damaged(format!("`{key}` is not the sum of its parts"))),
    }
}
