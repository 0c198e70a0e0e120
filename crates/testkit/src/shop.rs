//! A checkout whose last page repeats the order and the buyer's cookie, so that crossed sessions show.

use std::collections::HashMap;

use axum::extract::Query;
use axum::http::{HeaderMap, header};
use axum::response::Html;
use axum::routing::{get, post};
use axum::{Form, Router};
use serde_json::json;

use crate::{Client, Site};

const CHECKOUT: &str = "<title>Checkout</title><h1>Checkout</h1><form method=post action=/done>\
    <label>Full name <input name=name value=Guest></label>\
    <label>Country <select name=country><option value=no>Norway<option value=pt>Portugal</select></label>\
    <label><input type=checkbox name=terms>I agree</label><button>Place order</button></form>";

type Fields = HashMap<String, String>;

impl Site {
    /// The checkout is at `/`, where `?buyer=NAME` sets a cookie. `/whoami` shows the cookies that it is sent.
    pub async fn shop() -> Self {
        let cookies = |headers: &HeaderMap| {
            headers.get(header::COOKIE).and_then(|value| value.to_str().ok()).unwrap_or("none").to_owned()
        };
        let checkout = async |Query(query): Query<Fields>| {
            (query.get("buyer").map(|buyer| [(header::SET_COOKIE, format!("buyer={buyer}"))]), Html(CHECKOUT))
        };
        let done = async move |headers: HeaderMap, Form(order): Form<Fields>| {
            let [name, country, terms] = ["name", "country", "terms"].map(|field| order.get(field).map_or("-", |v| v));
            let cookies = cookies(&headers);
            Html(format!(
                "<title>Done</title><h1>Thank you</h1><p>Order: {name}, {country}, {terms}; cookies: {cookies}."
            ))
        };
        let whoami =
            async move |headers: HeaderMap| Html(format!("<title>You</title><p>cookies: {}.", cookies(&headers)));
        Self::serve(Router::new().route("/", get(checkout)).route("/done", post(done)).route("/whoami", get(whoami)))
            .await
    }
}

impl Client {
    /// Buys in [`Site::shop`] as `buyer`, and fails unless the order and the cookie are that buyer's alone.
    pub async fn check_out(&self, shop: &str, buyer: &str) -> Result<(), String> {
        self.try_call("navigate", json!({"url": format!("{shop}?buyer={buyer}")})).await?;
        self.try_call("type", json!({"target": "Full name", "text": buyer})).await?;
        self.try_call("select", json!({"target": "Country", "value": "Portugal"})).await?;
        self.try_call("click", json!({"target": "checkbox \"I agree\""})).await?;
        let done = self.try_call("click", json!({"target": "Place order"})).await?;
        let expected = format!("Order: {buyer}, pt, on; cookies: buyer={buyer}.");
        if done.contains(&expected) { Ok(()) } else { Err(format!("no {expected:?} in: {done}")) }
    }
}
