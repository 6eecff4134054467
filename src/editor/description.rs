//! The name and the comments, as a page shows and changes them.

use std::sync::Arc;

use super::Editor;
use crate::pattern::Pattern;

/// Comments past this many bytes are left out of a reply, and stay with the pattern.
const MAX_SHOWN: usize = 1 << 18;
const LABEL: &str = "describe";

/// The comments that a page is told, and the rest.
pub fn split_comments(pattern: &Pattern) -> (&[String], &[String]) {
    let mut bytes = 0;
    let shown = pattern.comments().iter().take_while(|line| {
        bytes += line.len() + 1;
        bytes <= MAX_SHOWN
    });
    pattern.comments().split_at(shown.count())
}

/// `text` on one line, unless it is blank.
pub fn name_of(text: &str) -> Option<String> {
    Some(Vec::from_iter(text.split_whitespace()).join(" ")).filter(|name| !name.is_empty())
}

impl Editor {
    /// Gives the pattern a name and comments. That is no edit of its cells, so its start stays.
    pub(super) fn describe(&mut self, name: &str, shown_comments: &str) {
        let mut work = self.work();
        let name = name_of(name);
        let (_, unshown) = split_comments(&work.pattern);
        let comments = shown_comments.lines().map(String::from).chain(unshown.iter().cloned());
        let comments = Arc::from_iter(comments);
        if work.pattern.name == name && work.pattern.comments == comments {
            return;
        }
        for pattern in [&mut work.pattern, &mut work.start] {
            pattern.name.clone_from(&name);
            pattern.comments = Arc::clone(&comments);
        }
        work.document.is_edited = true;
        // A page sends every letter as it is typed, and all of them make one step of the history.
        if self.history.undo_label() == Some(LABEL) && self.history.redo_label().is_none() {
            self.show(work);
        } else {
            self.commit(LABEL, work);
        }
    }
}
