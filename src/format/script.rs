//! The scripts that LifeViewer finds in a pattern's comments, between `[[` and `]]`. They are kept
//! as the comments that they are, and only the editor obeys a few of their commands.

/// The commands that put cells into the pattern.
const ADDING_CELLS: [&str; 3] = ["PASTE", "RANDOMIZE", "RANDOMISE"];

/// What the lines so far have held of scripts, one of which may go on over several.
#[derive(Default)]
pub struct Scripts {
    pub is_open: bool,
    /// The last command that adds cells.
    pub adding_cells: Option<&'static str>,
}

impl Scripts {
    /// Reads a line, and tells whether any of it belongs to a script.
    pub fn read(&mut self, line: &str) -> bool {
        self.read_words(line, |_| {})
    }

    /// Like [`read`](Self::read), and shows `visit` each word of a script that is not in quotes.
    pub fn read_words<'a>(&mut self, line: &'a str, mut visit: impl FnMut(&'a str)) -> bool {
        let mut has_script = self.is_open;
        let mut in_quotes = false;
        for word in line.split_whitespace() {
            if !self.is_open {
                self.is_open = word.ends_with("[[");
                has_script |= self.is_open;
            } else if in_quotes || word.starts_with('"') {
                in_quotes ^= word.matches('"').count() % 2 == 1;
            } else if word.ends_with("]]") {
                self.is_open = false;
            } else {
                let command = ADDING_CELLS.into_iter().find(|it| it.eq_ignore_ascii_case(word));
                self.adding_cells = command.or(self.adding_cells);
                visit(word);
            }
        }
        has_script
    }
}
