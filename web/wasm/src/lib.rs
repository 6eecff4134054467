//! The editor and its engine, each for a worker of its own. `web/page/protocol.js` says how they are used.
#![cfg(target_family = "wasm")]

use std::time::Duration;

use js_sys::{Function, Uint8Array};
use lifejump::editor::{self, Options, Report, Request};
use lifejump::{CountingAllocator, Pattern};
use wasm_bindgen::prelude::*;

/// Memory never goes back to the browser, and gaps between blocks are not counted. So of the 4 GiB
/// that there are addresses for, all work together keeps within this much.
const MEMORY: u64 = 3 << 29;
/// The editor holds an answer about three times over while it takes it in, and its history besides.
const LARGEST_ANSWER: u64 = 128 << 20;

#[global_allocator]
static ALLOCATOR: CountingAllocator =
    CountingAllocator::new(|_| wasm_bindgen::throw_str("the browser has refused more memory"));

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

fn options() -> Options {
    lifejump::set_clock(|| Duration::from_secs_f64(now() / 1000.0));
    ALLOCATOR.set_limit(MEMORY);
    let options = Options::default();
    let rules = options.rules.missing_hint("open its .rule file first");
    let limits = options.limits.memory(MEMORY);
    Options { limits, largest_answer: LARGEST_ANSWER, rules, ..options }
}

/// The pattern, its history and the camera.
#[wasm_bindgen]
pub struct Editor(editor::Editor);

#[wasm_bindgen]
impl Editor {
    #[wasm_bindgen(constructor)]
    #[expect(clippy::new_without_default, reason = "only JavaScript makes one")]
    pub fn new() -> Self {
        Self(editor::Editor::new(Pattern::default(), options()))
    }

    /// Answers the packet of a request with that of a reply.
    pub fn exchange(&mut self, request: &[u8]) -> Result<Vec<u8>, JsError> {
        Ok(self.0.exchange(Request::unpack(request)?).pack())
    }

    /// The next job for `Engine.run`, if there is one.
    #[wasm_bindgen(js_name = takeJob)]
    pub fn take_job(&mut self) -> Result<Option<Vec<u8>>, JsError> {
        Ok(self.0.take_job().map(|job| postcard::to_allocvec(&job)).transpose()?)
    }

    /// Takes in what `Engine.run` has reported.
    pub fn report(&mut self, report: &[u8]) -> Result<(), JsError> {
        self.0.report(postcard::from_bytes(report)?);
        Ok(())
    }

    /// Whether the job that was taken last still matters.
    #[wasm_bindgen(js_name = wantsJob)]
    pub fn wants_job(&self) -> bool {
        self.0.wants_job()
    }

    /// Learns that the engine's worker has been replaced.
    #[wasm_bindgen(js_name = engineLost)]
    pub fn engine_lost(&mut self) {
        self.0.engine_lost("the engine has stopped, probably for lack of memory");
    }
}

/// Runs an editor's jobs.
#[wasm_bindgen]
pub struct Engine(editor::Engine);

#[wasm_bindgen]
impl Engine {
    #[wasm_bindgen(constructor)]
    #[expect(clippy::new_without_default, reason = "only JavaScript makes one")]
    pub fn new() -> Self {
        Self(editor::Engine::new(options()))
    }

    /// Runs `job`, and calls `report` with its progress and then with its end.
    pub fn run(
        &mut self,
        job: Vec<u8>,
        #[wasm_bindgen(unchecked_param_type = "(report: Uint8Array) => void")] report: Function,
    ) -> Result<(), JsValue> {
        let task = postcard::from_bytes(&job).map_err(JsError::from)?;
        drop(job);
        let progress = report.clone();
        // Progress that is lost does no harm.
        let last = self.0.run(task, move |news| _ = send(&progress, &news));
        send(&report, &last)
    }
}

fn send(to: &Function, report: &Report) -> Result<(), JsValue> {
    let bytes = postcard::to_allocvec(report).map_err(JsError::from)?;
    to.call1(&JsValue::UNDEFINED, &Uint8Array::from(&bytes[..])).map(drop)
}
