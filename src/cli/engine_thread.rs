//! Runs an editor's engine on a thread of its own, so that the editor always answers.

use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, Sender};
use std::{io, thread};

use lifejump::editor::{Editor, Engine, Job, Options, Report};

pub struct EngineThread {
    jobs: Sender<Job>,
    /// With no report, the engine has panicked and been replaced.
    reports: Receiver<Option<Report>>,
}

impl EngineThread {
    pub fn spawn(options: Options) -> io::Result<Self> {
        let (jobs, inbox) = mpsc::channel();
        let (outbox, reports) = mpsc::channel();
        thread::Builder::new().name("engine".into()).spawn(move || {
            let mut engine = Engine::new(options.clone());
            for job in inbox {
                let progress = outbox.clone();
                let run = || engine.run(job, move |report| _ = progress.send(Some(report)));
                let report = panic::catch_unwind(AssertUnwindSafe(run)).ok();
                if report.is_none() {
                    engine = Engine::new(options.clone());
                }
                // It fails only once the editor is gone, and then the jobs end too.
                _ = outbox.send(report);
            }
        })?;
        Ok(Self { jobs, reports })
    }

    /// Tells `editor` what the engine has reported, and says whether that was anything.
    pub fn pass_reports(&self, editor: &mut Editor) -> bool {
        let mut has_news = false;
        for report in self.reports.try_iter() {
            match report {
                Some(report) => editor.report(report),
                None => editor.engine_lost("the engine has crashed, and has been started again"),
            }
            has_news = true;
        }
        has_news
    }

    /// Gives the engine the next job of `editor`, if it is idle.
    pub fn pass_job(&self, editor: &mut Editor) {
        if let Some(job) = editor.take_job() {
            self.jobs.send(job).expect("the thread outlives its engines");
        }
    }
}
