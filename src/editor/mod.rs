//! The editor: a pattern with its selection, history, camera and player. It takes commands and gives
//! frames, and knows no screen. `web/page/protocol.js` says what each command does.
//!
//! No call of an [`Editor`] waits for long work. It hands that out as a [`Job`], which its driver
//! gives to an [`Engine`] on another thread or in another worker, and it is told the [`Report`]s. An
//! engine holds only its memo, so it can be cancelled, or lost altogether, at any moment.
//!
//! ```
//! use lifejump::editor::{Command, Editor, Engine, Options};
//!
//! let mut editor = Editor::new("bo$2bo$3o!".parse()?, Options::default());
//! let mut engine = Engine::new(Options::default());
//! editor.obey(Command::GoTo { generation: "10^30".into() });
//! while let Some(job) = editor.take_job() {
//!     editor.report(engine.run(job, |_progress| {}));
//! }
//! assert_eq!(editor.pattern().generation().to_string().len(), 31);
//! editor.obey(Command::Undo);
//! assert_eq!(editor.pattern().generation().to_string(), "0");
//! # Ok::<(), lifejump::Error>(())
//! ```

mod answers;
mod chart;
mod commands;
mod description;
mod engine;
mod examples;
mod export;
mod floating;
mod frame;
mod history;
mod identity;
mod jobs;
mod link;
mod naming;
mod opening;
mod player;
mod pointer;
mod protocol;
mod rules;
mod scene;
mod script;
mod selection;
mod state;
mod stored;
mod transfer;

#[cfg(test)]
mod tests;

use std::collections::VecDeque;

use self::chart::Chart;
pub use self::engine::{Engine, Job, Report};
use self::floating::Floating;
use self::frame::Frames;
use self::history::{Document, History, Work};
pub use self::jobs::LongJob;
use self::jobs::{Jobs, Purpose};
use self::naming::Names;
use self::player::Player;
use self::pointer::Drag;
pub use self::protocol::{Command, Data, Event, Reply, Request, ServedFile, View};
pub use self::scene::Scene;
use self::script::Script;
use crate::context::{Context, Limits};
use crate::geometry::{Point, Rect};
use crate::pattern::{EditOptions, Pattern};
use crate::render::Camera;
use crate::rule::RuleSearch;

/// The history may take one part in this many of the memory, and so may an edit.
const MEMORY_SHARE: u64 = 4;

/// What an [`Editor`] and its [`Engine`] work with.
#[derive(Clone, Debug)]
pub struct Options {
    pub limits: Limits,
    /// Where rule files are.
    pub rules: RuleSearch,
    pub camera: Camera,
    /// Whether it keeps a history to undo.
    pub remembers: bool,
    /// The most bytes that the engine may answer with. Where the editor has little memory, a larger
    /// answer must fail in the engine, which can be replaced.
    pub largest_answer: u64,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            limits: Limits::default(),
            rules: RuleSearch::default().keep_history(true),
            camera: Camera::fine(),
            remembers: true,
            largest_answer: u64::MAX,
        }
    }
}

/// A pattern that is being watched and changed.
pub struct Editor {
    scene: Scene,
    /// The pattern as it was last opened or edited, from which the scene's has been run.
    start: Pattern,
    selection: Option<Rect>,
    document: Document,
    /// How many documents have been opened.
    documents: u64,
    history: History,
    /// Grows when there is new work to store.
    revision: u64,

    camera: Camera,
    following: bool,
    /// How to frame the pattern, once the screen has a size.
    framing: Option<Script>,
    frames: Frames,

    pointer: Option<Point>,
    drag: Option<Drag>,
    floating: Option<Floating>,
    clipboard: Option<Floating>,

    player: Player,
    jobs: Jobs,
    /// Commands that wait for the pattern that a job is making.
    deferred: VecDeque<Command>,
    names: Names,
    chart: Chart,

    events: Vec<Event>,
    rules: RuleSearch,
    /// The text of the last rule that came with a pattern or was opened. It serves those that name it.
    rule_file: Option<String>,
    /// For the short work that it does itself.
    context: Context,
}

impl Editor {
    /// An editor that shows `pattern`, fitted to the screen once that has a size.
    pub fn new(pattern: Pattern, options: Options) -> Self {
        let share = options.limits.max_memory() / MEMORY_SHARE;
        let mut editor = Self {
            scene: Scene::of(pattern.clone()),
            rule_file: pattern.rule.source().map(Into::into),
            start: pattern,
            selection: None,
            document: Document::default(),
            documents: 0,
            history: History::new(options.remembers.then_some(share)),
            revision: 0,
            camera: options.camera,
            following: false,
            framing: Some(Script::default()),
            frames: Frames::default(),
            pointer: None,
            drag: None,
            floating: None,
            clipboard: None,
            player: Player::default(),
            jobs: Jobs::default(),
            deferred: VecDeque::new(),
            names: Names::default(),
            chart: Chart::default(),
            events: Vec::new(),
            rules: options.rules,
            context: Context::new(options.limits.memory(share)),
        };
        editor.camera.set_hexagonal(editor.start.rule.is_hexagonal());
        editor
    }

    /// Carries out a request and answers it. A driver that has work of its own between the two calls
    /// [`resize`](Self::resize), [`obey`](Self::obey), [`tick`](Self::tick) and [`reply`](Self::reply).
    pub fn exchange(&mut self, request: Request) -> Reply {
        self.resize(request.view.size());
        for command in request.commands {
            self.obey(command);
        }
        self.tick();
        self.reply(&request.view, request.seen, None)
    }

    /// Learns the size of the screen.
    pub fn resize(&mut self, size: [u32; 2]) {
        self.camera.resize(size);
        if let Some(script) = self.framing.take() {
            self.frame_by(script);
        }
    }

    /// Lets time pass: begins the next step if it plays and one is due, or else fills the chart or
    /// names objects.
    pub fn tick(&mut self) {
        self.drop_hidden_pointer();
        self.store_if_held_up();
        self.keep_playing();
        self.complete_chart();
        self.name_objects();
    }

    /// Whether anything may change with no command.
    pub fn is_busy(&self) -> bool {
        self.player.is_playing || self.jobs.is_busy()
    }

    /// The pattern, without what a drag that is under way has done to it.
    pub fn pattern(&self) -> &Pattern {
        match self.drag.as_ref().and_then(Drag::before) {
            Some(before) => &before.pattern,
            None => self.scene.pattern(),
        }
    }

    /// Whether it shows `pattern`, or a later generation that was run from it.
    pub fn comes_from(&self, pattern: &Pattern) -> bool {
        scene::is_same(self.pattern(), pattern) || scene::is_same(&self.start, pattern)
    }

    /// The pattern as it was last opened or edited, from which the one that shows has been run.
    pub fn start(&self) -> &Pattern {
        &self.start
    }

    /// Tells apart the patterns that have been opened, through all their changes. The first is 0.
    pub fn document(&self) -> u64 {
        self.document.number
    }

    /// What shows.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    pub fn camera_mut(&mut self) -> &mut Camera {
        &mut self.camera
    }

    pub fn is_following(&self) -> bool {
        self.following
    }

    /// What has happened since this was last called.
    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Adds an event of the driver's own.
    pub fn tell(&mut self, event: Event) {
        self.events.push(event);
    }

    fn edits(&self) -> EditOptions {
        EditOptions::default().context(self.context.clone())
    }

    fn work(&self) -> Work {
        Work {
            pattern: self.pattern().clone(),
            start: self.start.clone(),
            selection: self.selection.clone(),
            document: self.document,
        }
    }

    /// Shows `work`, and leaves the history alone.
    fn show(&mut self, work: Work) {
        self.abandon_run();
        self.camera.set_hexagonal(work.pattern.rule.is_hexagonal());
        if work.pattern.rule != self.start.rule {
            self.floating = None;
            self.rule_file = work.pattern.rule.source().map(Into::into).or(self.rule_file.take());
        }
        if !scene::is_same(&work.start, &self.start) {
            self.chart.clear();
            self.jobs.drop_where(Purpose::is_chart);
        }
        if !scene::is_same(&work.pattern, self.scene.pattern()) {
            self.scene = Scene::of(work.pattern);
        }
        self.start = work.start;
        self.selection = work.selection;
        self.document = work.document;
        self.revision += 1;
    }

    /// Goes on to `work` in one step of the history, which `label` names.
    fn commit(&mut self, label: &'static str, work: Work) {
        self.history.push(label, self.work(), &work.pattern);
        self.show(work);
    }

    /// Commits an edit, after which runs start from `pattern`.
    fn commit_edit(&mut self, label: &'static str, pattern: Pattern, selection: Option<Rect>) {
        if !rules::lies_on_grid(&pattern) && rules::lies_on_grid(self.pattern()) {
            self.tell(Event::note("some cells lie outside the grid, and are gone after one step"));
        }
        let document = Document { is_edited: true, ..self.document };
        self.commit(label, Work { start: pattern.clone(), pattern, selection, document });
    }

    fn next_document(&mut self, is_edited: bool) -> Document {
        self.documents += 1;
        Document { number: self.documents, is_edited }
    }

    fn fit(&mut self) {
        let origin = Rect::new(0, 0, 1, 1);
        let finite = self.start.rule.grid().filter(|grid| grid.width > 0 && grid.height > 0);
        let grid = finite.map(|grid| Rect::new(grid.left(), grid.top(), grid.width, grid.height));
        self.camera.fit(self.scene.bounds().or(grid.as_ref()).unwrap_or(&origin));
    }

    /// If it follows, keeps up with cells whose bounds were `old`.
    fn follow(&mut self, old: Option<&Rect>) {
        if self.following
            && let Some(bounds) = self.scene.bounds()
        {
            self.camera.follow(old, bounds);
        }
    }
}
