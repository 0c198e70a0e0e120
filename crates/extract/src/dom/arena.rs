//! The mutable tree that html5ever builds, before it is frozen into a [`super::Document`].

use std::borrow::Cow;
use std::cell::{Cell, Ref, RefCell};
use std::collections::HashMap;
use std::iter::successors;

use html5ever::interface::{ElementFlags, NodeOrText, QuirksMode, TreeSink};
use html5ever::tendril::StrTendril;
use html5ever::{Attribute, QualName, local_name, ns};

/// The document's own slot. No link but `parent` can lead to it, so elsewhere it means "none".
pub(super) const ROOT: u32 = 0;
/// The handle given to comments, which are never inserted. As a `parent` it means "none".
const DROPPED: u32 = u32::MAX;

pub(super) struct Slot {
    pub name: QualName,
    pub attributes: Vec<Attribute>,
    pub text: Option<StrTendril>,
    pub parent: u32,
    pub first: u32,
    pub next: u32,
    last: u32,
    previous: u32,
}

impl Slot {
    fn new(name: QualName, attributes: Vec<Attribute>, text: Option<StrTendril>) -> Self {
        Self { name, attributes, text, parent: DROPPED, first: ROOT, next: ROOT, last: ROOT, previous: ROOT }
    }

    fn unnamed(text: Option<StrTendril>) -> Self {
        Self::new(QualName::new(None, ns!(), local_name!("")), Vec::new(), text)
    }

    pub fn attr(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|attribute| &*attribute.name.local == name).map(|attribute| &*attribute.value)
    }

    fn is_shadow_root(&self) -> bool {
        self.name.local == local_name!("template") && self.attr("shadowrootmode").is_some()
    }
}

pub(super) struct Slots(pub Vec<Slot>);

impl Slots {
    pub fn get(&self, id: u32) -> &Slot {
        &self.0[id as usize]
    }

    pub fn get_mut(&mut self, id: u32) -> &mut Slot {
        &mut self.0[id as usize]
    }

    fn add(&mut self, slot: Slot) -> u32 {
        self.0.push(slot);
        self.0.len() as u32 - 1
    }

    /// `id` and the elements above it.
    pub fn ancestors_and_self(&self, id: u32) -> impl Iterator<Item = u32> {
        successors(Some(id), |&id| Some(self.get(id).parent).filter(|&above| above != DROPPED && above != ROOT))
    }

    fn children(&self, id: u32) -> Vec<u32> {
        let link = |id: u32| (id != ROOT).then_some(id);
        successors(link(self.get(id).first), |&child| link(self.get(child).next)).collect()
    }

    fn detach(&mut self, id: u32) {
        let &Slot { parent, previous, next, .. } = self.get(id);
        if parent != DROPPED {
            self.link(parent, previous, next);
            self.get_mut(id).parent = DROPPED;
        }
    }

    fn link(&mut self, parent: u32, left: u32, right: u32) {
        match left {
            ROOT => self.get_mut(parent).first = right,
            _ => self.get_mut(left).next = right,
        }
        match right {
            ROOT => self.get_mut(parent).last = left,
            _ => self.get_mut(right).previous = left,
        }
    }

    /// Inserts before `next`, or at the end when that is `ROOT`.
    fn insert(&mut self, parent: u32, next: u32, child: NodeOrText<u32>) {
        let before = |slots: &Self| if next == ROOT { slots.get(parent).last } else { slots.get(next).previous };
        let id = match child {
            NodeOrText::AppendNode(DROPPED) => return,
            NodeOrText::AppendNode(id) => id,
            NodeOrText::AppendText(text) => {
                if let Some(earlier) = &mut self.get_mut(before(self)).text {
                    return earlier.push_tendril(&text);
                }
                self.add(Slot::unnamed(Some(text)))
            }
        };
        self.detach(id);
        self.link(parent, before(self), id);
        self.link(parent, id, next);
        self.get_mut(id).parent = parent;
    }

    fn replace_children(&mut self, parent: u32, children: Vec<u32>) {
        self.children(parent).into_iter().for_each(|old| self.detach(old));
        children.into_iter().for_each(|child| self.insert(parent, ROOT, NodeOrText::AppendNode(child)));
    }

    /// Moves what `from` holds to just before `next`.
    pub fn move_children(&mut self, from: u32, next: u32) {
        let parent = self.get(next).parent;
        if parent != DROPPED {
            self.children(from).into_iter().for_each(|child| self.insert(parent, next, NodeOrText::AppendNode(child)));
        }
    }

    /// Makes `text` all that an element holds.
    pub fn set_text(&mut self, id: u32, text: &str) {
        let text = self.add(Slot::unnamed(Some(text.into())));
        self.replace_children(id, vec![text]);
    }

    /// Shows each declarative shadow root in place of its host's children, which move into their slots.
    pub fn compose_shadow_roots(&mut self) {
        let ids = || 0..self.0.len() as u32;
        let roots: Vec<u32> = ids().filter(|&id| self.get(id).is_shadow_root()).collect();
        if roots.is_empty() {
            return;
        }
        let mut outlets = HashMap::new();
        for id in ids().filter(|&id| self.get(id).name.local == local_name!("slot")) {
            if let Some(root) = self.ancestors_and_self(id).find(|&above| self.get(above).is_shadow_root()) {
                outlets.entry((root, self.get(id).attr("name").unwrap_or_default().to_owned())).or_insert(id);
            }
        }
        for root in roots {
            let host = self.get(root).parent;
            if host == DROPPED {
                continue;
            }
            let mut assigned: HashMap<u32, Vec<u32>> = HashMap::new();
            for child in self.children(host).into_iter().filter(|&child| !self.get(child).is_shadow_root()) {
                let name = self.get(child).attr("slot").unwrap_or_default().to_owned();
                if let Some(&outlet) = outlets.get(&(root, name)) {
                    assigned.entry(outlet).or_default().push(child);
                }
            }
            // These apply within the host alone.
            for sheet in self.children(root) {
                if self.get(sheet).name.local == local_name!("style") {
                    let name = QualName::new(None, ns!(), local_name!("scoped"));
                    self.get_mut(sheet).attributes.push(Attribute { name, value: StrTendril::new() });
                }
            }
            self.replace_children(host, self.children(root));
            assigned.into_iter().for_each(|(outlet, children)| self.replace_children(outlet, children));
        }
    }
}

pub(super) struct Arena {
    pub slots: RefCell<Slots>,
    /// The element made last.
    pub newest: Cell<u32>,
}

impl Arena {
    pub fn with_capacity(capacity: usize) -> Self {
        let mut slots = Vec::with_capacity(capacity);
        slots.push(Slot::unnamed(None));
        Self { slots: RefCell::new(Slots(slots)), newest: Cell::new(ROOT) }
    }
}

impl TreeSink for Arena {
    type Handle = u32;
    type Output = Slots;
    type ElemName<'a> = Ref<'a, QualName>;

    fn finish(self) -> Slots {
        self.slots.into_inner()
    }

    fn parse_error(&self, _: Cow<'static, str>) {}

    fn set_quirks_mode(&self, _: QuirksMode) {}

    fn append_doctype_to_document(&self, _: StrTendril, _: StrTendril, _: StrTendril) {}

    fn get_document(&self) -> u32 {
        ROOT
    }

    fn elem_name<'a>(&'a self, target: &'a u32) -> Ref<'a, QualName> {
        Ref::map(self.slots.borrow(), |slots| &slots.get(*target).name)
    }

    fn create_element(&self, name: QualName, attributes: Vec<Attribute>, _: ElementFlags) -> u32 {
        self.newest.set(self.slots.borrow_mut().add(Slot::new(name, attributes, None)));
        self.newest.get()
    }

    fn create_comment(&self, _: StrTendril) -> u32 {
        DROPPED
    }

    fn create_pi(&self, _: StrTendril, _: StrTendril) -> u32 {
        DROPPED
    }

    fn append(&self, parent: &u32, child: NodeOrText<u32>) {
        self.slots.borrow_mut().insert(*parent, ROOT, child);
    }

    fn append_before_sibling(&self, sibling: &u32, child: NodeOrText<u32>) {
        let parent = self.slots.borrow().get(*sibling).parent;
        self.slots.borrow_mut().insert(parent, *sibling, child);
    }

    fn append_based_on_parent_node(&self, element: &u32, previous: &u32, child: NodeOrText<u32>) {
        if self.slots.borrow().get(*element).parent == DROPPED {
            self.append(previous, child);
        } else {
            self.append_before_sibling(element, child);
        }
    }

    fn get_template_contents(&self, target: &u32) -> u32 {
        *target
    }

    fn allow_declarative_shadow_roots(&self, _: &u32) -> bool {
        false
    }

    fn same_node(&self, x: &u32, y: &u32) -> bool {
        x == y
    }

    fn add_attrs_if_missing(&self, target: &u32, attributes: Vec<Attribute>) {
        // Only repeated <html> and <body> tags come here; the cap keeps a page of them linear.
        const MAX_ATTRIBUTES: usize = 64;
        let mut slots = self.slots.borrow_mut();
        let slot = slots.get_mut(*target);
        for attribute in attributes {
            if slot.attributes.len() < MAX_ATTRIBUTES && slot.attr(&attribute.name.local).is_none() {
                slot.attributes.push(attribute);
            }
        }
    }

    fn remove_from_parent(&self, target: &u32) {
        self.slots.borrow_mut().detach(*target);
    }

    fn reparent_children(&self, node: &u32, new_parent: &u32) {
        let mut slots = self.slots.borrow_mut();
        for child in slots.children(*node) {
            slots.insert(*new_parent, ROOT, NodeOrText::AppendNode(child));
        }
    }
}
