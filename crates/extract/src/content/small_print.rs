//! What the signals ask of the short lines with which a site runs its forms, accounts and forums.

use super::block::Block;
use super::kind::Kind;
use crate::dom::Node;
use crate::text::contains_ignoring_case;

/// The most text in a line of a profile, and in other such small parts.
const MAX_LINE: u32 = 120;
/// The most text in a box that asks the reader to sign in.
const MAX_INVITATION: u32 = 250;
/// What a shopper wants to know, though it stands beside the button that buys.
const TERMS_OF_SALE: [&str; 8] = ["$", "€", "£", "¥", "₹", "stock", "sold out", "availab"];
/// The most text in a control, and what those of a shop say.
const MAX_CONTROL: u32 = 16;
const SHOP_CONTROLS: [&str; 16] = [
    "compare",
    "quick view",
    "quickview",
    "quick shop",
    "quick add",
    "add to cart",
    "add to bag",
    "add to basket",
    "add to wishlist",
    "sort",
    "sort by",
    "filter",
    "filters",
    "filter by",
    "clear all",
    "quantity",
];
const ACCOUNT_LINKS: [&str; 7] = ["sign in", "log in", "login", "sign up", "register", "create an account", "join now"];
const LEGAL_PHRASES: [&str; 5] =
    ["rights reserved", "privacy policy", "cookie policy", "trademarks of", "trademark of"];
/// How a forum labels the figures in a member's profile, and a member's part in a thread.
const PROFILE_LABELS: [&str; 22] = [
    "post",
    "posts",
    "messages",
    "joined",
    "join date",
    "registered",
    "member since",
    "reputation",
    "reaction score",
    "like",
    "likes",
    "points",
    "trophy points",
    "threads",
    "location",
    "best answers",
    "replies",
    "views",
    "participants",
    "discussion starter",
    "thread starter",
    "original poster",
];

impl Block<'_, '_> {
    fn says(&self, phrases: &[&str]) -> bool {
        let text = self.node.text();
        phrases.iter().any(|phrase| contains_ignoring_case(&text, phrase))
    }

    /// Whether this is a page of sections and cards. In a running text, every line may be a part of the argument.
    fn is_on_general_page(&self) -> bool {
        !self.page.is_manual && (self.page.kind == Kind::General || self.page.declared == Some(Kind::Product))
    }

    /// A line that does the work of a button, without being marked up as one.
    pub fn is_shop_control(&self) -> bool {
        let is_named = |words: &str| {
            let words = words.trim().trim_end_matches(':');
            SHOP_CONTROLS.iter().any(|known| words.eq_ignore_ascii_case(known))
        };
        let is_whole_text = |text: &Node| self.page.measures[*text].text == self.size.text;
        self.size.text < MAX_CONTROL
            && self.is_on_general_page()
            && self.node.name() == "div"
            && self.opening().filter(is_whole_text).and_then(Node::as_text).is_some_and(is_named)
    }

    /// A box with a link that says "Sign in" or the like.
    pub fn asks_to_sign_in(&self) -> bool {
        let is_account_link = |link: Node| {
            let text = link.text();
            ACCOUNT_LINKS.iter().any(|words| text.eq_ignore_ascii_case(words))
        };
        (self.is_on_general_page() || self.page.kind == Kind::Thread)
            && self.size.links > 0
            && self.size.text < MAX_INVITATION
            && self.node.name() == "div"
            && self.node.named("a").any(is_account_link)
            && !self.says(&TERMS_OF_SALE)
    }

    /// A paragraph that claims the site's rights, or points to its policies.
    pub fn is_legal_notice(&self) -> bool {
        self.is_on_general_page()
            && self.page.measures.own_prose(self.node) * 2 > self.size.text
            && self.says(&LEGAL_PHRASES)
    }

    /// The trail of links, the counter of a gallery and the offers of the day that stand above a product's name.
    pub fn is_above_product_name(&self) -> bool {
        self.page.declared == Some(Kind::Product)
            && self.page.headline.is_some_and(|name| self.node.range().end <= name.index())
            && self.size.images == 0
            && self.size.prose < MAX_LINE
            && !self.says(&TERMS_OF_SALE)
    }

    /// The rank and figures under the name of a post's author, and the initial that stands for a picture.
    pub fn is_profile(&self) -> bool {
        if self.page.kind != Kind::Thread
            || self.size.text > MAX_LINE
            || matches!(self.node.name(), "p" | "th" | "td" | "tr")
        {
            return false;
        }
        // "Posts: 12", "12 posts" and "Joined 2008".
        let is_label = |words: &str| {
            let label = words.split([':', '·']).next().unwrap_or_default();
            let label = label.trim_matches(|letter: char| !letter.is_alphabetic());
            PROFILE_LABELS.iter().any(|known| label.eq_ignore_ascii_case(known))
        };
        let is_rank = || {
            let class = self.node.attr("class").unwrap_or_default();
            ["usertitle", "user-title", "userbanner", "user-rank", "profile-rank"]
                .iter()
                .any(|name| contains_ignoring_case(class, name))
        };
        let is_initial =
            self.size.text == 1 && self.node.and_ancestors().take(2).any(|it| it.has_class_word(&["avatar"]));
        // Icons stand for the labels.
        let is_figures =
            self.node.name() == "dl" && self.node.named("dt").next().is_some_and(|it| it.text().is_empty());
        self.opening().and_then(Node::as_text).is_some_and(is_label) || is_rank() || is_initial || is_figures
    }

    pub fn is_post_stamp(&self) -> bool {
        const NOTES: [&str; 4] = ["Click to expand", "Click to shrink", "Last edited", "Edited "];
        let is_number = |text: &str| text.strip_prefix('#').is_some_and(|number| number.parse::<u32>().is_ok());
        let is_stamp = |text: &str| is_number(text) || NOTES.iter().any(|note| text.starts_with(note));
        self.page.kind == Kind::Thread
            && self.size.text < MAX_LINE / 2
            && self.node.name() != "p"
            && (is_stamp(&self.node.text()) || self.node.attr("itemprop") == Some("position"))
    }

    /// The links with which a reader rates something: "1 of 5 stars", "2 of 5 stars" and so on.
    pub fn is_star_scale(&self) -> bool {
        self.size.text < MAX_LINE && self.size.links >= 5 && self.node.text().matches("stars").count() >= 4
    }
}
