//! Reading a pattern in any format.

use std::io::Read;
use std::path::Path;
use std::str::FromStr;

use super::bundle::{Bundle, read_archive};
use super::detect::{Content, detect, skip_wrapping};
use super::draft::Draft;
use super::input::Input;
use super::kind::{DEFAULT_MEMORY, Format};
use super::options::{Loaded, ReadOptions};
use super::source::Source;
use super::{apgcode, life, macrocell, mcell, picture, rle};
use crate::error::{Error, Result};
use crate::host::file;
use crate::pattern::Pattern;
use crate::rule::{Rule, RuleSearch, in_file};

impl ReadOptions {
    /// Reads a pattern from `source`, which needs no buffer around it.
    pub fn read(&self, source: impl Read) -> Result<Loaded> {
        self.read_source(Source::new(source)?, self.search.clone(), None)
    }

    /// Reads the file at `path`, and also looks beside it for a rule file. A path that leads into a
    /// zip archive, such as `bundle.zip/gun.rle`, names one of its patterns.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Loaded> {
        let whole = path.as_ref();
        let path = whole.ancestors().find(|path| file::is_file(path)).unwrap_or(whole);
        let inside = whole.strip_prefix(path).into_iter().flatten();
        let entry = Vec::from_iter(inside.map(|part| part.to_string_lossy())).join("/");
        let source = Source::new(file::open(path)?)?;
        if !source.is_zip && !entry.is_empty() {
            return Err(Error::Io(std::io::ErrorKind::NotADirectory.into()));
        }
        let search = self.search_beside(path);
        self.read_source(source, search, Some(entry.as_str()).filter(|entry| !entry.is_empty()))
    }

    /// Reads a challenge input and nothing else: a generation count on one line, then a picture.
    pub fn read_challenge(&self, source: impl Read) -> Result<Loaded> {
        let mut input = Input::new(Source::new(source)?, &self.context)?;
        let mut draft = Draft::new(self, self.search.clone());
        skip_wrapping(&mut input, &mut draft)?;
        let tree = picture::read_challenge(&mut input, &mut draft)?;
        draft.finish(tree, Format::Text)
    }

    /// Where rules are looked for that the file at `path` names.
    pub(super) fn search_beside(&self, path: &Path) -> RuleSearch {
        let folder = path.parent().filter(|folder| *folder != Path::new(""));
        self.search.clone().folder(folder.unwrap_or(Path::new(".")))
    }

    /// Reads `source` or, if that is an archive, its `entry` or only pattern.
    fn read_source(
        &self,
        source: Source,
        search: RuleSearch,
        entry: Option<&str>,
    ) -> Result<Loaded> {
        let options =
            self.clone().memory(self.context.limits.memory(self.max_memory()).memory_left());
        if !source.is_zip {
            return read_any(Input::new(source, &self.context)?, Draft::new(&options, search));
        }
        let (archive, held) = read_archive(source.bytes, options.max_memory())?;
        let left = options.max_memory() - held;
        let options = options.memory(left);
        let mut bundle = Bundle::new(&archive)?;
        let mut notes = Vec::new();
        let index = bundle.choose(entry, &mut notes)?;
        let name = bundle.name(index).to_owned();
        let draft = Draft::new(&options, search).in_bundle(bundle.clone());
        let input =
            Source::new(bundle.open(index)?).and_then(|file| Input::new(file, &self.context));
        let loaded = input.and_then(|input| read_any(input, draft));
        let mut loaded = loaded.map_err(|error| in_file(Path::new(&name), error))?;
        loaded.notes.append(&mut notes);
        Ok(loaded)
    }
}

pub(super) fn read_any(mut input: Input, mut draft: Draft) -> Result<Loaded> {
    let input = &mut input;
    let (tree, format) = match detect(input, &mut draft)? {
        Content::Challenge => {
            let line = input.line_number();
            let tree = picture::read_challenge(input, &mut draft)?;
            if tree.is_empty() {
                draft.note(format!(
                    "line {line} is read as a generation count, and no cells follow"
                ));
            }
            (tree, Format::Text)
        }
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
                Format::Apgcode => apgcode::read(input, &mut draft),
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
        let rule = Rule::life();
        Ok(Self::from_tree(apgcode::decode(code.trim().as_bytes(), &rule, DEFAULT_MEMORY)?, rule))
    }
}

/// Reads the text of a pattern in any format, or an apgcode.
impl FromStr for Pattern {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(ReadOptions::default().read(text.as_bytes())?.pattern)
    }
}
