//! Requests to an embeddings service, and its answers.
//!
//! Services agree on OpenAI's shape for text. For images each has its own, and one that is sent another's may embed
//! the base64 as text without complaint, so the shape is a setting and is never guessed.

use std::str::FromStr;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Error, Vector};

/// Small models take 512 tokens, and some servers refuse more instead of cutting it.
const MAX_PASSAGE_BYTES: usize = 1000;
const PASSAGES_PER_REQUEST: usize = 32;

/// How a service takes images.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ImageShape {
    /// Chat `messages` with an `image_url` part.
    Vllm,
    /// `input` of `{"image": ...}` objects.
    Jina,
    /// `input` of data addresses, with `"modality": "image"`.
    Infinity,
}

impl FromStr for ImageShape {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.trim().to_lowercase().as_str() {
            "vllm" => Ok(Self::Vllm),
            "jina" => Ok(Self::Jina),
            "infinity" => Ok(Self::Infinity),
            _ => Err(Error::Service(format!(
                "cannot be sent images as {name:?}: the shapes are vllm, jina and infinity"
            ))),
        }
    }
}

/// An embeddings service and the model to ask it for.
#[derive(Debug, Clone)]
pub struct Service {
    /// Names the service in the index, so that two services' models are never taken for one.
    pub name: String,
    /// Left out of requests if unset, for servers that have one model.
    pub model: Option<String>,
    /// If set, tiles are sent as images in this shape, and not as text.
    pub images: Option<ImageShape>,
}

#[derive(Deserialize)]
struct Answer {
    data: Vec<Embedding>,
    model: Option<String>,
}

#[derive(Deserialize)]
struct Embedding {
    embedding: Vec<f32>,
    index: Option<usize>,
}

impl Service {
    /// The body of the request for a query's vector.
    pub fn query(&self, query: &str) -> Value {
        let query = &query[..query.floor_char_boundary(MAX_PASSAGE_BYTES)];
        self.body(match self.images {
            Some(ImageShape::Vllm) => chat(json!([{"type": "text", "text": query}])),
            Some(ImageShape::Jina) => json!({"input": [{"text": query}]}),
            Some(ImageShape::Infinity) | None => json!({"input": [query]}),
        })
    }

    /// The bodies of the requests for a tile's vectors, each with the number of vectors that it asks for.
    pub fn tile(&self, text: &str, image: &[u8]) -> Vec<(Value, usize)> {
        let Some(shape) = self.images else {
            let passages = passages(text);
            return passages
                .chunks(PASSAGES_PER_REQUEST)
                .map(|input| (self.body(json!({"input": input})), input.len()))
                .collect();
        };
        let kind = image::guess_format(image).map_or("image/png", |format| format.to_mime_type());
        let address = format!("data:{kind};base64,{}", BASE64_STANDARD.encode(image));
        let body = match shape {
            ImageShape::Vllm => chat(json!([
                {"type": "image_url", "image_url": {"url": address}},
                {"type": "text", "text": "Represent the given image."},
            ])),
            ImageShape::Jina => json!({"input": [{"image": address}]}),
            ImageShape::Infinity => json!({"input": [address], "modality": "image"}),
        };
        vec![(self.body(body), 1)]
    }

    /// The `expected` vectors in an answer, in the order asked.
    pub fn vectors(&self, answer: &[u8], expected: usize) -> Result<Vec<Vector>, Error> {
        let mut answer: Answer = serde_json::from_slice(answer)
            .map_err(|error| Error::Service(format!("did not answer with a list of embeddings: {error}")))?;
        if answer.data.len() != expected {
            return Err(Error::Service(format!("gave {} vectors for {expected} inputs", answer.data.len())));
        }
        answer.data.sort_by_key(|item| item.index);
        // A server with one model ignores the name that we ask for, so the name that it answers with counts too.
        let (asked, answered) = (self.model.as_deref().unwrap_or_default(), answer.model.unwrap_or_default());
        let model =
            format!("{} {asked} {answered} {}", self.name, if self.images.is_some() { "images" } else { "text" });
        let vectors: Option<Vec<Vector>> =
            answer.data.into_iter().map(|item| Vector::new(&model, item.embedding)).collect();
        vectors.ok_or_else(|| Error::Service("gave a vector that is empty or all zeros".into()))
    }

    fn body(&self, mut body: Value) -> Value {
        if let Some(model) = &self.model {
            body["model"] = json!(model);
        }
        body
    }
}

fn chat(content: Value) -> Value {
    json!({"messages": [{"role": "user", "content": content}], "encoding_format": "float"})
}

/// `text` in pieces that end at a space where there is one.
fn passages(text: &str) -> Vec<&str> {
    let (mut passages, mut rest) = (Vec::new(), text.trim());
    while !rest.is_empty() {
        let limit = rest.floor_char_boundary(MAX_PASSAGE_BYTES);
        let end = if limit == rest.len() { limit } else { rest[..limit].rfind(char::is_whitespace).unwrap_or(limit) };
        passages.push(&rest[..end]);
        rest = rest[end..].trim_start();
    }
    passages
}
