//! From the scores of passages to an order of sections.

use std::collections::HashMap;

/// How much the next best passages of a section, and the best of its page, add to a section's score. A page on the
/// subject matches throughout, and one that mentions it in passing matches once.
const SECTION_WEIGHT: f64 = 0.05;
const PAGE_WEIGHT: f64 = 0.15;
const SUPPORTING_PASSAGES: usize = 3;
/// Text under no heading is more often a listing or a page's source than an answer.
const HEADLESS_WEIGHT: f64 = 0.8;

/// A passage that matches.
pub(super) struct Match {
    pub id: i64,
    /// Higher is better.
    pub score: f64,
    pub page: i64,
    /// What tells its section from the page's others, unless it is under no heading.
    pub section: Option<String>,
}

/// The id of each section's best passage, the best section first. `matches` has the best passage first.
pub(super) fn best_sections(matches: &[Match]) -> Vec<i64> {
    let (mut pages, mut sections) = (HashMap::<_, Vec<f64>>::new(), HashMap::<_, Vec<f64>>::new());
    let mut leading = Vec::new();
    for found in matches {
        pages.entry(found.page).or_default().push(found.score);
        let scores = sections.entry((found.page, &found.section)).or_default();
        // Text under no heading may be a whole document, so each of its passages is a result.
        if scores.is_empty() || found.section.is_none() {
            leading.push(found);
        }
        scores.push(found.score);
    }
    let score = |found: &Match| {
        let in_section: f64 = sections[&(found.page, &found.section)].iter().take(SUPPORTING_PASSAGES).skip(1).sum();
        let in_page: f64 = pages[&found.page].iter().take(SUPPORTING_PASSAGES).sum();
        let weight = if found.section.is_some() { 1.0 } else { HEADLESS_WEIGHT };
        weight * (found.score + SECTION_WEIGHT * in_section) + PAGE_WEIGHT * in_page
    };
    leading.sort_by(|one, other| score(other).total_cmp(&score(one)));
    leading.into_iter().map(|found| found.id).collect()
}
