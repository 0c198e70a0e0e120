//! Reciprocal rank fusion, which merges rankings whose scores cannot be compared.

use std::collections::HashMap;

/// Added to a rank before taking its reciprocal. The usual 60 suits rankers that all see every document. Here a
/// picture has no text and a model cannot read small print, so first place in one ranking must beat the middle of all.
const RANK_OFFSET: f64 = 1.0;

/// A tile in one ranking.
pub(crate) struct Candidate {
    pub tile: i64,
    pub score: f64,
    /// How much this ranking counts for this tile; usually 1.
    pub weight: f64,
}

/// Tiles with their fused scores, the best first.
pub(crate) fn fuse(rankings: Vec<Vec<Candidate>>) -> Vec<(i64, f64)> {
    let mut scores: HashMap<i64, f64> = HashMap::new();
    for mut ranking in rankings {
        ranking.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.tile.cmp(&b.tile)));
        for (ahead, candidate) in ranking.iter().enumerate() {
            *scores.entry(candidate.tile).or_default() += candidate.weight / (RANK_OFFSET + ahead as f64 + 1.0);
        }
    }
    let mut fused: Vec<(i64, f64)> = scores.into_iter().collect();
    fused.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    fused
}
