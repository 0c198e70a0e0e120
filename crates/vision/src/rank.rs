//! Fuses rankings whose scores cannot be compared, by the reciprocal of each tile's rank.

use std::collections::HashMap;

/// Added to a rank before taking its reciprocal. The usual 60 suits rankers that all see every document. Here a
/// picture has no text and small print has no look, so first place in one ranking must beat the middle of all.
const DAMPING: f64 = 1.0;

/// A tile's standing with one ranker.
pub(crate) struct Vote {
    pub tile: i64,
    pub score: f64,
    /// How much this ranker's word counts for this tile; 1 is the norm.
    pub weight: f64,
}

/// Tiles with their fused scores, the best first.
pub(crate) fn fuse(rankings: Vec<Vec<Vote>>) -> Vec<(i64, f64)> {
    let mut scores: HashMap<i64, f64> = HashMap::new();
    for mut ranking in rankings {
        ranking.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.tile.cmp(&b.tile)));
        for (ahead, vote) in ranking.iter().enumerate() {
            *scores.entry(vote.tile).or_default() += vote.weight / (DAMPING + ahead as f64 + 1.0);
        }
    }
    let mut fused: Vec<(i64, f64)> = scores.into_iter().collect();
    fused.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    fused
}
