//! Threaded lists, whose items hold or are followed by more items at a greater depth.

use std::collections::HashSet;

use super::detect::Build;
use super::selector::Vocabulary;
use crate::dom::{Display, Node};

/// How alike in build a post and a reply are, at the least.
const LEAST_LIKENESS: f32 = 0.6;
/// An item with fewer parts is too plain to tell a reply from a part of it.
const LEAST_PARTS: f32 = 5.0;

/// The items with every post of their thread, in document order. Any other list stays as it is.
pub(super) fn with_replies<'a>(items: Vec<Node<'a>>, vocabulary: &Vocabulary) -> Vec<Node<'a>> {
    let mut posts = like_posts(&items, vocabulary);
    let depth = |node: Node| node.ancestors().count();
    let level = depth(items[0]);
    let parents = |nodes: &[Node]| nodes.iter().filter_map(|node| node.parent()).map(Node::index).collect();
    let lies_in = |node: Node, holders: &HashSet<usize>| node.ancestors().any(|above| holders.contains(&above.index()));
    // A reply lies somewhere in the element that holds the post that it answers. The items may be either.
    let around_items: HashSet<usize> = parents(&items);
    let replies = posts.iter().copied().filter(|&post| depth(post) > level && lies_in(post, &around_items));
    let answered = posts.iter().copied().filter(|&post| {
        depth(post) < level && post.index() < items[0].index() && post.parent().is_some_and(|it| it.contains(items[0]))
    });
    let Some(start) = answered.chain(replies.take(1).map(|_| items[0])).next() else { return items };
    // A post that is wrapped with its replies has the other posts for cousins.
    let holds_thread = |above: &Node| {
        above.contains(items[items.len() - 1])
            && posts.iter().any(|&post| post != start && above.contains(post) && depth(post) == depth(start))
    };
    let whole = start.ancestors().take(3).find(holds_thread).or(start.parent());
    posts.retain(|&post| whole.is_some_and(|whole| whole.contains(post)));
    posts.extend(items);
    posts.sort_by_key(|post| post.index());
    posts.dedup();
    posts
}

/// The elements anywhere on the page that are named and built as the items are, leaving aside the replies within each.
fn like_posts<'a>(items: &[Node<'a>], vocabulary: &Vocabulary) -> Vec<Node<'a>> {
    let first = items[0];
    let class = |node: Node<'a>| vocabulary.common_classes(node).next();
    let opening = |node: Node<'a>| node.shown_elements().next().and_then(|part| Some((part.name(), class(part)?)));
    let (own_class, own_opening) = (class(first), opening(first));
    let is_named_alike = |node: Node<'a>| {
        node.name() == first.name()
            && (own_class.map_or_else(|| class(node).is_none(), |own| node.classes().any(|other| other == own))
                || (own_opening.is_some() && opening(node) == own_opening))
    };
    let own_build = |post: Node<'a>| {
        let parts = post.descendants_where(|part| {
            let is_stress = part.parent().is_some_and(|parent| parent.name() == "p");
            !(matches!(part.display(), Display::None | Display::Text) || is_stress || is_named_alike(part))
        });
        let mut build = Build::default();
        [post].into_iter().chain(parts).for_each(|part| build.add_element(part, vocabulary));
        build
    };
    let models = [first, items[items.len() - 1]].map(own_build);
    let is_built_alike = |build: Build| {
        build.size() >= LEAST_PARTS && models.iter().any(|model| model.likeness(build) >= LEAST_LIKENESS)
    };
    first.document().body().shown().filter(|&node| is_named_alike(node) && is_built_alike(own_build(node))).collect()
}
