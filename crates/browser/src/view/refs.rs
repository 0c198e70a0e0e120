//! Refs: numbers that are never reused, each tied to one element by its node, role, name and row.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Control, Group, Kind, Line, NodeId, Ref, View};

/// How many refs that are no longer in view are remembered, to rebind or explain them.
const MOST_ABSENT: usize = 10_000;

/// What a ref stands for.
#[derive(Clone, Debug)]
pub(crate) struct Identity {
    pub role: String,
    pub name: String,
    node: NodeId,
    /// The block of its line.
    block: NodeId,
    context: String,
    /// Whether its name alone does not say which record it is for.
    needs_context: bool,
}

impl Identity {
    fn is_of_the_same_record_as(&self, old: &Self) -> bool {
        let unknown = !old.needs_context && (old.context.is_empty() || !self.needs_context);
        unknown || self.context == old.context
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

    /// Gives every control and group of `view` its ref. `told` is the view that the caller last saw.
    pub fn bind(&mut self, view: &mut View, told: Option<&View>) {
        let route: Arc<str> = view.url.split(['?', '#']).next().unwrap_or_default().into();
        let items = items_of(view);
        let mut by_node = HashMap::<_, Vec<_>>::new();
        self.bound.iter().for_each(|(&reference, old)| {
            by_node.entry(old.identity.node).or_default().push((reference, &old.identity))
        });
        let unchanged = |item: &Identity| {
            // A twin that nothing told apart is still itself once the others have gone.
            let left_alone = |old: &Identity| old.context.is_empty() && !item.needs_context;
            let same = |old: &Identity| {
                old.role == item.role
                    && old.name == item.name
                    && (item.is_of_the_same_record_as(old) || left_alone(old))
            };
            Some(by_node.get(&item.node)?.iter().rfind(|(_, old)| same(old))?.0)
        };
        let mut given: Vec<_> = items.iter().map(unchanged).collect();
        let mut taken: HashSet<_> = given.iter().flatten().copied().collect();
        for (index, reference) in told.into_iter().flat_map(|told| carried_over(view, told)) {
            if given[index].is_none() && taken.insert(reference) {
                given[index] = Some(reference);
            }
        }
        if given.contains(&None) {
            self.rebind(&items, &mut given, &taken, &route);
        }
        for index in reading_order(view) {
            given[index].get_or_insert_with(|| Ref(self.counter.fetch_add(1, Ordering::Relaxed) + 1));
        }
        let mut present = HashSet::new();
        let mut newest = HashMap::<_, u32>::new();
        for block in view.lines.iter().map(|line| line.node) {
            newest
                .entry(block.document)
                .and_modify(|number| *number = block.number.max(*number))
                .or_insert(block.number);
        }
        for ((slot, identity), given) in slots(view).zip(items).zip(given) {
            *slot = given.unwrap_or_default();
            present.insert(*slot);
            let newest_block = newest.get(&identity.block.document).copied().unwrap_or_default();
            self.bound.insert(*slot, Binding { identity, route: route.clone(), newest_block });
        }
        let surplus = self.bound.len().saturating_sub(present.len() + MOST_ABSENT);
        self.bound.extract_if(.., |reference, _| !present.contains(reference)).take(surplus).for_each(drop);
    }

    /// Binds a view of one element. Its controls are as `whole` has them, where their twins and rows are known.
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
    fn rebind(&self, items: &[Identity], given: &mut [Option<Ref>], taken: &HashSet<Ref>, route: &Arc<str>) {
        let mut namesakes = HashMap::<_, u32>::new();
        items.iter().for_each(|item| *namesakes.entry((&item.role, &item.name)).or_default() += 1);
        let mut absent = HashMap::<_, Vec<_>>::new();
        for (&reference, old) in
            self.bound.iter().filter(|(reference, old)| !taken.contains(reference) && old.route == *route)
        {
            absent
                .entry((old.identity.node.document, &old.identity.role, &old.identity.name))
                .or_default()
                .push((reference, old));
        }
        for (item, given) in
            items.iter().zip(given).filter(|(item, given)| given.is_none() && namesakes[&(&item.role, &item.name)] == 1)
        {
            // A button that turns up beside other words that were there all along belongs to those.
            let redrawn = |old: &Binding| {
                let same_place = item.block == old.identity.block || item.context == old.identity.context;
                (same_place || item.block.number > old.newest_block) && item.is_of_the_same_record_as(&old.identity)
            };
            let candidates = absent.get(&(item.node.document, &item.role, &item.name));
            *given = candidates.and_then(|candidates| Some(candidates.iter().rfind(|(_, old)| redrawn(old))?.0));
        }
    }
}

/// Controls, then groups: the order of [`slots`].
fn items_of(view: &View) -> Vec<Identity> {
    let controls = view.placed_controls().map(|(at, control)| {
        let (Control { role, name, context, node, twin, .. }, line) = (control.clone(), &view.lines[at]);
        // A name with a number in it, or a link's, already says which record it is for.
        let generic = role == "button" && !name.contains(|c: char| c.is_ascii_digit());
        let needs_context = twin || (generic && matches!(line.kind, Kind::Row | Kind::Item));
        Identity { role, name, node, block: line.node, context, needs_context }
    });
    let groups = view.groups.iter().map(|Group { role, name, node, .. }| Identity {
        role: role.clone(),
        name: name.clone(),
        node: *node,
        block: *node,
        context: String::new(),
        needs_context: false,
    });
    controls.chain(groups).collect()
}

/// The places of [`items_of`] in the order in which they are numbered. The refs of runs and sections are seldom shown,
/// so they come last.
fn reading_order(view: &View) -> Vec<usize> {
    let controls = view.placed_controls().map(|(at, _)| (false, at, true));
    let groups = view.groups.iter().map(|group| (group.is_run() || group.is_section(), group.lines.start, false));
    let mut order: Vec<_> = controls.chain(groups).zip(0..).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, index)| index).collect()
}

fn slots(view: &mut View) -> impl Iterator<Item = &mut Ref> {
    let controls = view.lines.iter_mut().flat_map(Line::controls_mut).map(|control| &mut control.reference);
    controls.chain(view.groups.iter_mut().map(|group| &mut group.reference))
}

/// Replies say of a menu only that it is the same as on the last page, so its refs must go on working there.
/// Gives the place of each in [`items_of`].
fn carried_over(view: &View, told: &View) -> Vec<(usize, Ref)> {
    let before = |line: usize| view.lines[..line].iter().flat_map(Line::controls).count();
    let mut carried = Vec::new();
    for (index, old) in view.repeated_furniture(told) {
        carried.push((before(view.lines.len()) + index, old.reference));
        let old_refs = told.lines[old.lines.clone()].iter().flat_map(Line::controls).map(|control| control.reference);
        carried.extend((before(view.groups[index].lines.start)..).zip(old_refs));
    }
    carried
}

impl View {
    /// The menus, headers and footers that read as they did in `told`: the index of each, and its earlier self.
    pub(super) fn repeated_furniture<'a>(&self, told: &'a View) -> Vec<(usize, &'a Group)> {
        let furniture = |view: &'a View| view.groups.iter().filter(|group| group.is_furniture()).take(20);
        let mut earlier: Vec<_> = furniture(told).map(|group| (told.signature(group), group)).collect();
        let current = self.groups.iter().enumerate().filter(|(_, group)| group.is_furniture()).take(20);
        let repeated = current.filter_map(|(index, group)| {
            let signature = self.signature(group);
            Some((index, earlier.remove(earlier.iter().position(|(old, _)| *old == signature)?).1))
        });
        repeated.collect()
    }

    fn signature(&self, group: &Group) -> String {
        let mut signature = format!("{} {}", group.role, group.name);
        for line in &self.lines[group.lines.clone()] {
            signature += &line.plain();
            for Control { role, href, state, .. } in line.controls() {
                // A link to a place on the page itself, and the mark on the current page's link, differ on each page.
                let fragment = href.strip_prefix(self.url.split('#').next().unwrap_or_default());
                let href = fragment.filter(|rest| rest.starts_with('#')).unwrap_or(href);
                signature.extend([role, href, state.trim_end_matches("current"), "\n"]);
            }
        }
        signature
    }
}
