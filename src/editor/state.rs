//! What a page is told with every reply.

use serde_json::{Value, json};

use super::description::split_comments;
use super::protocol::{Event, Reply, ServedFile, View};
use super::{Drag, Editor, Floating};
use crate::geometry::{Point, Rect};
use crate::render::Viewport;

impl Editor {
    /// The state, the events since the last reply, and a frame unless it is the one `seen`.
    pub fn reply(&mut self, view: &View, seen: u64, file: Option<ServedFile>) -> Reply {
        match self.frame(view, seen) {
            Ok(frame) => self.events.extend(frame),
            Err(error) => self.tell(Event::error(error)),
        }
        if self.chart.is_shown && self.drag.is_none() {
            self.chart.note(&self.scene);
        }
        Reply { state: self.state(view, file), events: self.take_events() }
    }

    fn state(&self, view: &View, file: Option<ServedFile>) -> Value {
        let pattern = self.scene.pattern();
        let viewport = self.camera.viewport().ok();
        let outlined = |cells: &Rect| {
            let mut area = area(cells);
            area["outline"] = outline(viewport.as_ref(), cells);
            area
        };
        let (comments, _) = split_comments(pattern);
        let job = self.long_job().map(|job| {
            let generation = job.generation.map(|reached| reached.to_string());
            json!({ "label": job.label, "generation": generation, "fraction": job.fraction })
        });
        // While cells are moved, they stand for the selection.
        let mut floating = self.floating.as_ref().map(Floating::area);
        let selection = if self.is_moving() { floating.take() } else { self.selection.clone() };
        let centre = self.camera.centre();
        json!({
            "busy": self.is_busy(),
            "revision": self.revision,
            "document": self.document.number,
            "edited": self.document.is_edited,
            "name": pattern.name().unwrap_or_default(),
            "comments": comments.join("\n"),
            "rule": pattern.rule.to_string(),
            "hexagonal": pattern.rule.is_hexagonal(),
            "colors": view.theme.colors(&pattern.rule),
            "generation": pattern.generation().to_string(),
            "start": self.start.generation().to_string(),
            "population": self.scene.population().to_string(),
            "bounds": self.scene.bounds().map(outlined),
            "playing": self.player.is_playing,
            "step": self.step().to_string(),
            "rate": self.player.rate,
            "accelerating": self.player.is_accelerating,
            "job": job,
            "following": self.following,
            "zoom": self.camera.magnification(),
            "centre": { "x": centre.x.to_string(), "y": centre.y.to_string() },
            "pointer": self.pointer.as_ref().map(|cell| self.pointer_state(cell, viewport.as_ref())),
            "selection": selection.as_ref().map(outlined),
            "floating": floating.as_ref().map(outlined),
            "undo": self.history.undo_label(),
            "redo": self.history.redo_label(),
            "chart": if self.chart.is_shown { self.chart.to_json() } else { None },
            "file": file,
        })
    }

    fn is_moving(&self) -> bool {
        matches!(self.drag, Some(Drag::Move { .. }))
    }

    fn pointer_state(&self, cell: &Point, viewport: Option<&Viewport>) -> Value {
        let pattern = self.scene.pattern();
        json!({
            "x": cell.x.to_string(),
            "y": cell.y.to_string(),
            "state": pattern.tree.get(cell),
            "outline": outline(viewport, &self.tile_at(cell)),
            "inSelection": self.is_moving() || self.is_pointer_in_selection(),
            "object": self.names.at(pattern, cell),
        })
    }
}

fn area(cells: &Rect) -> Value {
    json!({
        "x": cells.x.to_string(),
        "y": cells.y.to_string(),
        "width": cells.width.to_string(),
        "height": cells.height.to_string(),
    })
}

fn outline(viewport: Option<&Viewport>, cells: &Rect) -> Value {
    json!(viewport.map(|viewport| viewport.outline(cells)).unwrap_or_default())
}
