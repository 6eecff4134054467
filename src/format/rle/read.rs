//! Reads an RLE: its header, its cells, what follows them, and where all that puts the cells.

use num_bigint::{BigInt, BigUint};
use num_traits::Zero;

use super::comment::comment;
use super::header::{self, Size, is_header};
use super::{body, trailer};
use crate::error::Result;
use crate::format::draft::Draft;
use crate::format::input::{HEAD, Input};
use crate::format::text::trim_start;
use crate::geometry::{Point, Rect};
use crate::rule::{Grid, Rule};
use crate::tree::Tree;

pub fn read(input: &mut Input, draft: &mut Draft) -> Result<Tree> {
    let mut size = Size::default();
    draft.past_opening = true;
    while let Some(length) = input.line_up_to(HEAD)? {
        let line = trim_start(&input.rest()[..length]);
        if line.starts_with(b"#") {
            comment(input, draft)?;
        } else if is_header(line) {
            let rest = header::read(input, line, &mut size, draft)?.len();
            input.consume(length - rest);
        } else if line.is_empty() {
            draft.charge_line(length)?;
            input.consume(length.max(1));
        } else {
            break;
        }
    }
    draft.check_stray_rule()?;
    let states = draft.possible_states();
    let body = body::read(input, draft, states)?;
    if !body.closed && body.rows.to_big() < size.height {
        let (rows, height) = (&body.rows, &size.height);
        draft.note(format!("the file may be cut off: no `!`, and {rows} of {height} rows"));
    }
    draft.cell_bytes = body.tree.nodes.bytes();
    let defines_rule = trailer::read(input, draft);
    if let Some(fault) = body.state_fault.filter(|_| !matches!(defines_rule, Ok(true))) {
        return Err(fault);
    }
    defines_rule?;
    match draft.own_rule()?.and_then(Rule::grid) {
        Some(grid) => place_on_grid(body.tree, &size, &grid, draft),
        None => Ok(place(&body.tree, &size, draft.position.clone().unwrap_or_default(), draft)),
    }
}

/// Moves the top-left corner of the header's box, and the cells with it, to `corner`.
fn place(tree: &Tree, size: &Size, corner: Point, draft: &mut Draft) -> Tree {
    let tree = tree.shifted(&corner);
    if !size.width.is_zero() && !size.height.is_zero() {
        let rect = Rect::new(corner.x, corner.y, size.width.clone(), size.height.clone());
        draft.header_box = Some(rect);
    }
    tree
}

/// Drops what is too wide or tall for the grid, and centres the header's box if that fits.
fn place_on_grid(mut tree: Tree, size: &Size, grid: &Grid, draft: &mut Draft) -> Result<Tree> {
    if let Some(bounds) = tree.bounds() {
        let (right, bottom) = (bounds.right(), bounds.bottom());
        let clip = |end: &BigInt, side: u64| match side {
            0 => end.clone(),
            _ => end.clone().min(side.into()),
        };
        let kept = Rect::new(0, 0, clip(&right, grid.width), clip(&bottom, grid.height));
        if kept.right() < right || kept.bottom() < bottom {
            tree = tree.crop(&kept)?;
            draft.note("the cells that do not fit on the grid are dropped");
        }
    }
    let fits = |size: &BigUint, side: u64| !size.is_zero() && (side == 0 || *size <= side.into());
    let corner = match &draft.position {
        Some(position) => position.clone(),
        None if fits(&size.width, grid.width) && fits(&size.height, grid.height) => {
            Point::new(-BigInt::from(&size.width >> 1u8), -BigInt::from(&size.height >> 1u8))
        }
        None => Point::new(grid.left(), grid.top()),
    };
    Ok(place(&tree, size, corner, draft))
}
