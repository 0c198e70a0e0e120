//! The evidence on which a block is left out: one table of named, weighted signals.
//!
//! A block goes when the weights of its signals come to [`DROP`]. A class name is one vote and never enough, and the
//! negative signals let code, data and running text outvote all but the strongest structure.

use super::block::Block;
use super::kind::Kind;
use super::names::Hint;
use Stage::{Content, Copies, Edges, OtherArticles, Page, Prompts, Quotations, RepeatedLines, RepeatedLinks};

/// The sum of weights at which a block is left out.
const DROP: i32 = 10;

/// When a signal is heard. Each stage judges what the earlier ones have left.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    /// Every block of the page, before its content has been found.
    Page,
    /// Every block of the element that holds the content.
    Content,
    // The rest judge only the blocks that a search of their own has found.
    OtherArticles,
    Copies,
    Quotations,
    RepeatedLinks,
    RepeatedLines,
    Prompts,
    Edges,
}

/// A signal's name, its weight, and whether a block shows it.
type Signal = (&'static str, i32, fn(&Block) -> bool);

/// What puts a block up for judgement.
#[rustfmt::skip]
const CHARGES: &[(Stage, Signal)] = &[
    (Page, ("navigation or footer element", 34, |b| b.role == Some(Hint::Navigation))),
    (Page, ("dialog or tooltip", 24, |b| b.role == Some(Hint::Overlay))),
    (Page, ("dialog beside the main element", 10, |b| b.role == Some(Hint::Overlay) && !b.is_in_main())),
    (Page, ("aside or page header", 10, |b| b.role == Some(Hint::Boilerplate))),
    (Page, ("form or button", 6, |b| b.role == Some(Hint::Weak))),
    (Page, ("class that hides", 24, |b| b.name == Some(Hint::Unseen))),
    (Page, ("named as an overlay", 8, |b| b.name == Some(Hint::Overlay))),
    (Page, ("named as boilerplate", 8, |b| b.name == Some(Hint::Boilerplate))),
    (Page, ("named as a widget", 2, |b| b.name == Some(Hint::Weak))),
    (Page, ("readers' comments", 34, |b| b.is_readers_comments())),
    (Page, ("a post's signature", 14, |b| b.is_signature())),
    (Page, ("the site's name", 12, |b| b.is_site_name())),
    (Page, ("named list of other stories", 20, |b| b.is_named_list_of_stories())),
    (Page, ("barred from search snippets", 6, |b| b.node.attr("data-nosnippet").is_some())),
    (OtherArticles, ("another article", 12, |_| true)),
    (Content, ("links under a heading such as Related", 14, |b| b.is_related_section())),
    (Content, ("teasers in an article", 14, |b| b.page.kind == Kind::Article && b.is_teaser_list())),
    (Content, ("offers beside a product", 14, |b| b.is_other_offers())),
    (Content, ("links amid prose", 12, |b| b.is_links_amid_prose())),
    (Content, ("links beside a manual's text", 12, |b| b.is_links_beside_text())),
    (Content, ("links that close the page", 12, |b| b.is_closing_menu())),
    (Content, ("an article's byline", 12, |b| b.is_byline())),
    (Content, ("a member's profile", 12, |b| b.is_profile())),
    (Content, ("a post's number or edit note", 12, |b| b.is_post_stamp())),
    (Content, ("a scale of stars", 12, |b| b.is_star_scale())),
    (Content, ("a shop's control, by its words", 12, |b| b.is_shop_control())),
    (Content, ("asks to sign in", 12, |b| b.asks_to_sign_in())),
    (Content, ("legal notice", 12, |b| b.is_legal_notice())),
    (Content, ("above a product's name", 12, |b| b.is_above_product_name())),
    (Copies, ("copy of an earlier section", 12, |_| true)),
    (Quotations, ("long quotation of an earlier post", 12, |_| true)),
    (RepeatedLinks, ("repeated link", 12, |_| true)),
    (RepeatedLines, ("repeated line", 12, |_| true)),
    (Prompts, ("link that only says to follow it", 12, |_| true)),
    (Edges, ("outside an article's paragraphs", 12, |_| true)),
];

/// Further votes for or against a block that is up for judgement.
#[rustfmt::skip]
const VOTES: &[(&[Stage], Signal)] = &[
    (&[Page], ("little prose", 4, |b| b.has_little_prose())),
    (&[Page], ("asks for consent or a subscription", 4, |b| b.solicits())),
    (&[Page], ("mostly controls", 3, |b| b.is_mostly_controls())),
    (&[Page], ("many links", 2, |b| b.has_many_links())),
    (&[Page], ("a bare label", 2, |b| b.is_bare_label())),
    (&[Page], ("away from the text", 2, |b| b.is_away_from_text())),
    (&[Page], ("plain prose in the main element", -4, |b| b.is_plain_prose())),
    (&[Page], ("much of the page", -4, |b| b.outweighs(30))),
    (&[Page], ("most of the page", -14, |b| b.outweighs(55))),
    (&[Page], ("a price", -6, |b| b.is_price())),
    (&[Page], ("a row of a listing", -8, |b| b.is_row_of_listing())),
    (&[Page], ("a tab's panel", -8, |b| b.role.is_none() && b.node.attr("role") == Some("tabpanel"))),
    (&[Page], ("part of a sentence or heading", -12, |b| b.is_within_sentence())),
    (&[Page], ("an item of a checklist", -12, |b| b.is_checklist_item())),
    (&[Page], ("a question that opens its answer", -12, |b| b.is_question())),
    (&[Page], ("part of a manual's text", -24, |b| b.is_in_manual_text())),
    (&[Page], ("wraps the main element", -50, |b| b.wraps_main())),
    (&[Page, Edges], ("part of the text", -12, |b| b.is_part_of_text())),
    (&[Page, Content, Edges], ("code or a formula", -12, |b| b.has_code())),
    (&[Page, Content, Edges], ("a table of data", -12, |b| b.has_data())),
    (&[Page, Content], ("holds the headline", -50, |b| b.holds_headline())),
    (&[Content], ("most of the content", -50, |b| b.is_most_of_scope())),
];

/// The weight of each signal by which the main content is pruned.
#[derive(Clone, Debug)]
pub struct Weights(Vec<i32>);

fn signals() -> impl Iterator<Item = &'static Signal> {
    CHARGES.iter().map(|(_, signal)| signal).chain(VOTES.iter().map(|(_, signal)| signal))
}

impl Default for Weights {
    fn default() -> Self {
        Self(signals().map(|&(_, weight, _)| weight).collect())
    }
}

impl Weights {
    /// Each signal's name and weight. Setting one to 0 takes it out, which shows what it is worth.
    pub fn iter_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut i32)> {
        signals().map(|&(name, ..)| name).zip(&mut self.0)
    }

    /// Whether the signals of `stage` that `block` shows are enough to leave it out.
    pub(super) fn drops(&self, block: &Block, stage: Stage) -> bool {
        let (of_charges, of_votes) = self.0.split_at(CHARGES.len());
        let weight = |(_, _, shows): &Signal, weight: i32| if weight != 0 && shows(block) { weight } else { 0 };
        let charges = CHARGES.iter().zip(of_charges).filter(|((own, _), _)| *own == stage);
        let charge: i32 = charges.map(|((_, signal), &own)| weight(signal, own)).sum();
        if charge == 0 {
            return false;
        }
        let votes = || VOTES.iter().zip(of_votes).filter(|((stages, _), _)| stages.contains(&stage));
        let mut sum = charge + votes().filter(|(_, own)| **own < 0).map(|((_, it), &own)| weight(it, own)).sum::<i32>();
        // Most blocks are decided by now, and some signals take time.
        for ((_, signal), &own) in votes().filter(|(_, own)| **own > 0) {
            if sum < DROP {
                sum += weight(signal, own);
            }
        }
        sum >= DROP
    }
}
