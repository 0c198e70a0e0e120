//! Moving the parts that React streams into their places, as its script does in a browser.

use html5ever::local_name;

use super::MAX_DEPTH;
use super::arena::Slots;
use crate::HashMap;

impl Slots {
    /// A finished part comes late in the page, hidden, as `S:7`. Its place is marked by a `<template>`, `B:7` or `P:7`.
    pub fn place_streamed_parts(&mut self) {
        let (mut places, mut parts) = (HashMap::default(), Vec::new());
        for (id, slot) in (0_u32..).zip(&self.0) {
            let is_marker = slot.name.local == local_name!("template");
            let name = slot.attributes.iter().find(|attribute| attribute.name.local == local_name!("id"));
            match name.and_then(|name| name.value.split_at_checked(2)) {
                Some(("B:" | "P:", number)) if is_marker => drop(places.insert(number.to_owned(), id)),
                Some(("S:", number)) => parts.push((id, number.to_owned())),
                _ => {}
            }
        }
        for (part, number) in parts {
            let is_outside = |place: &u32| {
                let mut path = self.ancestors_and_self(*place);
                path.by_ref().take(MAX_DEPTH).all(|above| above != part) && path.next().is_none()
            };
            if let Some(place) = places.remove(&number).filter(is_outside) {
                self.move_children(part, place);
            }
        }
    }
}
