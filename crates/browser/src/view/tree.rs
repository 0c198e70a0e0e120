//! A view as an accessibility tree.

use super::{ElementSummary, Kind, Line, Part, View, normalise, quote};

struct Node<'a> {
    depth: usize,
    role: &'a str,
    text: String,
}

impl View {
    /// Regions, headings, controls and text, one a line. If `nested`, indented by what holds them.
    /// With a `role` or `filter`, only the nodes that match.
    pub fn accessibility_tree(&self, nested: bool, role: Option<&str>, filter: Option<&str>) -> String {
        let filter = filter.map(normalise);
        let matches = |node: &Node<'_>| {
            role.is_none_or(|role| node.role.eq_ignore_ascii_case(role))
                && filter.as_ref().is_none_or(|words| normalise(&node.text).contains(words))
        };
        let mut lines = Vec::new();
        // From the end, so that a match is known before the regions that hold it.
        let mut depth_of_match = 0;
        for node in self.tree_nodes().iter().rev() {
            if matches(node) || (nested && node.depth < depth_of_match) {
                depth_of_match = node.depth;
                lines.push("  ".repeat(if nested { node.depth } else { 0 }) + &node.text);
            }
        }
        lines.reverse();
        lines.join("\n")
    }

    fn tree_nodes(&self) -> Vec<Node<'_>> {
        let mut nodes = Vec::new();
        let mut groups = self.groups.iter().filter(|group| !group.is_list()).peekable();
        let mut open_group_ends: Vec<usize> = Vec::new();
        for (at, line) in self.lines.iter().enumerate() {
            open_group_ends.retain(|&end| end > at);
            while let Some(group) = groups.next_if(|group| group.lines.start == at) {
                let text = match line.kind {
                    Kind::Heading(level) if group.is_section() => {
                        format!("{} level {level}", ElementSummary::from(group))
                    }
                    _ => ElementSummary::from(group).to_string(),
                };
                nodes.push(Node { depth: open_group_ends.len(), role: group.role.as_str(), text });
                open_group_ends.push(group.lines.end);
            }
            push_line(&mut nodes, line, open_group_ends.len());
        }
        nodes
    }
}

fn push_line<'a>(nodes: &mut Vec<Node<'a>>, line: &'a Line, mut depth: usize) {
    let container = match line.kind {
        Kind::Row => Some("row"),
        Kind::Alert => Some("alert"),
        Kind::Status => Some("status"),
        _ => None,
    };
    if let Some(role) = container {
        nodes.push(Node { depth, role, text: role.into() });
        depth += 1;
    }
    for part in line.parts.iter() {
        match part {
            Part::Control(control) => {
                nodes.push(Node { depth, role: control.role.as_str(), text: control.to_string() })
            }
            // A heading's text is the name of its section.
            Part::Text(text) if !line.is_heading() && !text.trim().is_empty() => {
                let role = if line.kind == Kind::Row { "cell" } else { "text" };
                nodes.push(Node { depth, role, text: format!("{role} {}", quote(text.trim())) });
            }
            _ => {}
        }
    }
}
