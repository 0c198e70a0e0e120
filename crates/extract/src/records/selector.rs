//! Writing selectors that are short, and likely to hold on the next page and the next day.

use std::collections::{BTreeMap, HashMap, HashSet};

use crate::dom::{Document, Node, Selector, identifier};
use crate::text::name_words;

/// How many levels above the items are tried as anchors.
const ANCHOR_LEVELS: usize = 5;

/// The attributes, besides `class`, that say what an element is.
const NAMING_ATTRIBUTES: [&str; 4] = ["itemprop", "data-testid", "data-test", "role"];

/// How often each class, and each value of a naming attribute, is used in a document.
pub(super) struct ClassCounts<'a>(HashMap<&'a str, usize>);

/// Whether a class, by its look, was made by a tool and changes with the next build.
pub(super) fn is_generated(class: &str) -> bool {
    let is_hash = |part: &str| {
        let letters = part.chars().filter(char::is_ascii_alphabetic).count();
        let mixes_digits =
            letters > 0 && letters < part.len() && part.trim_end_matches(|c: char| c.is_ascii_digit()).len() > letters;
        part.len() >= 5 && (mixes_digits || letters * 2 < part.len() || name_words(part).count() * 3 > part.len())
    };
    // CSS modules end in a hash of five characters.
    let has_suffix = class
        .rsplit_once("__")
        .is_some_and(|(_, last)| last.len() <= 6 && last.contains(|c: char| c.is_ascii_uppercase()));
    has_suffix || class.starts_with("css-") || class.starts_with("sc-") || class.split(['-', '_']).any(is_hash)
}

/// Whether a class is about looks or state, and says nothing of what the element is.
pub(super) fn is_utility(class: &str) -> bool {
    const STYLES: &str = " active align bg block bold border btn center clearfix col color d even first flex float font gap grid h hidden inline \
        is items justify last leading left line m max mb min ml mr mt mx my odd overflow p pb pl pr pt px py relative absolute right rounded \
        selected shadow small space truncate w ";
    let first = class.split('-').next().unwrap_or_default();
    class.contains([':', '[', '/', '!']) || STYLES.contains(&format!(" {first} ")) || class.starts_with("text-")
}

impl<'a> ClassCounts<'a> {
    pub fn of(document: &'a Document) -> Self {
        let mut uses = HashMap::new();
        document.body().descendants().flat_map(Node::classes).for_each(|class| *uses.entry(class).or_default() += 1);
        let attributes = document.body().descendants().flat_map(Node::attrs);
        for (_, value) in attributes.filter(|(name, _)| NAMING_ATTRIBUTES.contains(name)) {
            *uses.entry(value).or_default() += 1;
        }
        Self(uses)
    }

    pub fn is_common(&self, name: &str) -> bool {
        self.0.get(name).is_some_and(|&uses| uses > 1)
    }

    /// The classes that this element shares with some other.
    pub fn common_classes<'n>(&self, node: Node<'n>) -> impl Iterator<Item = &'n str> {
        node.classes().filter(|class| self.is_common(class))
    }

    /// Selectors that match every one of `nodes`, the most meaningful first. The last is the bare tag.
    pub fn descriptions(&self, nodes: &[Node]) -> Vec<String> {
        let first = nodes[0];
        let tag = if nodes.iter().all(|node| node.name() == first.name()) {
            identifier(first.name())
        } else {
            "*".to_owned()
        };
        let mut classes: Vec<&str> = first
            .classes()
            .take(30)
            .filter(|class| nodes.iter().all(|node| node.classes().any(|c| c == *class)))
            .collect();
        classes.sort_by_key(|class| (is_utility(class), is_generated(class)));
        let shared = |name: &str| {
            first.filled_attr(name).filter(|value| nodes.iter().all(|node| node.attr(name) == Some(value)))
        };
        let is_plain = |value: &&str| value.chars().all(|c| c.is_ascii_alphanumeric() || "-_".contains(c));
        let by_id =
            shared("id").filter(|id| !is_generated(id) && is_plain(id)).map(|id| format!("{tag}#{}", identifier(id)));
        let by_attribute = NAMING_ATTRIBUTES
            .into_iter()
            .filter_map(|name| Some(format!("{tag}[{name}=\"{}\"]", shared(name).filter(is_plain)?)));
        let by_class = |class: &&str| format!("{tag}.{}", identifier(class));
        let (meaningful, others) =
            classes.split_at(classes.iter().take_while(|class| !is_utility(class) && !is_generated(class)).count());
        let meaningful = meaningful.iter().take(3).map(by_class);
        by_id
            .into_iter()
            .chain(meaningful)
            .chain(by_attribute)
            .chain(others.iter().take(2).map(by_class))
            .chain([tag.clone()])
            .collect()
    }

    /// A selector for exactly these items, or the nearest that can be had.
    pub fn selector_for(&self, items: &[Node]) -> String {
        let mut by_depth: BTreeMap<usize, Vec<Node>> = BTreeMap::new();
        items.iter().for_each(|&item| by_depth.entry(item.ancestors().count()).or_default().push(item));
        let mut parts: Vec<String> = by_depth.values().map(|section| self.selector_among(section, items)).collect();
        parts.dedup();
        parts.join(", ")
    }

    /// A selector for `items`, all at one depth, that matches nothing outside `allowed` if that can be done.
    fn selector_among(&self, items: &[Node], allowed: &[Node]) -> String {
        let root = items[0].document().root();
        let same_tag: Vec<Node> = root.shown().filter(|node| node.name() == items[0].name()).collect();
        let wanted: HashSet<usize> = allowed.iter().map(|item| item.index()).collect();
        let extras = |css: &String| {
            Selector::parse(css).map_or(usize::MAX, |selector| {
                selector.among(root, same_tag.iter().copied()).filter(|node| !wanted.contains(&node.index())).count()
            })
        };
        let own = self.descriptions(items);
        let mut options = own.clone();
        let (mut level, mut between) = (items.to_vec(), String::new());
        for _ in 0..ANCHOR_LEVELS {
            level = level.iter().filter_map(|node| node.parent()).filter(|node| node.is_element()).collect();
            level.dedup();
            if level.is_empty() {
                break;
            }
            let mut anchors = self.descriptions(&level);
            let tag = anchors[anchors.len() - 1].clone();
            options.extend(anchors.drain(..).map(|anchor| format!("{anchor} > {between}{}", own[0])));
            if let [only] = level[..] {
                options.push(format!("{} > {between}{}", only.path(), own[0]));
            }
            between = format!("{tag} > {between}");
        }
        // A selector that outlives this page comes before one that does not.
        options.sort_by_key(|css| {
            (css.starts_with("html >"), css.split(['.', ' ']).any(is_generated), !css.contains(['.', '#', '[']))
        });
        let mut best = (usize::MAX, String::new());
        for css in options {
            match extras(&css) {
                0 => return css,
                count if count < best.0 => best = (count, css),
                _ => {}
            }
        }
        // What is left are siblings of another shape, such as a header row or an advertisement.
        let has_all = |part: &String| {
            Selector::parse(part).is_ok_and(|part| items.iter().all(|&item| part.below(item).next().is_some()))
        };
        let parts = items[0]
            .shown()
            .filter(|node| node.is_element())
            .take(20)
            .map(|node| self.descriptions(&[node]).swap_remove(0));
        let narrowed =
            parts.filter(has_all).map(|part| format!("{}:has({part})", best.1)).map(|css| (extras(&css), css));
        narrowed
            .min_by_key(|(count, _)| *count)
            .filter(|(count, _)| *count < best.0)
            .map_or(best.1.clone(), |(_, css)| css)
    }
}
