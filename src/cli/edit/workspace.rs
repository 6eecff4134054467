//! The server's one editor, with its engine and its file.

use std::io;

use lifejump::Pattern;
use lifejump::editor::{Command, Editor, Event, Options, Reply, Request};

use super::file::EditedFile;
use crate::cli::engine_thread::EngineThread;

pub struct Workspace {
    editor: Editor,
    engine: EngineThread,
    file: Option<EditedFile>,
}

impl Workspace {
    pub fn new(pattern: Pattern, file: Option<EditedFile>, options: Options) -> io::Result<Self> {
        let mut editor = Editor::new(pattern, options.clone());
        editor.obey_script();
        Ok(Self { editor, engine: EngineThread::spawn(options)?, file })
    }

    /// Lets the jobs that have been asked for go on. Only a page that is open keeps it playing.
    pub fn see_to_jobs(&mut self) {
        self.engine.pass_reports(&mut self.editor);
        self.engine.pass_job(&mut self.editor);
    }

    pub fn exchange(&mut self, request: Request) -> Reply {
        let Self { editor, engine, file } = self;
        editor.resize(request.view.size());
        engine.pass_reports(editor);
        for command in request.commands {
            match (command, file.as_mut()) {
                (Command::Save { overwrite }, Some(file)) => {
                    let saved = file.save(editor, overwrite == Some(true));
                    let failed = |error| vec![Event::error(format_args!("not saved: {error}"))];
                    saved.unwrap_or_else(failed).into_iter().for_each(|event| editor.tell(event));
                }
                (command, _) => editor.obey(command),
            }
        }
        editor.tick();
        // The engine works on the next step while this one is painted.
        engine.pass_job(editor);
        let served = file.as_ref().map(|file| file.served(editor));
        editor.reply(&request.view, request.seen, served)
    }
}
