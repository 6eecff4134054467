//! Reads a result's JSON within a memory budget, and refuses one that is damaged.
//!
//! The text is never held whole. Each value, and each member of `census`, `samples` and `ranges`, is
//! parsed by itself and kept in a compact form. Keys may come in any order, so the parts are checked
//! against each other only at the end.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::io::{self, BufRead, BufReader, Read};
use std::sync::Arc;

use serde::de::{self, DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::entries::{Entries, SAMPLES, Sample};
use super::json::{LIST_VERSION, VERSION};
use super::range::SoupRange;
use super::result::{self, SearchResult};
use super::upgrade::Outdated;
use crate::error::{Error, Result, printable};
use crate::host::encoding::{decoded, read_error};
use crate::host::limits::Limits;
use crate::rule::{Rule, RuleSearch, TableDigest};

/// The keys that hold one value each.
const HEAD: [&str; 11] = [
    "version",
    "rule",
    "table",
    "symmetry",
    "list",
    "root",
    "first",
    "soups",
    "unsettled",
    "objects",
    "checksum",
];

/// The most memory that a byte of JSON takes as a [`Value`].
const VALUE_BYTES_PER_BYTE: u64 = 128;
/// What a range takes beside its root, with the copies that are made of it.
const RANGE_BYTES: u64 = 256;
/// What reading may take under any budget.
const LEAST_MEMORY: u64 = 1 << 20;

impl SearchResult {
    /// Reads what [`to_json`](Self::to_json) wrote, as [`read`](Self::read) does by default.
    pub fn from_json(text: &str) -> Result<Self> {
        Self::read(text.as_bytes(), &RuleSearch::default(), Limits::default())
    }

    /// Reads a result's JSON from `source`, which needs no buffer around it.
    ///
    /// A result of release 0.1.0 gets today's codes if it can, for which its rule is looked up in
    /// `rules`. Otherwise it stays as it is, and can be added only to others of that release.
    ///
    /// # Errors
    /// [`Invalid`](Error::Invalid) if it is no such text or is damaged, and
    /// [`Memory`](Error::Memory) if the result does not fit in the memory of `limits`.
    pub fn read(source: impl Read, rules: &RuleSearch, limits: Limits) -> Result<Self> {
        let mut result = Self::read_as_stored(source, limits.max_memory())?;
        if result.outdated.is_some()
            && let Ok(rule) = Rule::parse_with(&result.rule, rules)
        {
            result.upgrade(&rule);
        }
        Ok(result)
    }

    /// Like [`read`](Self::read), but leaves old codes as they are.
    pub(super) fn read_as_stored(source: impl Read, memory: u64) -> Result<Self> {
        let mut text = BufReader::new(decoded(source));
        if text.fill_buf().map_err(read_error)?.starts_with(b"@") {
            return Err(damaged("a haul does not say which soups it covers; use the JSON"));
        }
        let account = Account::new(memory);
        let mut parts = Parts::new(&account);
        let mut json = serde_json::Deserializer::from_reader(Metered { text, account: &account });
        match json.deserialize_map(&mut parts).and_then(|()| json.end()) {
            Ok(()) => parts.into_result(),
            Err(error) if error.is_io() => Err(read_error(error.into())),
            Err(error) => Err(damaged(error)),
        }
    }
}

/// The memory that reading has taken.
struct Account {
    limit: u64,
    kept: Cell<u64>,
    /// For the value that is being parsed.
    parsing: Cell<u64>,
}

impl Account {
    fn new(limit: u64) -> Self {
        Self { limit, kept: Cell::new(0), parsing: Cell::new(0) }
    }

    /// Notes that a value is parsed, and that `bytes` of it are kept.
    fn keep(&self, bytes: u64) {
        self.kept.set(self.kept.get() + bytes);
        self.parsing.set(0);
    }

    /// Notes that `length` more bytes of text are to be parsed.
    fn parse(&self, length: usize) -> Result<()> {
        self.parsing.set(self.parsing.get() + length as u64 * VALUE_BYTES_PER_BYTE);
        let needed = self.kept.get() + self.parsing.get();
        if needed > self.limit.max(LEAST_MEMORY) {
            return Err(Error::Memory { needed, limit: self.limit });
        }
        Ok(())
    }
}

/// Text that ends in an error once its account is over the limit.
struct Metered<'a, R> {
    text: R,
    account: &'a Account,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.text.read(buffer)?;
        self.account.parse(length).map_err(io::Error::other)?;
        Ok(length)
    }
}

/// What `census` and `samples` say of one code.
#[derive(Default)]
struct Listed {
    count: Option<u64>,
    /// One on each line.
    samples: Option<Box<str>>,
}

/// What has been read so far.
struct Parts<'a> {
    account: &'a Account,
    head: Value,
    has_census: bool,
    has_samples: bool,
    codes: BTreeMap<Box<str>, Listed>,
    ranges: Option<Vec<SoupRange>>,
    mirrored: Vec<SoupRange>,
}

impl<'a> Parts<'a> {
    fn new(account: &'a Account) -> Self {
        Self {
            account,
            head: Value::Null,
            has_census: false,
            has_samples: false,
            codes: BTreeMap::new(),
            ranges: None,
            mirrored: Vec::new(),
        }
    }

    fn add_count(&mut self, code: &str, count: &Value) -> Result<(), String> {
        self.listed(code)?.count = Some(integer(count, code)?);
        self.account.keep(0);
        Ok(())
    }

    fn add_samples(&mut self, code: &str, samples: &Value) -> Result<(), String> {
        let list = samples.as_array().ok_or_else(|| impossible_samples(code))?;
        let texts = list.iter().map(|sample| string(sample, "samples"));
        let lines = texts.collect::<Result<Vec<_>, _>>()?.join("\n");
        // They are text now, and will be samples.
        self.account.keep(lines.len().max(list.len() * size_of::<Sample>()) as u64);
        self.listed(code)?.samples = Some(lines.as_str().into());
        Ok(())
    }

    fn add_range(&mut self, object: &Value) -> Result<(), String> {
        let range = self.kept_range(object)?;
        self.ranges.get_or_insert_default().push(range);
        Ok(())
    }

    fn add_mirrored(&mut self, object: &Value) -> Result<(), String> {
        let range = self.kept_range(object)?;
        self.mirrored.push(range);
        Ok(())
    }

    fn kept_range(&self, object: &Value) -> Result<SoupRange, String> {
        let range = range(object)?;
        self.account.keep(RANGE_BYTES + 4 * range.root.len() as u64);
        Ok(range)
    }

    fn listed(&mut self, code: &str) -> Result<&mut Listed, String> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
        if code.is_empty() || !code.bytes().all(is_allowed) {
            return Err(format!("`{code}` is not a code"));
        }
        Ok(self.codes.entry(code.into()).or_insert_with(|| {
            self.account.keep(Entries::bytes_for(code, 0));
            Listed::default()
        }))
    }

    fn into_result(self) -> Result<SearchResult> {
        // No one of the newer keys can go missing and leave a result of version 1.
        let is_version_1 = self.mirrored.is_empty()
            && ["version", "table", "list", "checksum"]
                .iter()
                .all(|key| self.head.get(key).is_none());
        let version = if self.head.get("list").is_some() { LIST_VERSION } else { VERSION };
        if !is_version_1 && self.head["version"] != version {
            return Err(damaged("its `version` is unknown; a later release may have written it"));
        }
        let checksum = self.head["checksum"].clone();
        let mut result = self.assembled().map_err(damaged)?;
        if is_version_1 {
            result.outdated = Some(Outdated::RuleNotFound);
        } else if checksum != result.checksum() {
            return Err(damaged("its checksum is missing, or does not match what it holds"));
        }
        Ok(result)
    }

    /// The result that the parts make, if they agree with each other.
    fn assembled(self) -> Result<SearchResult, String> {
        let head = &self.head;
        if !self.has_census || !self.has_samples {
            return Err("`census` or `samples` is missing".into());
        }
        let ranges = match self.ranges {
            Some(ranges) => ranges,
            None => vec![range(head)?],
        };
        check_total(head, "soups", ranges.iter().map(|range| range.soups))?;
        let symmetry = string(&head["symmetry"], "symmetry")?.parse();
        let table = head.get("table").map(|table| {
            table.as_str().and_then(TableDigest::parse).ok_or("`table` is not a digest")
        });
        let list = head.get("list").map(|sum| {
            let sum = sum.as_str().and_then(|digits| u64::from_str_radix(digits, 16).ok());
            sum.ok_or("`list` is not a fingerprint")
        });
        let unsettled = head.get("unsettled").map(|count| integer(count, "unsettled"));
        let mut result = SearchResult {
            rule: string(&head["rule"], "rule")?.into(),
            table: table.transpose()?,
            symmetry: symmetry.map_err(|error: Error| error.to_string())?,
            list: list.transpose()?,
            ranges: result::joined(Vec::new(), &ranges).map_err(|error| error.to_string())?,
            mirrored: self.mirrored,
            unsettled: unsettled.transpose()?.unwrap_or(0),
            entries: Entries::default(),
            outdated: None,
        };
        if result.unsettled > result.soups() {
            return Err("`unsettled` is more than `soups`".into());
        }

        let seeds = Seeds::of(&result);
        let mut entries = Entries::default();
        for (code, listed) in self.codes {
            let Listed { count: Some(count), samples: Some(lines) } = listed else {
                return Err("`census` and `samples` have different codes".into());
            };
            let samples = seeds.samples(&lines, count).ok_or_else(|| impossible_samples(&code))?;
            entries.add(&code, count, samples);
        }
        check_total(head, "objects", entries.iter().map(|(_, entry)| entry.count))?;
        result.entries = entries;
        Ok(result)
    }
}

impl<'de> Visitor<'de> for &mut Parts<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "census" => {
                    self.has_census = true;
                    map.next_value_seed(Members(|code, count| self.add_count(code, count)))?;
                }
                "samples" => {
                    self.has_samples = true;
                    map.next_value_seed(Members(|code, list| self.add_samples(code, list)))?;
                }
                "ranges" => map.next_value_seed(Members(|_, range| self.add_range(range)))?,
                "mirrored" => map.next_value_seed(Members(|_, range| self.add_mirrored(range)))?,
                key if HEAD.contains(&key) => {
                    self.head[key] = map.next_value()?;
                    self.account.keep(self.account.parsing.get());
                }
                _ => {
                    map.next_value::<IgnoredAny>()?;
                    self.account.keep(0);
                }
            }
        }
        Ok(())
    }
}

/// Hands on each key and value of an object as it is parsed, or each item of a list with an empty key.
struct Members<F: FnMut(&str, &Value) -> Result<(), String>>(F);

impl<'de, F: FnMut(&str, &Value) -> Result<(), String>> DeserializeSeed<'de> for Members<F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de, F: FnMut(&str, &Value) -> Result<(), String>> Visitor<'de> for Members<F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object or a list")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<(), A::Error> {
        while let Some((key, value)) = map.next_entry::<String, Value>()? {
            self.0(&key, &value).map_err(de::Error::custom)?;
        }
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut list: A) -> Result<(), A::Error> {
        while let Some(item) = list.next_element()? {
            self.0("", &item).map_err(de::Error::custom)?;
        }
        Ok(())
    }
}

/// Finds the soups that samples name.
struct Seeds<'a> {
    /// What is left out of each seed: the root, if there is only one.
    prefix: &'a str,
    /// Each with the copy of its root that its samples share.
    ranges: Vec<(&'a SoupRange, Arc<str>)>,
}

impl<'a> Seeds<'a> {
    fn of(result: &'a SearchResult) -> Self {
        let ranges = result.ranges.iter().map(|range| (range, range.root.as_str().into()));
        Self { prefix: result.root().unwrap_or_default(), ranges: ranges.collect() }
    }

    /// The soups on `lines`, if they can be the samples of a code with this `count`.
    fn samples(&self, lines: &str, count: u64) -> Option<Vec<Sample>> {
        let samples = lines.split('\n').map(|text| self.sample(text));
        let samples: Vec<Sample> = samples.collect::<Option<_>>()?;
        let are_few_enough = samples.len() as u64 <= count.min(SAMPLES as u64);
        (are_few_enough && samples.is_sorted_by(|a, b| a < b)).then_some(samples)
    }

    fn sample(&self, text: &str) -> Option<Sample> {
        let seed = format!("{}{text}", self.prefix);
        self.ranges.iter().find_map(|(range, root)| {
            Some(Sample { number: range.number_of(&seed)?, root: root.clone() })
        })
    }
}

fn damaged(cause: impl Display) -> Error {
    let cause = printable(&cause.to_string());
    Error::Invalid(format!("not the result of a search, or damaged: {cause}"))
}

fn impossible_samples(code: &str) -> String {
    format!("the samples of {code} do not fit its count and the soups")
}

fn range(object: &Value) -> Result<SoupRange, String> {
    let root = string(&object["root"], "root")?;
    let first = integer(&object["first"], "first")?;
    let soups = integer(&object["soups"], "soups")?;
    SoupRange::new(root, first, soups).map_err(|error| error.to_string())
}

fn string<'a>(value: &'a Value, key: &str) -> Result<&'a str, String> {
    let text = value.as_str().filter(|&text| printable(text) == text);
    text.ok_or_else(|| format!("`{key}` is missing, or is not plain text"))
}

fn integer(value: &Value, key: &str) -> Result<u64, String> {
    let number = value.as_str().and_then(|digits| digits.parse().ok());
    number.ok_or_else(|| format!("`{key}` is missing, or is not a decimal string"))
}

/// Fails unless the sum of `parts` is in range and is what `key`, if present, says.
fn check_total(
    head: &Value,
    key: &str,
    mut parts: impl Iterator<Item = u64>,
) -> Result<(), String> {
    let stated = head.get(key).map(|total| integer(total, key)).transpose()?;
    match parts.try_fold(0, u64::checked_add) {
        Some(sum) if stated.is_none_or(|stated| stated == sum) => Ok(()),
        _ => Err(format!("`{key}` is not the sum of its parts")),
    }
}
