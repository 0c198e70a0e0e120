//! Knows the labels of a chart, which line up as cells do.

use hayro::kurbo::Rect;

use super::checks::{Candidate, DENSE};
use crate::grid::{is_value, is_year};

/// The fewest labels on an axis, and the fewest bars.
const MIN_TICKS: usize = 4;
const MIN_BARS: usize = 3;
/// A longer text in one cell is several labels of an axis.
const MAX_TICK_LETTERS: usize = 12;
/// A chart's lines or bars cover at least this share of it.
const MIN_COVER: f64 = 0.1;
/// Where curves cover this share, only a header and cells in nearly all places make a table.
const LARGE_COVER: f64 = 0.5;
const NEARLY_ALL: f64 = 0.95;

/// Whether `candidate` is mostly axes, or is sparse and lies among curves or bars.
pub(super) fn is_chart(candidate: &Candidate) -> bool {
    let (grid, rules) = (candidate.grid, candidate.rules);
    let boxes =
        candidate.words().map(|word| Rect::new(word.left, word.baseline - word.size, word.right, word.baseline));
    let area = boxes.reduce(|all, word| all.union(word)).unwrap_or_default();
    // A shape behind all of it is a background.
    let within = |shapes: &[Rect]| -> Vec<Rect> {
        shapes.iter().filter(|shape| shape.overlaps(area) && !shape.contains_rect(area)).copied().collect()
    };
    let cover = |shapes: &[Rect]| shapes.iter().map(|shape| shape.intersect(area).area()).sum::<f64>() / area.area();
    let (curves, shades) = (cover(&within(&rules.curves)), within(&rules.shades));
    let scales = (0..grid.width()).map(|column| ticks(&candidate.column(column)));
    let ticks: usize = scales.filter(|ticks| *ticks >= MIN_TICKS).sum();

    let is_complete = grid.is_header(0) == Some(true) && candidate.fill() > NEARLY_ALL;
    if !is_complete && (ticks * 2 >= grid.cells.len() || curves > LARGE_COVER) {
        return true;
    }
    let is_sparse = candidate.fill() < DENSE || grid.cells.len() * 2 < grid.width() * grid.rows.len();
    let are_figures =
        |texts: &[&str]| texts.iter().filter(|text| is_value(text) && !is_year(text)).count() * 2 > texts.len();
    let first_row: Vec<&str> = grid.cells_in(0).map(|cell| cell.text.as_str()).collect();
    let has_no_names = are_figures(&candidate.column(0)) && are_figures(&first_row);
    if has_no_names && (grid.cells.len() as f64) < DENSE * (grid.width() * grid.rows.len()) as f64 {
        return true;
    }
    is_sparse && (ticks > 0 || curves > MIN_COVER || (cover(&shades) > MIN_COVER && are_bars(&shades)))
}

/// Shaded cells line up both across and down. Bars do so one way only, and differ in size.
fn are_bars(shades: &[Rect]) -> bool {
    let mostly_differ = |measure: fn(&Rect) -> (f64, f64)| {
        let measures: Vec<(f64, f64)> = shades.iter().map(measure).collect();
        let is_own = |own: &&(f64, f64)| {
            measures.iter().filter(|other| (other.0 - own.0).abs() < 1.0 && (other.1 - own.1).abs() < 1.0).count() == 1
        };
        measures.iter().filter(is_own).count() * 2 > measures.len()
    };
    shades.len() >= MIN_BARS
        && mostly_differ(|bar| (bar.x0, bar.x1)) != mostly_differ(|bar| (bar.y0, bar.y1))
        && mostly_differ(|bar| (bar.width(), bar.height()))
}

/// The length of the longest run of `texts` that falls in equal, round steps, as the labels of an axis do.
fn ticks(texts: &[&str]) -> usize {
    let labels = texts
        .iter()
        .flat_map(|text| if text.len() > MAX_TICK_LETTERS { text.split(' ').collect() } else { vec![*text] });
    let number = |text: &str| text.replace('−', "-").replace([',', ' ', '%', '$', '€', '£'], "").parse::<f64>().ok();
    let numbers: Vec<f64> = labels.filter_map(number).collect();
    let steps: Vec<(f64, f64)> = numbers.windows(2).map(|pair| (pair[0] - pair[1], pair[1])).collect();
    let is_same = |a: f64, b: f64| (a - b).abs() < 1e-6;
    let is_scale = |run: &&[(f64, f64)]| {
        let (step, lowest) = run[run.len() - 1];
        let are_years = step == 1.0 && is_year(&lowest.to_string());
        step > 0.0 && !are_years && is_same(lowest / step, (lowest / step).round())
    };
    steps.chunk_by(|a, b| is_same(a.0, b.0)).filter(is_scale).map(|run| run.len() + 1).max().unwrap_or(0)
}
