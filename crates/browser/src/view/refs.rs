//! Refs: numbers that are never reused, each tied to one element.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::identity::{Comparison, Identity, LastSeen, Relation, distinctive_words, hash_of, route_of, without_counts};
use super::{Line, Ref, View};
use crate::util::{HashMap, HashSet};

/// How many refs that are no longer in view are remembered, to rebind or explain them.
const MAX_ABSENT: usize = 10_000;
/// How many absent controls of its name a new one is compared with, if none has its row label.
const MAX_COMPARED_NAMESAKES: usize = 50;

/// One tab's refs. The tabs of a session share the counter.
#[derive(Debug, Default)]
pub(crate) struct Refs {
    counter: Arc<AtomicU64>,
    bound: BTreeMap<Ref, LastSeen>,
    /// Those of the last view, in the order of its identities.
    latest: Vec<Ref>,
}

impl Refs {
    pub fn new(counter: Arc<AtomicU64>) -> Self {
        Self { counter, ..Self::default() }
    }

    /// What a ref stood for, if it was given in this tab.
    pub fn identity(&self, reference: Ref) -> Option<&Identity> {
        self.bound.get(&reference).map(|last_seen| &last_seen.identity)
    }

    /// Gives every control and group of `view` its ref. `last_view` is the view that the caller last saw.
    pub fn bind(&mut self, view: &mut View, last_view: Option<&View>) {
        let route = route_of(&view.url);
        let identities = view.identities();
        let mut newest_nodes = HashMap::<_, u32>::default();
        for node in view.lines.iter().map(|line| line.node).chain(identities.iter().map(|identity| identity.node)) {
            let newest = newest_nodes.entry(node.document).or_default();
            *newest = node.number.max(*newest);
        }
        // A change of text alone leaves every identity as it was.
        let is_as_before = |(new, reference): (&Identity, &Ref)| {
            let old = &self.bound[reference];
            old.identity == *new && old.route == route && old.newest_node == newest_nodes[&new.node.document]
        };
        if identities.len() == self.latest.len() && identities.iter().zip(&self.latest).all(is_as_before) {
            return view.set_refs(&self.latest);
        }

        let mut assigned = self.known_refs(view, &identities, last_view);
        for index in numbering_order(view, &assigned) {
            assigned[index] = Some(Ref(self.counter.fetch_add(1, Ordering::Relaxed) + 1));
        }
        let assigned: Vec<_> = assigned.into_iter().flatten().collect();
        view.set_refs(&assigned);
        self.latest.clone_from(&assigned);
        for (identity, &reference) in identities.into_iter().zip(&assigned) {
            let newest_node = newest_nodes[&identity.node.document];
            self.bound.insert(reference, LastSeen { identity, route, newest_node });
        }
        let surplus = self.bound.len().saturating_sub(assigned.len() + MAX_ABSENT);
        if surplus > 0 {
            let present: HashSet<_> = assigned.into_iter().collect();
            self.bound.extract_if(.., |reference, _| !present.contains(reference)).take(surplus).for_each(drop);
        }
    }

    /// Binds a view of one element. What `whole` has too keeps its ref from there, where its place is known.
    pub fn bind_part(&mut self, part: &mut View, whole: &View) {
        let controls: HashMap<_, _> = whole.controls().map(|control| (control.node, control)).collect();
        let groups: HashMap<_, _> = whole.groups.iter().map(|it| ((it.node, &it.role), it.reference)).collect();
        let is_all_known = part.controls().all(|control| controls.contains_key(&control.node));
        if !is_all_known {
            self.bind(part, None);
        }
        for control in part.lines.iter_mut().flat_map(Line::controls_mut) {
            if let Some(&known) = controls.get(&control.node) {
                *control = known.clone();
            }
        }
        for group in &mut part.groups {
            match groups.get(&(group.node, &group.role)) {
                Some(&reference) => group.reference = reference,
                None if is_all_known => group.reference = Ref(self.counter.fetch_add(1, Ordering::Relaxed) + 1),
                None => {}
            }
        }
    }

    /// For each identity, the ref that it has had before, if any.
    fn known_refs(&self, view: &View, identities: &[Identity], last_view: Option<&View>) -> Vec<Option<Ref>> {
        let mut by_node: Vec<_> =
            self.bound.iter().map(|(&reference, old)| (old.identity.node, reference, old)).collect();
        by_node.sort_by_key(|&(node, ..)| node);
        let last_seen_of = |new: &Identity| {
            let from_first = &by_node[by_node.partition_point(|&(node, ..)| node < new.node)..];
            let count = from_first.iter().take_while(|&&(node, ..)| node == new.node).count();
            from_first[..count].iter().map(|&(_, reference, old)| (reference, old))
        };
        let is_steady = |new: &&Identity| {
            new.has_loose_namesakes() && last_seen_of(new).any(|(_, old)| old.identity.row_label == new.row_label)
        };
        let old_texts = self.bound.values().flat_map(|old| [&*old.identity.row_label, &*old.identity.name]);
        let comparison = Comparison {
            view,
            route: route_of(&view.url),
            steady_names: identities.iter().filter(is_steady).map(|new| &*new.name).collect(),
            distinctive_words: LazyCell::new(|| distinctive_words(old_texts)),
        };

        let mut taken = HashSet::with_capacity_and_hasher(identities.len(), Default::default());
        let mut assigned = vec![None; identities.len()];
        for (new, slot) in identities.iter().zip(&mut assigned) {
            let same = last_seen_of(new).rfind(|(_, old)| comparison.relation(old, new) == Relation::SameNode);
            *slot = same.map(|(reference, _)| reference).filter(|&reference| taken.insert(reference));
        }
        if !assigned.contains(&None) {
            return assigned;
        }
        if let Some(last_view) = last_view {
            for (index, reference) in
                view.repeats_from(last_view).iter().flat_map(|it| it.carried_refs(view, last_view))
            {
                if assigned[index].is_none() && taken.insert(reference) {
                    assigned[index] = Some(reference);
                }
            }
        }

        // Equal row labels are looked up first, so that a redrawn table is not compared with itself row by row.
        let name_key =
            |it: &Identity| hash_of((it.node.document, &it.role, without_counts(&it.name), it.place.regions));
        let mut by_name = HashMap::<_, Vec<_>>::default();
        let mut by_label = HashMap::<_, Vec<_>>::default();
        for (&reference, old) in self.bound.iter().filter(|(reference, _)| !taken.contains(reference)) {
            let key = name_key(&old.identity);
            by_name.entry(key).or_default().push((reference, old));
            by_label.entry((key, old.identity.row_key())).or_default().push((reference, old));
        }
        for by_row in [true, false] {
            for (new, slot) in identities.iter().zip(&mut assigned).filter(|(_, slot)| slot.is_none()) {
                let key = name_key(new);
                let candidates = if by_row { by_label.get(&(key, new.row_key())) } else { by_name.get(&key) };
                for &(reference, old) in candidates.into_iter().flatten().rev().take(MAX_COMPARED_NAMESAKES) {
                    if comparison.relation(old, new) == Relation::Redrawn && taken.insert(reference) {
                        *slot = Some(reference);
                        break;
                    }
                }
            }
        }
        assigned
    }
}

/// The indexes into [`View::identities`] of those with no ref yet, in the order in which they are numbered. The refs of
/// lists and sections are seldom shown, so they come last.
fn numbering_order(view: &View, assigned: &[Option<Ref>]) -> Vec<usize> {
    let controls = view.controls_with_lines().map(|(at, _)| (false, at, true));
    let groups = view.groups.iter().map(|group| (!group.is_region(), group.lines.start, false));
    let mut order: Vec<_> =
        controls.chain(groups).zip(0..assigned.len()).filter(|&(_, index)| assigned[index].is_none()).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, index)| index).collect()
}

impl View {
    /// Takes a ref for each of [`View::identities`]. A line that has its refs already stays shared.
    fn set_refs(&mut self, mut refs: &[Ref]) {
        for line in &mut self.lines {
            let (own, rest) = refs.split_at(line.controls().count());
            refs = rest;
            if !line.controls().map(|control| &control.reference).eq(own) {
                line.controls_mut().zip(own).for_each(|(control, &reference)| control.reference = reference);
            }
        }
        self.groups.iter_mut().zip(refs).for_each(|(group, &reference)| group.reference = reference);
    }
}
