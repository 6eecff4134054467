//! Answers as named values, from which each front end makes its JSON or its objects.
//!
//! A type of answer lists its fields once, in its method `record`. The manual explains the keys.

use num_bigint::{BigInt, BigUint};
use serde_json::Value as Json;

use crate::error::Result;
use crate::format::Format;
use crate::geometry::Rect;
use crate::pattern::Pattern;
use crate::rule::Rule;

/// The fields of an answer, in order.
#[derive(Clone, Debug)]
pub struct Record {
    /// What it describes, which is also the name of its class in Python.
    pub name: &'static str,
    pub fields: Vec<(&'static str, Value)>,
}

/// What a field holds.
#[derive(Clone, Debug)]
pub enum Value {
    /// The field does not apply.
    Null,
    /// JSON has it as a decimal string, because it can pass 2^53.
    Integer(BigInt),
    /// JSON has it to two decimals.
    Real(f64),
    Text(String),
    Rule(Rule),
    /// JSON has it as RLE, under the key `rle`.
    Pattern(Box<Pattern>),
    /// The count of each apgcode, in order.
    Census(Vec<(String, u64)>),
    List(Vec<Value>),
    Record(Record),
    /// Fields that belong together, and are all null if they do not apply. JSON has them among
    /// those of the outer record.
    Group(Record),
}

impl Record {
    /// A record with no field yet.
    pub fn new(name: &'static str) -> Self {
        Self { name, fields: Vec::new() }
    }

    /// Adds a field at the end.
    #[must_use]
    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Self {
        self.fields.push((key, value.into()));
        self
    }

    /// The value of the field `key`.
    pub fn into_field(self, key: &str) -> Option<Value> {
        self.fields.into_iter().find(|(own, _)| *own == key).map(|(_, value)| value)
    }

    /// Whether none of its fields applies.
    pub fn is_null(&self) -> bool {
        self.fields.iter().all(|(_, value)| matches!(value, Value::Null))
    }

    /// The record as a JSON object. It fails only if a pattern in it is too large to write.
    pub fn to_json(&self) -> Result<Json> {
        let mut object = Json::Object(serde_json::Map::new());
        self.add_to_json(&mut object)?;
        Ok(object)
    }

    /// Like [`to_json`](Self::to_json), but after the keys that `object` has.
    pub fn add_to_json(&self, object: &mut Json) -> Result<()> {
        for (key, value) in &self.fields {
            match value {
                Value::Group(group) => group.add_to_json(object)?,
                Value::Pattern(_) => object["rle"] = value.to_json()?,
                _ => object[*key] = value.to_json()?,
            }
        }
        Ok(())
    }
}

impl Value {
    fn to_json(&self) -> Result<Json> {
        Ok(match self {
            Self::Null => Json::Null,
            Self::Integer(number) => number.to_string().into(),
            Self::Real(number) => rounded(*number).into(),
            Self::Text(text) => text.as_str().into(),
            Self::Rule(rule) => rule.to_string().into(),
            Self::Pattern(pattern) => pattern.to_text(Format::Rle)?.into(),
            Self::Census(counts) => {
                counts.iter().map(|(code, count)| (code, count.to_string())).collect()
            }
            Self::List(values) => values.iter().map(Self::to_json).collect::<Result<_>>()?,
            Self::Record(record) | Self::Group(record) => record.to_json()?,
        })
    }
}

/// `number` to two decimals.
pub fn rounded(number: f64) -> f64 {
    (number * 100.0).round() / 100.0
}

impl Rect {
    #[doc(hidden)]
    pub fn record(&self) -> Record {
        Record::new("Rect")
            .with("x", &self.x)
            .with("y", &self.y)
            .with("width", &self.width)
            .with("height", &self.height)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl FromIterator<Record> for Value {
    fn from_iter<I: IntoIterator<Item = Record>>(records: I) -> Self {
        Self::List(records.into_iter().map(Self::Record).collect())
    }
}

/// Lets [`Record::with`] take each of these types.
macro_rules! values {
    ($($name:ident: $source:ty => $value:expr,)*) => {$(
        impl From<$source> for Value {
            fn from($name: $source) -> Self {
                $value
            }
        }
    )*};
}

values! {
    number: u64 => Self::Integer(number.into()),
    number: &BigUint => Self::Integer(number.clone().into()),
    number: &BigInt => Self::Integer(number.clone()),
    number: f64 => Self::Real(number),
    text: &str => Self::Text(text.into()),
    text: String => Self::Text(text),
    rule: &Rule => Self::Rule(rule.clone()),
    pattern: &Pattern => Self::Pattern(Box::new(pattern.clone())),
    record: Record => Self::Record(record),
}
