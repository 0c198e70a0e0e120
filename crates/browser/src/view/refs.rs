//! Refs: numbers that are never reused, each tied to one element by its node, role, name and row.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Control, Group, Kind, Line, Ref, View};
use crate::script::{NodeId, Role};

/// How many refs that are no longer in view are remembered, to rebind or explain them.
const MAX_ABSENT: usize = 10_000;
/// How many boilerplate regions of a page are compared with those of the last one.
const MAX_COMPARED_REGIONS: usize = 20;

/// What a ref stands for.
#[derive(Clone, Debug)]
pub(crate) struct Identity {
    pub role: Role,
    pub name: String,
    node: NodeId,
    /// The block of its line.
    block: NodeId,
    row_label: String,
    /// Whether its name alone does not say which record it is for.
    needs_row_label: bool,
}

impl Identity {
    fn is_same_record(&self, old: &Self) -> bool {
        let label_is_irrelevant = !old.needs_row_label && (old.row_label.is_empty() || !self.needs_row_label);
        label_is_irrelevant || self.row_label == old.row_label
    }

    /// Whether it keeps the ref that `old`, which is of the same node, had.
    fn continues(&self, old: &Self) -> bool {
        // Keep the ref when its same-named siblings are removed.
        let lost_its_duplicates = old.row_label.is_empty() && !self.needs_row_label;
        self.role == old.role && self.name == old.name && (self.is_same_record(old) || lost_its_duplicates)
    }

    /// Whether it is what the page has drawn in place of the node of `old`, which has the same role and name.
    fn replaces(&self, old: &Binding) -> bool {
        // A button that appears in another block that already existed belongs to that block, and is not the old one.
        let in_same_place = self.block == old.identity.block || self.row_label == old.identity.row_label;
        let in_new_block = self.block.number > old.newest_block;
        (in_same_place || in_new_block) && self.is_same_record(&old.identity)
    }
}

#[derive(Clone, Debug)]
struct Binding {
    identity: Identity,
    /// The address, without query or fragment, of the page where it was last seen.
    route: Arc<str>,
    /// The highest number of a block in its document then.
    newest_block: u32,
}

/// One tab's refs. The tabs of a session share the counter.
#[derive(Debug, Default)]
pub(crate) struct Refs {
    counter: Arc<AtomicU64>,
    bound: BTreeMap<Ref, Binding>,
}

impl Refs {
    pub fn new(counter: Arc<AtomicU64>) -> Self {
        Self { counter, bound: BTreeMap::new() }
    }

    /// What a ref stood for, if it was given in this tab.
    pub fn identity(&self, reference: Ref) -> Option<&Identity> {
        self.bound.get(&reference).map(|binding| &binding.identity)
    }

    /// Gives every control and group of `view` its ref. `last_view` is the view that the caller last saw.
    pub fn bind(&mut self, view: &mut View, last_view: Option<&View>) {
        let route: Arc<str> = view.url.split(['?', '#']).next().unwrap_or_default().into();
        let identities = identities(view);
        let mut assigned = self.refs_of_same_nodes(&identities);
        let mut taken: HashSet<_> = assigned.iter().flatten().copied().collect();
        if let Some(last_view) = last_view {
            for (index, reference) in carried_over(view, last_view) {
                if assigned[index].is_none() && taken.insert(reference) {
                    assigned[index] = Some(reference);
                }
            }
        }
        if assigned.contains(&None) {
            self.rebind(&identities, &mut assigned, &taken, &route);
        }
        for index in numbering_order(view) {
            assigned[index].get_or_insert_with(|| Ref(self.counter.fetch_add(1, Ordering::Relaxed) + 1));
        }

        let mut newest_blocks = HashMap::<_, u32>::new();
        for line in &view.lines {
            let newest = newest_blocks.entry(line.node.document).or_default();
            *newest = line.node.number.max(*newest);
        }
        let mut present = HashSet::new();
        for ((slot, identity), reference) in slots(view).zip(identities).zip(assigned) {
            *slot = reference.unwrap_or_default();
            present.insert(*slot);
            let newest_block = newest_blocks.get(&identity.block.document).copied().unwrap_or_default();
            self.bound.insert(*slot, Binding { identity, route: route.clone(), newest_block });
        }
        let surplus = self.bound.len().saturating_sub(present.len() + MAX_ABSENT);
        self.bound.extract_if(.., |reference, _| !present.contains(reference)).take(surplus).for_each(drop);
    }

    /// For each identity, the ref that its node already has, if it is still the same thing.
    fn refs_of_same_nodes(&self, identities: &[Identity]) -> Vec<Option<Ref>> {
        let mut by_node = HashMap::<_, Vec<_>>::new();
        for (&reference, old) in &self.bound {
            by_node.entry(old.identity.node).or_default().push((reference, &old.identity));
        }
        let ref_of = |new: &Identity| {
            let (reference, _) = by_node.get(&new.node)?.iter().rfind(|(_, old)| new.continues(old))?;
            Some(*reference)
        };
        identities.iter().map(ref_of).collect()
    }

    /// Binds a view of one element. Its controls are as `whole` has them, where their duplicates and rows are known.
    pub fn bind_part(&mut self, part: &mut View, whole: &View) {
        let known: HashMap<_, _> = whole.controls().map(|control| (control.node, control)).collect();
        for control in part.lines.iter_mut().flat_map(Line::controls_mut) {
            if let Some(&known) = known.get(&control.node) {
                *control = known.clone();
            }
        }
        self.bind(part, None);
    }

    /// A ref whose node was replaced passes to the one element of its role and name, on the same page and row.
    fn rebind(&self, identities: &[Identity], assigned: &mut [Option<Ref>], taken: &HashSet<Ref>, route: &Arc<str>) {
        let mut name_counts = HashMap::<_, u32>::new();
        for new in identities {
            *name_counts.entry((&new.role, &new.name)).or_default() += 1;
        }
        let mut absent = HashMap::<_, Vec<_>>::new();
        for (&reference, old) in &self.bound {
            if !taken.contains(&reference) && old.route == *route {
                let Identity { node, role, name, .. } = &old.identity;
                absent.entry((node.document, role, name)).or_default().push((reference, old));
            }
        }
        for (new, slot) in identities.iter().zip(assigned) {
            if slot.is_none()
                && name_counts[&(&new.role, &new.name)] == 1
                && let Some(candidates) = absent.get(&(new.node.document, &new.role, &new.name))
                && let Some((reference, _)) = candidates.iter().rfind(|(_, old)| new.replaces(old))
            {
                *slot = Some(*reference);
            }
        }
    }
}

/// Controls, then groups: the order of [`slots`].
fn identities(view: &View) -> Vec<Identity> {
    let controls = view.controls_with_lines().map(|(at, control)| {
        let Control { role, name, row_label, node, has_duplicate, .. } = control.clone();
        let line = &view.lines[at];
        // A name with a number in it, or a link's, already says which record it is for.
        let generic = role == Role::Button && !name.contains(|c: char| c.is_ascii_digit());
        let needs_row_label = has_duplicate || (generic && matches!(line.kind, Kind::Row | Kind::Item));
        Identity { role, name, node, block: line.node, row_label, needs_row_label }
    });
    let groups = view.groups.iter().map(|Group { role, name, node, .. }| Identity {
        role: role.clone(),
        name: name.clone(),
        node: *node,
        block: *node,
        row_label: String::new(),
        needs_row_label: false,
    });
    controls.chain(groups).collect()
}

/// The indexes into [`identities`] in the order in which they are numbered. The refs of lists and sections are seldom shown,
/// so they come last.
fn numbering_order(view: &View) -> Vec<usize> {
    let controls = view.controls_with_lines().map(|(at, _)| (false, at, true));
    let groups = view.groups.iter().map(|group| (!group.is_region(), group.lines.start, false));
    let mut order: Vec<_> = controls.chain(groups).zip(0..).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, index)| index).collect()
}

fn slots(view: &mut View) -> impl Iterator<Item = &mut Ref> {
    let controls = view.lines.iter_mut().flat_map(Line::controls_mut).map(|control| &mut control.reference);
    controls.chain(view.groups.iter_mut().map(|group| &mut group.reference))
}

/// Replies say of a menu only that it is the same as on the last page, so its refs must go on working there.
/// Returns the index of each in [`identities`].
fn carried_over(view: &View, last_view: &View) -> Vec<(usize, Ref)> {
    let controls_before = |line: usize| view.lines[..line].iter().flat_map(Line::controls).count();
    let mut carried = Vec::new();
    for (index, old) in view.repeated_boilerplate(last_view) {
        carried.push((controls_before(view.lines.len()) + index, old.reference));
        let old_refs =
            last_view.lines[old.lines.clone()].iter().flat_map(Line::controls).map(|control| control.reference);
        carried.extend((controls_before(view.groups[index].lines.start)..).zip(old_refs));
    }
    carried
}

impl View {
    /// The menus, headers and footers that read as they did in `last_view`: the index of each, and the earlier group.
    pub(super) fn repeated_boilerplate<'a>(&self, last_view: &'a View) -> Vec<(usize, &'a Group)> {
        let old_groups = last_view.groups.iter().filter(|group| group.is_boilerplate()).take(MAX_COMPARED_REGIONS);
        let mut unmatched: Vec<_> = old_groups.map(|group| (last_view.signature(group), group)).collect();
        let new_groups = self.groups.iter().enumerate().filter(|(_, group)| group.is_boilerplate());
        let mut repeated = Vec::new();
        for (index, group) in new_groups.take(MAX_COMPARED_REGIONS) {
            let signature = self.signature(group);
            if let Some(position) = unmatched.iter().position(|(old, _)| *old == signature) {
                let (_, old) = unmatched.remove(position);
                repeated.push((index, old));
            }
        }
        repeated
    }

    fn signature(&self, group: &Group) -> String {
        let mut signature = format!("{} {}", group.role, group.name);
        for line in &self.lines[group.lines.clone()] {
            signature += &line.plain();
            for Control { role, href, state, .. } in line.controls() {
                // A link to a place on the page itself, and the mark on the current page's link, differ on each page.
                let fragment = href.strip_prefix(self.url.split('#').next().unwrap_or_default());
                let href = fragment.filter(|rest| rest.starts_with('#')).unwrap_or(href);
                signature.extend([role.as_str(), href, state.trim_end_matches("current"), "\n"]);
            }
        }
        signature
    }
}
