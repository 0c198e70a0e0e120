//! The output side of Markdown: spaces, line breaks, indents and marks, each written only once text follows it.

/// What separates the next word from the last.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    #[default]
    None,
    Space,
    /// A line break within a cell.
    Break,
    Line,
    Paragraph,
}

/// The start of each line within a list item, quotation or heading.
struct Indent {
    first: String,
    later: &'static str,
    used: bool,
}

/// Emphasis or a link. It is closed at the end of a line and opened again on the next.
struct Mark {
    opener: &'static str,
    closer: String,
    written: bool,
}

/// How the text may break.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Flow {
    #[default]
    Blocks,
    /// A heading or a label, which is one line.
    Line,
    /// A table's cell, which is one line too. In Markdown, `<br>` parts its paragraphs.
    Cell,
}

#[derive(Default)]
pub(super) struct Lines {
    pub markdown: bool,
    pub flow: Flow,
    out: String,
    gap: Gap,
    indents: Vec<Indent>,
    marks: Vec<Mark>,
}

/// Bytes that need a closer look: white space, controls, Markdown's signs, and the lead bytes of odd spaces.
const SPECIAL: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 256 {
        table[byte] = matches!(
            byte as u8,
            0..=b' ' | b'*' | b'_' | b'`' | b'[' | b']' | b'<' | b'\\' | 0x7F | 0xC2 | 0xE2 | 0xEF
        );
        byte += 1;
    }
    table
};

fn is_invisible(c: char) -> bool {
    c.is_control() || matches!(c, '\u{AD}' | '\u{200B}' | '\u{2060}' | '\u{FEFF}')
}

impl Lines {
    pub fn new(markdown: bool, flow: Flow) -> Self {
        Self { markdown, flow, ..Self::default() }
    }

    pub fn finish(self) -> String {
        self.out
    }

    pub fn gap(&mut self, gap: Gap) {
        // A block that opens a list item starts on the marker's line.
        if self.indents.last().is_none_or(|indent| indent.used) {
            self.gap = self.gap.max(if self.is_flat() { gap.min(Gap::Space) } else { gap });
        }
    }

    pub fn is_flat(&self) -> bool {
        self.flow != Flow::Blocks
    }

    /// The edge of a paragraph or a list item, which a cell still shows.
    pub fn break_cell(&mut self) {
        if self.flow == Flow::Cell && self.markdown {
            self.gap = Gap::Break;
        }
    }

    /// Takes back a pending space.
    pub fn close_gap(&mut self) {
        if self.gap == Gap::Space {
            self.gap = Gap::None;
        }
    }

    /// A `<br>`. Two in a row end the paragraph.
    pub fn line_break(&mut self) {
        self.gap(if self.gap >= Gap::Line { Gap::Paragraph } else { Gap::Line });
    }

    pub fn indent(&mut self, first: String, later: &'static str) {
        self.indents.push(Indent { first, later, used: false });
    }

    /// Ends the last indent. `gap` replaces whatever its content asked for.
    pub fn outdent(&mut self, gap: Gap) {
        if self.indents.pop().is_some_and(|indent| indent.used) {
            self.gap = Gap::None;
            self.gap(gap);
        }
    }

    pub fn is_marked(&self, opener: &str) -> bool {
        self.marks.iter().any(|mark| mark.opener == opener)
    }

    pub fn mark(&mut self, opener: &'static str, closer: String) {
        self.marks.push(Mark { opener, closer, written: false });
    }

    pub fn unmark(&mut self) {
        if let Some(mark) = self.marks.pop().filter(|mark| mark.written) {
            self.out.push_str(&mark.closer);
        }
    }

    /// Writes what is pending, and says whether the next word starts a line.
    fn begin(&mut self) -> bool {
        let gap = std::mem::take(&mut self.gap);
        let starts_line = gap >= Gap::Line || self.out.is_empty();
        if gap >= Gap::Line && !self.out.is_empty() {
            for mark in self.marks.iter_mut().rev().filter(|mark| mark.written) {
                self.out.push_str(&mark.closer);
                mark.written = false;
            }
            self.out.push('\n');
            if gap == Gap::Paragraph {
                self.blank_line();
            }
        }
        if starts_line {
            self.write_indents();
        } else if gap == Gap::Space {
            self.out.push(' ');
        } else if gap == Gap::Break {
            self.out.push_str("<br>");
        }
        for mark in self.marks.iter_mut().filter(|mark| !mark.written) {
            self.out.push_str(mark.opener);
            mark.written = true;
        }
        starts_line
    }

    fn write_indents(&mut self) {
        for indent in &mut self.indents {
            self.out.push_str(if indent.used { indent.later } else { &indent.first });
            indent.used = true;
        }
    }

    fn blank_line(&mut self) {
        let start = self.out.len();
        self.out.extend(self.indents.iter().filter(|indent| indent.used).map(|indent| indent.later));
        self.out.truncate(start + self.out[start..].trim_end().len());
        self.out.push('\n');
    }

    /// Markup of our own, within a line.
    pub fn raw(&mut self, markup: &str) {
        self.begin();
        self.out.push_str(markup);
    }

    /// A block of lines kept exactly, outside any marks.
    pub fn verbatim(&mut self, block: &str) {
        self.gap(Gap::Paragraph);
        let waiting = self.marks.iter().position(|mark| !mark.written).unwrap_or(self.marks.len());
        let mut outer = std::mem::take(&mut self.marks);
        for mark in outer[..waiting].iter_mut().rev() {
            self.out.push_str(&mark.closer);
            mark.written = false;
        }
        self.begin();
        for (index, line) in block.split('\n').enumerate() {
            if index > 0 {
                self.out.push('\n');
                self.write_indents();
            }
            self.out.push_str(line);
        }
        self.marks = outer;
        self.gap(Gap::Paragraph);
    }

    /// Text from the page, with its white space collapsed and Markdown's signs escaped.
    pub fn text(&mut self, text: &str) {
        let mut rest = text;
        while let Some(first) = rest.chars().next() {
            if first.is_whitespace() || is_invisible(first) {
                if first.is_whitespace() {
                    self.gap(Gap::Space);
                }
                rest = &rest[first.len_utf8()..];
                continue;
            }
            if self.begin() && self.markdown && !self.is_flat() {
                rest = self.escape_line_start(rest);
            }
            let taken = rest.chars().next().map_or(0, char::len_utf8);
            let (run, later) = rest.split_at(taken + plain_length(&rest.as_bytes()[taken..]));
            if self.markdown && self.needs_escape(rest) {
                self.out.push('\\');
            }
            self.out.push_str(run);
            rest = later;
        }
    }

    /// Whether the first character of `text` would be read as markup.
    fn needs_escape(&self, text: &str) -> bool {
        let next = text.chars().nth(1);
        let before = || self.out.chars().next_back();
        let stands_alone = || next == Some(' ') && before() == Some(' ');
        match text.as_bytes().first() {
            Some(b'`') => true,
            Some(b'*') => !stands_alone(),
            Some(b'_') => !(next.is_some_and(char::is_alphanumeric) && before().is_some_and(char::is_alphanumeric)),
            Some(b'[') => self.is_marked("["),
            Some(b']') => self.is_marked("[") || matches!(next, Some('(' | ':')),
            Some(b'<') => next.is_none_or(|c| c.is_ascii_alphabetic() || matches!(c, '/' | '!' | '?')),
            Some(b'\\') => next.is_none_or(|c| c.is_ascii_punctuation()),
            _ => false,
        }
    }

    /// Keeps a line that starts like a heading, list or quotation from becoming one.
    fn escape_line_start<'t>(&mut self, text: &'t str) -> &'t str {
        let digits = text.bytes().take_while(u8::is_ascii_digit).count();
        let (number, rest) = text.split_at(digits);
        let signs: &[&str] =
            if digits > 0 { &[". ", ") "] } else { &["# ", "##", ">", "- ", "+ ", "---", "==", "~~~"] };
        let is_markup = signs.iter().any(|sign| rest.starts_with(sign));
        if !is_markup || !self.marks.is_empty() {
            return text;
        }
        self.out.push_str(number);
        self.out.push('\\');
        rest
    }
}

/// How many bytes can be copied as they are: ordinary characters, and single spaces between them.
fn plain_length(bytes: &[u8]) -> usize {
    let special = |byte: &u8| SPECIAL[usize::from(*byte)];
    let stops = |pair: &[u8]| special(&pair[0]) & ((pair[0] != b' ') | special(&pair[1]));
    bytes.windows(2).position(stops).unwrap_or_else(|| bytes.len() - usize::from(bytes.last().is_some_and(special)))
}
