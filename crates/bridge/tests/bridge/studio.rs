use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::Request;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use serde_json::{Value, json};
use webrain_bridge::studio::{Job, Out, Outcome, Secret, StepError, Studio, Vault};

use crate::Server;

const PASSWORD: &str = "Marker \"pw\" & 71";

/// An entry that allows one origin.
struct Entry(&'static str);

impl Vault for Entry {
    fn lookup(&self, _: &str, _: &str, _: &str) -> Result<Secret, String> {
        Ok(Secret { value: PASSWORD.into(), origins: Some(vec![self.0.into()]) })
    }
}

fn config(server: &Server, artifact: &str) -> Value {
    json!({
        "browser": {"weles": {"command": "node", "args": server.args}},
        "credentials": {"username": "vault://s/p/username", "password": "vault://s/p/password"},
        "studio": {
            "loginUrl": "http://127.0.0.1/login",
            "generateUrl": "http://127.0.0.1/new",
            "selectors": {"loginUser": "#u", "loginPassword": "#p", "loginSubmit": "#in", "promptInput": "#q", "generateSubmit": "#go"},
            "artifact": {"expression": json!(artifact).to_string()},
        },
    })
}

async fn run(server: &Server, config: &Value, vault: &Entry) -> Result<Outcome, StepError> {
    let (out, options) = (Out::Folder(server.folder.path().join("out")), server.options());
    let job = Job { prompt: "a boat", out, vault, policy: Default::default(), options, on_step: &|_| {} };
    Studio::from_config(config).unwrap().run(job).await
}

/// Serves a file, a redirect to `/hop?ADDRESS` and a 403, and records each request's token.
async fn files() -> (String, Arc<Mutex<Vec<bool>>>) {
    let tokens = Arc::new(Mutex::new(Vec::new()));
    let seen = Arc::clone(&tokens);
    let app = Router::new().fallback(async move |request: Request| {
        seen.lock().unwrap().push(request.headers().contains_key("x-token"));
        match request.uri().path() {
            "/hop" => Redirect::to(request.uri().query().unwrap()).into_response(),
            "/closed" => StatusCode::FORBIDDEN.into_response(),
            _ => ([("content-disposition", "attachment; filename=\"../boat.glb\"")], "hull").into_response(),
        }
    });
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let origin = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(axum::serve(listener, app).into_future());
    (origin, tokens)
}

#[tokio::test]
async fn download_headers_stop_at_origins_that_the_config_does_not_name() {
    let ((named, named_saw), (other, other_saw)) = (files().await, files().await);
    let server = Server::on(json!({}));
    let mut config = config(&server, &format!("{named}/hop?{other}/file"));
    config["artifact"] = json!({"downloadHeaders": {"X-Token": "token-77"}, "headerOrigins": [named]});
    for name in ["boat.glb", "boat (1).glb"] {
        let outcome = run(&server, &config, &Entry("https://studio.example")).await.unwrap();
        assert_eq!(outcome.out_path, server.folder.path().join("out").join(name));
        assert_eq!(std::fs::read(outcome.out_path).unwrap(), b"hull");
    }
    assert_eq!((&**named_saw.lock().unwrap(), &**other_saw.lock().unwrap()), (&[true; 2][..], &[false; 2][..]));
}

#[tokio::test]
async fn a_failure_names_its_step_and_closes_the_session() {
    let files = files().await.0;
    let (refused, signed_out) = (format!("{files}/closed"), format!("{files}/hop?{files}/login"));
    for (artifact, step, cause) in [
        (&*refused, "artifact:download", "403"),
        (&*signed_out, "artifact:download", "leads to the sign-in page"),
        ("blob:1", "studio:artifact", "within 1500 ms"),
    ] {
        let server = Server::on(json!({}));
        let mut config = config(&server, artifact);
        config["studio"]["artifact"]["timeoutMs"] = json!(if step == "artifact:download" { 60_000 } else { 1500 });
        config["studio"]["loginUrl"] = json!(format!("{files}/login"));
        let error = run(&server, &config, &Entry("https://studio.example")).await.unwrap_err();
        assert!(error.step == step && error.cause.contains(cause), "{error}");
        assert_eq!(server.folder.path().join("out").read_dir().into_iter().flatten().count(), 0);
        server.assert_closed();
    }
}

#[tokio::test]
async fn a_credential_that_the_server_quotes_back_reaches_no_error_or_log() {
    let server = Server::on(json!({"weles_page_fill": {"quote": true}}));
    let error = run(&server, &config(&server, ""), &Entry("https://studio.example")).await.unwrap_err();
    let mut said = server.logged.lock().unwrap().clone();
    said.push(error.to_string());
    assert_eq!(said.len(), 3);
    assert!(said.iter().all(|line| line.contains("[secret]") && !line.contains("Marker")), "{said:?}");
}

#[tokio::test]
async fn a_vault_credential_stays_away_from_other_origins() {
    let server = Server::on(json!({}));
    let error = run(&server, &config(&server, ""), &Entry("https://other.example")).await.unwrap_err();
    assert!(error.to_string().starts_with("step login:user failed: the page is at https://studio.example"), "{error}");
    assert!(!server.calls().concat().contains("Marker"));
    server.assert_closed();
}

#[test]
fn a_password_in_the_file_is_refused_without_being_quoted() {
    for credentials in [json!({"password": "Marker"}), json!({"password": "vault://Marker"}), json!("ann:Marker")] {
        let mut config = config(&Server::on(json!({})), "");
        config["credentials"] = credentials;
        let message = Studio::from_config(&config).err().unwrap().to_string();
        assert!(message.starts_with("credentials") && !message.contains("Marker"), "{message}");
    }
}
