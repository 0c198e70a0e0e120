//! A short cut past html5ever's tokenizer for the plain tags and text that most of a page is.
//!
//! The tokenizer reads names a character at a time and copies every value, which is a third of the time that a page
//! takes. Whatever is not plain, such as a character reference or a comment, is left to it.

use html5ever::tendril::StrTendril;
use html5ever::tokenizer::{Tag, TagKind, Token};
use html5ever::{Attribute, LocalName, QualName, local_name, ns};
use memchr::{memchr2_iter, memchr3};

/// A tag with more attributes is left to the tokenizer, under the limit on its time.
const MAX_ATTRIBUTES: usize = 32;

/// Takes a run of text or a tag from the start of `input`, which has no carriage returns. The tokenizer must be
/// between tokens, in its data state.
pub(super) fn take_token(input: &mut StrTendril) -> Option<Token> {
    let text_length = memchr3(b'<', b'&', b'\0', input.as_bytes()).unwrap_or(input.len());
    if text_length > 0 {
        return Some(take_text(input, text_length));
    }
    let mut reader = Reader { input, at: 0 };
    let tag = reader.tag()?;
    let length = reader.at as u32;
    input.pop_front(length);
    Some(Token::TagToken(tag))
}

/// Takes the text of a script or a style sheet that has just opened, up to the first sign that could end it.
pub(super) fn take_code(input: &mut StrTendril) -> Option<Token> {
    let bytes = input.as_bytes();
    let matters = |&at: &usize| {
        bytes[at] != b'<' || matches!(bytes[at + 1..], [] | [b'/'] | [b'/', b's' | b'S', ..] | [b'!', ..])
    };
    let length = memchr2_iter(b'<', b'\0', bytes).find(matters).unwrap_or(bytes.len());
    (length > 0).then(|| take_text(input, length))
}

fn take_text(input: &mut StrTendril, length: usize) -> Token {
    let text = input.subtendril(0, length as u32);
    input.pop_front(length as u32);
    Token::CharacterTokens(text)
}

/// Whether the tokenizer has to see this tag, because it reads what follows in another way.
fn changes_state(name: &LocalName) -> bool {
    matches!(
        *name,
        local_name!("script")
            | local_name!("style")
            | local_name!("title")
            | local_name!("textarea")
            | local_name!("xmp")
            | local_name!("iframe")
            | local_name!("noembed")
            | local_name!("noframes")
            | local_name!("noscript")
            | local_name!("plaintext")
    )
}

struct Reader<'i> {
    input: &'i StrTendril,
    at: usize,
}

impl Reader<'_> {
    fn rest(&self) -> &[u8] {
        &self.input.as_bytes()[self.at..]
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.rest().first() == Some(&byte);
        self.at += usize::from(is_next);
        is_next
    }

    /// Says whether there was any white space.
    fn skip_space(&mut self) -> bool {
        let length = self.rest().iter().take_while(|byte| byte.is_ascii_whitespace()).count();
        self.at += length;
        length > 0
    }

    /// A name in lower case.
    fn name(&mut self) -> Option<LocalName> {
        let start = self.at;
        self.rest().first().filter(|first| first.is_ascii_lowercase())?;
        self.at += self
            .rest()
            .iter()
            .take_while(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_' | b':'))
            .count();
        Some(LocalName::from(&self.input[start..self.at]))
    }

    fn quoted_value(&mut self) -> Option<StrTendril> {
        let quote = *self.rest().first().filter(|first| matches!(first, b'"' | b'\''))?;
        let length = memchr3(quote, b'&', b'\0', &self.rest()[1..])?;
        let value = self.input.subtendril(self.at as u32 + 1, length as u32);
        self.at += 1 + length;
        self.eat(quote).then_some(value)
    }

    fn tag(&mut self) -> Option<Tag> {
        if !self.eat(b'<') {
            return None;
        }
        let kind = if self.eat(b'/') { TagKind::EndTag } else { TagKind::StartTag };
        let name = self.name().filter(|name| !changes_state(name))?;
        let mut attrs: Vec<Attribute> = Vec::new();
        while self.skip_space() && kind == TagKind::StartTag {
            let Some(key) = self.name() else { break };
            if attrs.len() == MAX_ATTRIBUTES || attrs.iter().any(|earlier| earlier.name.local == key) {
                return None;
            }
            let value = if self.eat(b'=') { self.quoted_value()? } else { StrTendril::new() };
            attrs.push(Attribute { name: QualName::new(None, ns!(), key), value });
        }
        let self_closing = self.eat(b'/');
        self.eat(b'>').then_some(Tag { kind, name, self_closing, attrs, had_duplicate_attributes: false })
    }
}
