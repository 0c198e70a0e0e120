//! Storing and finding tiles, and the shapes of requests to embeddings services.

use serde_json::json;
use webrain_vision::{Error, ImageShape, Index, Page, Query, Results, Service, Tile, Vector};

fn store(index: &mut Index, tag: &str, url: &str, tiles: &[(&str, &[Vector])]) -> usize {
    let tile = |(y, (text, vectors)): (u32, &(&str, &[Vector]))| {
        (Tile { y, text: text.to_string(), image: vec![y as u8], ..Tile::default() }, vectors.to_vec())
    };
    let page = Page { tag: tag.into(), url: url.into(), title: String::new() };
    index.replace(&page, &(0..).zip(tiles).map(tile).collect::<Vec<_>>()).unwrap()
}

fn search(index: &Index, text: &str, vectors: &[Vector]) -> Results {
    index.search(&Query { text, vectors, tag: None, limit: 3 }).unwrap()
}

fn lines(results: &Results) -> Vec<&str> {
    results.hits.iter().map(|hit| hit.line.as_str()).collect()
}

fn vector(model: &str, values: &[f32]) -> [Vector; 1] {
    [Vector::new(model, values.to_vec()).unwrap()]
}

fn empty() -> Index {
    Index::open(":memory:".as_ref()).unwrap()
}

#[test]
fn words_find_their_tile_and_line_in_any_form() {
    let mut index = empty();
    let tiles = ["Knots\nThe bowline makes a loop.", "Prices\nShackles cost 1.50 at the Café.", "東京の天気は晴れです"];
    store(&mut index, "a", "u", &tiles.map(|text| (text, &[][..])));
    assert_eq!(lines(&search(&index, "shackle costs", &[])), ["Shackles cost 1.50 at the Café."]);
    assert_eq!(search(&index, "CAFE", &[]).hits[0].tile.image, [1]);
    assert_eq!(lines(&search(&index, "天気", &[])), ["東京の天気は晴れです"]);
    assert_eq!(lines(&search(&index, "anchor/bowline,sail", &[])), ["The bowline makes a loop."]);
    assert!(search(&index, "anchor", &[]).hits.is_empty());
}

#[test]
fn a_query_is_text_and_never_search_syntax() {
    let mut index = empty();
    store(&mut index, "a", "u", &[("rope", &[]), ("chain", &[])]);
    for query in ["\"rope", "rope NOT rope", "text: rope*", "(rope", "-rope ^ x\0y", "rope'; DROP TABLE tile; --"] {
        assert_eq!(lines(&search(&index, query, &[])), ["rope"], "{query}");
    }
    assert!(search(&index, "?!", &[]).hits.is_empty());
}

#[test]
fn indexing_again_replaces_the_page_under_its_tag_alone() {
    let mut index = empty();
    let old = vector("m", &[1.0]);
    store(&mut index, "kept", "u", &[("old kept", &[])]);
    assert_eq!(store(&mut index, "a", "u", &[("old one", &old), ("old two", &old)]), 0);
    assert_eq!(store(&mut index, "a", "u", &[("new", &[])]), 2);
    assert_eq!(lines(&search(&index, "old", &old)), ["old kept"]);
    let tagged = |tag| index.search(&Query { text: "old", vectors: &[], tag: Some(tag), limit: 3 });
    assert!(tagged("a").unwrap().hits.is_empty());
    assert_eq!(tagged("b").unwrap_err().to_string(), "no page is indexed under \"b\"; the tags are a, kept");
}

#[test]
fn fusion_finds_a_picture_by_its_vector_and_a_number_by_its_text() {
    let mut index = empty();
    let (picture, prose) = (vector("m", &[1.0, 0.0]), vector("m", &[0.1, 1.0]));
    store(&mut index, "a", "u", &[("a list of the parts", &prose), ("invoice 4711", &prose), ("Figure", &picture)]);
    assert_eq!(lines(&search(&index, "a photo of the green parrots", &picture))[0], "Figure");
    assert_eq!(lines(&search(&index, "invoice 4711", &picture))[0], "invoice 4711");
}

#[test]
fn vectors_of_different_models_are_never_compared() {
    let mut index = empty();
    store(&mut index, "a", "first", &[("one", &vector("small", &[1.0, 0.0]))]);
    store(&mut index, "a", "second", &[("two", &vector("large", &[0.0, 1.0]))]);
    let results = search(&index, "nothing", &vector("large", &[1.0, 0.0]));
    assert_eq!(lines(&results), ["two"]);
    assert_eq!(results.unseen, ["first"]);
    assert!(search(&index, "nothing", &vector("large", &[0.0, 1.0, 0.0])).hits.is_empty());
}

#[test]
fn a_newer_or_foreign_file_is_refused_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tiles.sqlite");
    store(&mut Index::open(&path).unwrap(), "a", "u", &[("rope", &[])]);
    assert_eq!(lines(&search(&Index::open(&path).unwrap(), "rope", &[])), ["rope"]);
    rusqlite::Connection::open(&path).unwrap().pragma_update(None, "user_version", 2).unwrap();
    assert!(matches!(Index::open(&path), Err(Error::NewerFormat { found: 2, known: 1, .. })));
    std::fs::write(&path, "notes").unwrap();
    assert!(matches!(Index::open(&path), Err(Error::Open { .. })));
    assert_eq!(std::fs::read(&path).unwrap(), b"notes");
}

#[test]
fn each_service_is_sent_its_own_shape() {
    let service = |images| Service { name: "s".into(), model: Some("m".into()), images };
    let request = |images| service(images).tile("rope", b"\xff\xd8\xff").remove(0).0;
    let image = "data:image/jpeg;base64,/9j/";
    assert_eq!(request(None), json!({"input": ["rope"], "model": "m"}));
    assert_eq!(request(Some(ImageShape::Jina)), json!({"input": [{"image": image}], "model": "m"}));
    assert_eq!(request(Some(ImageShape::Infinity)), json!({"input": [image], "modality": "image", "model": "m"}));
    assert_eq!(request(Some(ImageShape::Vllm))["messages"][0]["content"][0]["image_url"]["url"], image);
    assert!(service(None).tile(" \n", b"").is_empty());
    let long = "rope é ".repeat(400);
    let (body, count) = service(None).tile(&long, b"").remove(0);
    let passages: Vec<String> = serde_json::from_value(body["input"].clone()).unwrap();
    assert_eq!((count, passages.join(" ")), (4, long.trim().to_owned()));
}

#[test]
fn a_wrong_answer_from_a_service_is_an_error() {
    let service = Service { name: "s".into(), model: None, images: None };
    let fault = |answer: &str| service.vectors(answer.as_bytes(), 1).unwrap_err().to_string();
    assert!(fault("<html>").contains("did not answer with a list of embeddings"));
    assert!(fault(r#"{"data": []}"#).contains("gave 0 vectors for 1 inputs"));
    assert!(fault(r#"{"data": [{"embedding": [0, 0]}]}"#).contains("all zeros"));
}
