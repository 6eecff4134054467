//! Random commands, of which undo must take back every one.

use super::*;

/// A linear congruential generator.
struct Dice(u64);

impl Dice {
    fn below(&mut self, end: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % end
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    fn command(&mut self) -> Value {
        let rules = ["B3/S23", "B2/S34H", "B03/S23", "LifeHistory", "345/2/4", "B3/S23:T30,20"];
        let plain = [
            "play",
            "pause",
            "cancel",
            "reset",
            "step",
            "step_back",
            "release",
            "release",
            "abort",
            "undo",
            "redo",
            "select_all",
            "deselect",
            "copy",
            "cut",
            "clear",
            "crop",
            "paste",
            "place",
            "open_floating",
            "advance_selection",
            "new",
            "fit",
            "store",
            "link",
        ];
        let [dx, dy] = [(); 2].map(|()| self.below(7) as i32 - 3);
        match self.below(24) {
            0..4 => json!({ "type": "point", "at": [70 + self.below(60), 30 + self.below(60)] }),
            4..7 => {
                let tool = self.pick(&["draw", "erase", "select", "select"]);
                json!({ "type": "press", "tool": tool, "state": 1 + self.below(2) })
            }
            7 => json!({ "type": self.pick(&["nudge", "move", "pan"]), "dx": dx, "dy": dy }),
            8 => json!({ "type": "turn", "clockwise": dx > 0 }),
            9 => json!({ "type": "flip", "axis": self.pick(&["x", "y"]) }),
            10 => json!({ "type": "fill", "density": 0.4, "seed": dx }),
            11 => json!({ "type": "set_rule", "rule": self.pick(&rules) }),
            12 => json!({ "type": "go_to", "generation": self.below(12).to_string() }),
            13 => json!({ "type": "describe", "name": dx.to_string(), "comments": dy.to_string() }),
            14 => json!({ "type": "open_example", "id": self.pick(&["acorn", "pulsar"]) }),
            _ => self.pick(&plain).into(),
        }
    }
}

/// All that the history covers, but for the selection.
fn work(page: &Page) -> impl PartialEq + std::fmt::Debug + use<> {
    let Work { pattern, start, document, .. } = page.editor.work();
    let whole = |it: Pattern| (it.generation.clone(), it.name.clone(), it.comments.clone(), it);
    (whole(pattern), whole(start), document.number, document.is_edited)
}

#[test]
fn random_commands_then_undo_give_back_the_start_and_redo_the_end() {
    let mut undone = 0;
    for seed in 0..40 {
        let mut dice = Dice(seed);
        let mut page = Page::of(R_PENTOMINO);
        let first = work(&page);
        for _ in 0..80 {
            // Often the engine has not answered when the next command comes.
            let job = page.ask(dice.command()).editor.take_job();
            if dice.below(3) == 0 {
                page.ask(dice.command());
            }
            if let Some(job) = job {
                let report = page.engine.run(job, |_| {});
                page.editor.report(report);
            }
            if page.editor.is_playing() {
                page.play(1);
            }
            if dice.below(8) == 0 {
                page.frame();
            }
        }
        page.work().send("cancel");
        let Work { pattern, start, .. } = page.editor.work();
        assert_eq!(
            start.advanced(pattern.generation() - start.generation()).unwrap(),
            pattern,
            "{seed}"
        );
        let last = work(&page);
        let mut steps = 0;
        while page.editor.history.undo_label().is_some() {
            page.send("undo");
            steps += 1;
        }
        assert_eq!(work(&page), first, "{seed}");
        for _ in 0..steps {
            page.send("redo");
        }
        assert_eq!(work(&page), last, "{seed}");
        undone += steps;
    }
    assert!(undone > 400, "{undone}");
}
