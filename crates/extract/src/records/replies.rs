//! Threaded lists, whose items hold or are followed by more items at a greater depth.

use std::collections::HashSet;

use super::detect::Shape;
use super::selector::ClassCounts;
use crate::dom::{Display, Node};

/// How similar in shape a post and a reply are, at the least.
const MIN_SIMILARITY: f32 = 0.6;
/// An item with fewer parts is too plain to tell a reply from a part of it.
const MIN_PARTS: f32 = 5.0;

/// The items with every post of their thread, in document order. Any other list stays as it is.
pub(super) fn with_replies<'a>(items: Vec<Node<'a>>, class_counts: &ClassCounts) -> Vec<Node<'a>> {
    let mut posts = similar_posts(&items, class_counts);
    let depth = |node: Node| node.ancestors().count();
    let level = depth(items[0]);
    let parents = |nodes: &[Node]| nodes.iter().filter_map(|node| node.parent()).map(Node::index).collect();
    let lies_in =
        |node: Node, containers: &HashSet<usize>| node.ancestors().any(|above| containers.contains(&above.index()));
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

/// The elements anywhere on the page that are named and shaped as the items are, leaving aside the replies within each.
fn similar_posts<'a>(items: &[Node<'a>], class_counts: &ClassCounts) -> Vec<Node<'a>> {
    let first = items[0];
    let class = |node: Node<'a>| class_counts.common_classes(node).next();
    let opening = |node: Node<'a>| node.shown_elements().next().and_then(|part| Some((part.name(), class(part)?)));
    let (own_class, own_opening) = (class(first), opening(first));
    let is_named_alike = |node: Node<'a>| {
        node.name() == first.name()
            && (own_class.map_or_else(|| class(node).is_none(), |own| node.classes().any(|other| other == own))
                || (own_opening.is_some() && opening(node) == own_opening))
    };
    let own_shape = |post: Node<'a>| {
        let parts = post.descendants_where(|part| {
            let is_emphasis = part.parent().is_some_and(|parent| parent.name() == "p");
            !(matches!(part.display(), Display::None | Display::Text) || is_emphasis || is_named_alike(part))
        });
        let mut shape = Shape::default();
        [post].into_iter().chain(parts).for_each(|part| shape.add_element(part, class_counts));
        shape
    };
    let models = [first, items[items.len() - 1]].map(own_shape);
    let has_similar_shape = |shape: Shape| {
        shape.size() >= MIN_PARTS && models.iter().any(|model| model.similarity(shape) >= MIN_SIMILARITY)
    };
    first.document().body().shown().filter(|&node| is_named_alike(node) && has_similar_shape(own_shape(node))).collect()
}
