//! Reading a pattern in any format.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use num_bigint::BigUint;

use super::detect::{Content, detect, skip_wrapping};
use super::draft::Draft;
use super::input::Input;
use super::{DEFAULT_MEMORY, Format, apgcode, life, macrocell, mcell, picture, rle};
use crate::error::{Error, Result};
use crate::pattern::Pattern;
use crate::rule::{Rule, RuleSearch};

/// How to read pattern files. The content decides the format, and gzip is taken off.
///
/// ```
/// use lifejump::{Format, ReadOptions};
///
/// let options = ReadOptions::default().rule("B36/S23".parse()?).memory(64 << 20);
/// let loaded = options.read("#N Glider\nx = 3, y = 3\nbo$2bo$3o!".as_bytes())?;
/// assert_eq!(loaded.format, Format::Rle);
/// assert_eq!(loaded.pattern.name(), Some("Glider"));
/// assert_eq!(loaded.pattern.rule().to_string(), "B36/S23");
/// # Ok::<(), lifejump::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct ReadOptions {
    pub(super) rule: Option<Rule>,
    search: RuleSearch,
    pub(super) memory: u64,
}

/// A pattern, and what else reading it found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Loaded {
    /// The pattern.
    pub pattern: Pattern,
    /// The format that it was in.
    pub format: Format,
    /// The generation count on the first line of a challenge input.
    pub count: Option<BigUint>,
    /// What a user should know about how it was read, such as cells that were dropped.
    pub notes: Vec<String>,
}

impl Default for ReadOptions {
    fn default() -> Self {
        Self { rule: None, search: RuleSearch::default(), memory: DEFAULT_MEMORY }
    }
}

impl ReadOptions {
    /// Uses this rule in place of the file's own.
    pub fn rule(self, rule: Rule) -> Self {
        Self { rule: Some(rule), ..self }
    }

    /// Says where to look for a rule that a file names. By default only the built-in ones are known.
    pub fn rules(self, search: RuleSearch) -> Self {
        Self { search, ..self }
    }

    /// Fails with [`Error::Memory`] before it takes more than `bytes`. The default is 4 GiB.
    pub fn memory(self, bytes: u64) -> Self {
        Self { memory: bytes, ..self }
    }

    /// Reads a pattern from `source`, which needs no buffer around it.
    pub fn read(&self, source: impl Read) -> Result<Loaded> {
        read_any(Input::new(source)?, Draft::new(self, self.search.clone()))
    }

    /// Reads the file at `path`, and also looks beside it for a rule file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Loaded> {
        let path = path.as_ref();
        let folder = path.parent().filter(|folder| *folder != Path::new(""));
        let search = self.search.clone().folder(folder.unwrap_or(Path::new(".")));
        read_any(Input::new(File::open(path)?)?, Draft::new(self, search))
    }

    /// Reads a challenge input and nothing else: a generation count on one line, then a picture.
    pub fn read_challenge(&self, source: impl Read) -> Result<Loaded> {
        let (mut input, mut draft) = (Input::new(source)?, Draft::new(self, self.search.clone()));
        skip_wrapping(&mut input, &mut draft)?;
        let tree = picture::read_challenge(&mut input, &mut draft)?;
        draft.finish(tree, Format::Text)
    }
}

fn read_any(mut input: Input, mut draft: Draft) -> Result<Loaded> {
    let input = &mut input;
    let (tree, format) = match detect(input, &mut draft)? {
        Content::Challenge => (picture::read_challenge(input, &mut draft)?, Format::Text),
        Content::Cells { margin, blank_rows } => {
            (picture::read_cells(input, &mut draft, margin, blank_rows)?, Format::Cells)
        }
        Content::Pattern(format) => {
            let tree = match format {
                Format::Text | Format::Cells => picture::read_bare(input, &mut draft, format),
                Format::Rle => rle::read(input, &mut draft),
                Format::Macrocell => macrocell::read(input, &mut draft),
                Format::Life105 | Format::Life106 => life::read(input, &mut draft),
                Format::MCell => mcell::read(input, &mut draft),
                Format::Apgcode => apgcode::read(input, &draft),
            };
            (tree?, format)
        }
    };
    draft.finish(tree, format)
}

impl Pattern {
    /// Reads the file at `path`, in any format. [`ReadOptions`] offers more control.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        Ok(ReadOptions::default().open(path)?.pattern)
    }

    /// The Life pattern that an apgcode names, with its top-left corner at (0, 0).
    ///
    /// ```
    /// use lifejump::{Format, Pattern};
    ///
    /// assert_eq!(Pattern::from_apgcode("xs4_33")?.to_text(Format::Text)?, "oo\noo\n");
    /// # Ok::<(), lifejump::Error>(())
    /// ```
    pub fn from_apgcode(code: &str) -> Result<Self> {
        Ok(Self::from_tree(apgcode::decode(code.trim().as_bytes(), DEFAULT_MEMORY)?, Rule::life()))
    }
}

/// Reads the text of a pattern in any format, or an apgcode.
impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(ReadOptions::default().read(text.as_bytes())?.pattern)
    }
}
