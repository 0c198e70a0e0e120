//! Which elements a reader does not see, and which only wait to be opened or for a script to show them.

use html5ever::local_name;

use super::cascade::Cascade;
use super::css::{Effect, Style};
use super::inherited::Inherited;
use super::{Display, Document, MIN_CONTENT_WEIGHT, Node, ParseError, shown_weight};
use crate::HashSet;
use crate::step_budget::StepBudget;
use crate::text::weight;

/// The most text in a label that only screen readers get, such as the "Yes" of an icon.
const MAX_LABEL: u32 = 25;
/// A hidden element may be the page itself if it has this many times the text that is shown.
const WRAPPER_TEXT_RATIO: u32 = 5;
/// With less text than this, a page shows no more than that it is loading.
const MAX_PLACEHOLDER: u32 = 50;
const MAX_WRAPPERS: usize = 3;
const MIN_STREAMED_NODES: usize = 200;
/// What opens a panel is a line and an icon.
const MAX_OPENER_NODES: usize = 50;

/// What a page's styles do to its elements.
struct Findings {
    hidden: Vec<usize>,
    struck: Vec<usize>,
    inherited: [Inherited; 3],
}

impl Document {
    /// Takes out of view what the page hides. If it `is_rendered`, a browser has judged `display` and `visibility`.
    pub(super) fn hide(&mut self, is_rendered: bool) -> Result<(), ParseError> {
        let find = || self.findings(is_rendered);
        let Findings { mut hidden, struck, inherited } =
            StepBudget::new("").bound(self, find).map_err(|_| ParseError::TooManyStyles)?;
        struck.into_iter().for_each(|index| self.nodes[index].is_struck = true);
        let mut partly_hidden = Vec::new();
        for kind in &inherited {
            for &index in &kind.hiding {
                if kind.is_undone_in(self.node(index)) { partly_hidden.push((index, kind)) } else { hidden.push(index) }
            }
        }
        // A page that is invisible until its script has run may show a spinner meanwhile.
        let invisible = partly_hidden.iter().filter(|(_, kind)| kind.effect == Effect::Invisible);
        let lasting = self.without_wrappers(invisible.map(|(index, _)| *index).chain(hidden.iter().copied()).collect());
        hidden.retain(|index| lasting.binary_search(index).is_ok());
        for (index, kind) in partly_hidden {
            if kind.effect != Effect::Invisible || lasting.binary_search(&index).is_ok() {
                hidden.extend(kind.unseen_parts(self.node(index)));
            }
        }
        for index in hidden {
            match &mut self.nodes[index] {
                text if text.display == Display::Text => text.span.1 = text.span.0,
                element => element.display = Display::None,
            }
        }
        Ok(())
    }

    /// `hidden` in order, less the elements that hold the page until a script shows it.
    fn without_wrappers(&self, mut hidden: Vec<usize>) -> Vec<usize> {
        hidden.sort_unstable();
        // A wrapper may lie in another.
        for _ in 0..MAX_WRAPPERS {
            let Some(wrapper) = self.page_wrapper(&hidden) else { break };
            // The rule that hides a wrapper often hides the like wrappers within it.
            let classes: HashSet<&str> = wrapper.classes().collect();
            let is_like = |node: Node| {
                wrapper.contains(node)
                    && node.classes().any(|class| classes.contains(class))
                    && node.named("div").next().is_some()
            };
            hidden.retain(|&index| index != wrapper.index() && !is_like(self.node(index)));
        }
        hidden
    }

    fn findings(&self, is_rendered: bool) -> Findings {
        let cascade = Cascade::of(self);
        let (mut hidden, mut struck) = (Vec::new(), Vec::new());
        let mut inherited = [Effect::Invisible, Effect::NoFontSize, Effect::NoColor].map(Inherited::new);
        // Pages hide their body until a script has run, and never for good.
        let elements = self.body().descendants_where(|node| matches!(node.display(), Display::Block | Display::Inline));
        for node in elements {
            let style = cascade.style(node);
            if style.is_some_and(|style| style.has(Effect::Struck)) {
                struck.push(node.index());
            }
            let is_hidden = node.known_attr(&local_name!("hidden")).is_some()
                || style.is_some_and(|it| hides(it, node, is_rendered));
            let lasts = || !awaits_script(node) && !node.is_closed_panel();
            if is_hidden && lasts() {
                hidden.push(node.index());
            }
            for kind in &mut inherited {
                let hides = style.is_some_and(|style| {
                    style.has(kind.effect)
                        && match kind.effect {
                            Effect::NoFontSize => !is_label(node),
                            Effect::NoColor => is_colorless(style, node, &cascade),
                            _ => !is_rendered && !style.has(Effect::Transformed) && !is_entering(style, node),
                        }
                });
                kind.visit(node, hides && lasts(), style, &cascade);
            }
        }
        Findings { hidden, struck, inherited }
    }

    /// The ids of the elements that a control says it opens.
    fn controlled_ids(&self) -> HashSet<String> {
        let mut ids = HashSet::default();
        for (name, value) in self.body().descendants().flat_map(Node::attrs) {
            match name {
                "aria-controls" => ids.extend(value.split_ascii_whitespace().map(str::to_owned)),
                "href" | "data-target" | "data-bs-target" => ids.extend(value.strip_prefix('#').map(str::to_owned)),
                _ => {}
            }
        }
        ids
    }

    /// The hidden element that holds the whole page, or all of `<main>`, until a script shows it. `hidden` is sorted.
    fn page_wrapper(&self, hidden: &[usize]) -> Option<Node<'_>> {
        let is_shown = |node: Node| node.display() != Display::None && hidden.binary_search(&node.index()).is_err();
        let mut end = 0;
        let outermost = hidden.iter().map(|&index| self.node(index)).filter(|node| {
            let is_outermost = node.index() >= end;
            end = end.max(node.range().end);
            is_outermost && node.name() != "p"
        });
        // A closed menu can have more text than the page.
        let rank = |(held, node): &(u32, Node)| (node.name() == "main", *held);
        let (held, wrapper) = outermost.map(|node| (shown_weight(node), node)).max_by_key(rank)?;
        if held < MIN_CONTENT_WEIGHT {
            self.named("script").next()?;
        }
        let page = wrapper.ancestors().find(|above| above.name() == "main").unwrap_or(self.body());
        let is_in_page = |node: Node| is_shown(node) && !matches!(node.name(), "nav" | "header" | "footer");
        let shown: u32 = page.descendants_where(is_in_page).filter_map(Node::as_text).map(weight).sum();
        let is_main_part = |node: Node| matches!(node.name(), "h1" | "main");
        let has_main_part = page.descendants_where(is_in_page).any(is_main_part);
        // Other frameworks than React stream a part with the script that moves it into place just after it.
        let is_streamed = wrapper.attr("id").is_some()
            && wrapper.range().len() > MIN_STREAMED_NODES
            && wrapper.following_siblings().next().is_some_and(|next| next.name() == "script");
        let is_the_page = !has_main_part && (shown < MAX_PLACEHOLDER || wrapper.shown().any(is_main_part));
        // An `<h1>` in the site's menu is no page, but another `<main>` is.
        let is_main = wrapper.name() == "main"
            && (!has_main_part || (held > shown && page.descendants_where(is_shown).all(|node| node.name() != "main")));
        (is_main || ((is_the_page || is_streamed) && held > WRAPPER_TEXT_RATIO * shown)).then_some(wrapper)
    }
}

fn hides(style: Style, node: Node, is_rendered: bool) -> bool {
    if style.has(Effect::NoBox) && !is_rendered {
        return !is_shown_on_wide_screens(node);
    }
    // Padding gives a box its height.
    let is_out_of_sight = [Effect::FarLeft, Effect::FarUp, Effect::FarIndented, Effect::Clipped]
        .into_iter()
        .any(|effect| style.has(effect))
        || (style.has(Effect::NoHeight) && style.has(Effect::CutsOverflow) && !style.has(Effect::Padded));
    // A lazy image is transparent until it has loaded, and what is both transparent and moved is about to slide in.
    let is_faded = style.has(Effect::Transparent) && !style.has(Effect::Transformed);
    let is_unseen = (style.has(Effect::ContentSkipped) && !is_rendered)
        || ((is_faded || style.has(Effect::Shrunk)) && shown_weight(node) > 0);
    (is_unseen && !is_entering(style, node)) || (is_out_of_sight && !is_label(node))
}

/// What is about to fade or slide in starts out of sight.
fn is_entering(style: Style, node: Node) -> bool {
    style.has(Effect::Animated)
        // A custom element, until its script has defined it.
        || node.and_ancestors().take(2).any(|near| near.name().contains('-'))
        || node.attrs().any(|(name, _)| matches!(name, "data-aos" | "data-w-id" | "data-animation"))
        || node.has_class_word(&["animate", "animated", "animation", "fade", "reveal", "wow", "invisible", "lazy"])
}

fn is_label(node: Node) -> bool {
    let names_something = |near: Node| matches!(near.name(), "a" | "button" | "td" | "th" | "label" | "h1");
    node.and_ancestors().take(4).any(names_something) && shown_weight(node) <= MAX_LABEL
}

/// Whether an element with a transparent colour has text that nothing else draws, and that no reader can reveal.
fn is_colorless<'a>(style: Style, node: Node<'a>, cascade: &Cascade<'a>) -> bool {
    let draws_text = |near: Node<'a>| {
        let style = cascade.full_style(near);
        [Effect::BackgroundInText, Effect::Shadowed, Effect::Outlined].into_iter().any(|effect| style.has(effect))
    };
    shown_weight(node) > 0
        && !is_label(node)
        && !is_entering(style, node)
        && !node.has_class_word(&["spoiler", "gradient", "clip"])
        && !node.and_ancestors().take(3).any(draws_text)
}

/// Whether a class such as `md:block` undoes `hidden`. Its rule is often in a sheet that is not in the page.
pub(crate) fn is_shown_on_wide_screens(node: Node) -> bool {
    node.classes().any(|class| {
        let prefixes = ["sm:", "md:", "lg:", "xl:", "d-sm-", "d-md-", "d-lg-", "d-xl-"];
        let display = prefixes.iter().find_map(|prefix| class.strip_prefix(prefix));
        display.is_some_and(|it| ["block", "flex", "grid", "inline", "table"].iter().any(|kind| it.starts_with(kind)))
    })
}

fn awaits_script(node: Node) -> bool {
    // React streams finished content in hidden blocks with these ids, and a script then moves it into place.
    let is_streamed = |part: Node| part.attr("id").is_some_and(|id| id.starts_with("S:"));
    node.attr("hidden").is_some_and(|value| value.eq_ignore_ascii_case("until-found"))
        || is_streamed(node)
        || (node.name() == "table" && node.descendants().take(2).any(is_streamed))
}

impl Node<'_> {
    /// A closed tab or accordion section is content: any reader can open it.
    pub(crate) fn is_closed_panel(self) -> bool {
        is_tab_panel(self) || is_accordion_panel(self)
    }
}

fn is_tab_panel(node: Node) -> bool {
    if node.attr("role") == Some("tabpanel") || node.has_class_word(&["tabpanel"]) {
        return true;
    }
    let is_named = |part: Node| part.has_class_word(&["tab", "tabs", "tabcontent"]);
    let is_tab = |part: Node| {
        part.name() == node.name() && (is_named(part) || part.parent().is_some_and(is_named) || is_controlled(part))
    };
    // Panels come in sets, of one class.
    let is_like = |near: &Node| near.classes().next() == node.classes().next();
    let mut like = node.preceding_siblings().take(2).chain(node.following_siblings().take(2)).filter(is_like);
    matches!(node.name(), "div" | "section" | "li") && like.any(is_tab) && is_tab(node)
}

/// Whether a link or a button says that it opens this element.
fn is_controlled(node: Node) -> bool {
    let document = node.document();
    node.attr("id").is_some_and(|id| document.controlled_ids.get_or_init(|| document.controlled_ids()).contains(id))
}

/// It takes a control that opens it: a role or a name alone would let a page pass off any hidden text as a panel.
fn is_accordion_panel(node: Node) -> bool {
    const ACCORDION: [&str; 7] = ["accordion", "collapsible", "collapse", "collapsed", "faq", "spoiler", "toggle"];
    let before = node.preceding_siblings().find(|near| near.is_element());
    let is_named = node.and_ancestors().take(2).any(|near| near.has_class_word(&ACCORDION));
    let opener = || before.into_iter().flat_map(|it| [it].into_iter().chain(it.descendants().take(MAX_OPENER_NODES)));
    let expands = || opener().any(|part| part.attr("aria-expanded").is_some());
    let is_heading = |part: Node| part.heading_level().is_some() || part.name() == "dt";
    let opens = |part: Node| {
        is_heading(part)
            || matches!(part.name(), "button" | "label" | "summary")
            || part.has_class_word(&ACCORDION)
            || part.has_class_word(&["question", "title", "header", "heading", "trigger"])
    };
    if !is_named && node.attr("role") != Some("region") && node.attr("aria-labelledby").is_none() {
        return expands() && opener().any(is_heading);
    }
    expands() || (is_named && opener().any(opens)) || is_controlled(node)
}
