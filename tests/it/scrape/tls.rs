//! HTTPS, against Node's server. Only on Linux are the roots taken from `SSL_CERT_FILE`.

use tokio::io::{AsyncBufReadExt, BufReader};

use crate::support::{Home, Site, assert_has, assert_lacks};

const SERVER: &str = "const [key, cert] = ['site.key', 'site.pem'].map(name => fs.readFileSync(name));
    const server = http2.createSecureServer({key, cert, allowHTTP1: true}, (request, response) => {
        response.setHeader('content-security-policy', 'a'.repeat(40000));
        response.end(`<html><p>Sent over HTTP/${request.httpVersion}`);
    }).listen(0, '127.0.0.1', () => console.log(String(server.address().port)))";

/// Answers by the path, and then closes the connection without TLS's `close_notify`.
const ABRUPT_SERVER: &str = r"const [key, cert] = ['site.key', 'site.pem'].map(name => fs.readFileSync(name));
    const text = 'All of the text', packed = zlib.gzipSync(text);
    const answers = {
        '/plain': ['', text],
        '/packed': ['Content-Encoding: gzip\r\n', packed],
        '/short': ['Content-Length: 100\r\n', text],
        '/packed-short': [`Content-Encoding: gzip\r\nContent-Length: ${packed.length}\r\n`, packed.subarray(0, 20)],
        '/no-last-chunk': ['Transfer-Encoding: chunked\r\n', `f\r\n${text}\r\n`],
    };
    const server = tls.createServer({key, cert}, socket => socket.on('error', () => {}).once('data', request => {
        const [headers, body] = answers[String(request).split(' ')[1]];
        socket.write(`HTTP/1.1 200 OK\r\n${headers}\r\n`);
        socket.write(body, () => socket.destroy());
    })).listen(0, '127.0.0.1', () => console.log(String(server.address().port)))";

/// A proxy whose every tunnel leads to one HTTPS site. That redirects `/to/HOST`, and its page loads two scripts.
const PROXY_TO_SITE: &str = "const [key, cert] = ['site.key', 'site.pem'].map(name => fs.readFileSync(name));
    const site = https.createServer({key, cert}, ({url, headers: {host}}, response) => {
        if (url.startsWith('/to/')) return response.writeHead(302, {location: `https://${url.slice(4)}/`}).end();
        if (url === '/app.js') return response.end(`document.body.append('Script of ${host}. ')`);
        const scripts = ['dev.test', 'other.test'].map(name => `<script src=https://${name}/app.js></script>`);
        response.writeHead(200, {'content-type': 'text/html'}).end(`<p>Page of ${host}</p>${scripts.join('')}`);
    });
    const proxy = http.createServer().on('connect', (_, socket) => {
        socket.on('error', () => {}).write('HTTP/1.1 200 OK\\r\\n\\r\\n');
        site.emit('connection', socket);
    }).listen(0, '127.0.0.1', () => console.log(String(proxy.address().port)))";

/// Runs `script` with a certificate for localhost from `authority.pem`. Gives the keys, the process and its port.
async fn serve(script: &str) -> (Home, tokio::process::Child, String) {
    let keys = Home::new();
    for (name, more) in [
        ("stranger", ""),
        ("authority", ""),
        (
            "site",
            "-CA authority.pem -CAkey authority.key -addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE",
        ),
    ] {
        let line = format!(
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name} -keyout {name}.key -out {name}.pem {more}"
        );
        let made = keys.program("openssl").args(line.split_whitespace()).output().await.unwrap();
        assert!(made.status.success(), "{}", String::from_utf8_lossy(&made.stderr));
    }
    let mut node = keys.program("node").args(["-e", script]).spawn().unwrap();
    let port = BufReader::new(node.stdout.take().unwrap()).lines().next_line().await.unwrap().unwrap();
    (keys, node, port)
}

#[tokio::test]
async fn a_body_may_end_without_close_notify_unless_it_is_cut_short() {
    let (keys, _node, port) = serve(ABRUPT_SERVER).await;
    let home = Home::new().env("SSL_CERT_FILE", keys.path("authority.pem"));
    for path in ["plain", "packed"] {
        assert_has(&home.run(&format!("fetch https://localhost:{port}/{path}")).await.ok(), "All of the text");
    }
    for path in ["short", "packed-short", "no-last-chunk"] {
        assert_has(&home.run(&format!("fetch https://localhost:{port}/{path}")).await.fails(1), "broke off");
    }
    assert_has(&home.run(&format!("download https://localhost:{port}/plain")).await.ok(), r#""bytes":15"#);
}

#[tokio::test]
async fn a_loopback_servers_own_certificate_is_accepted_with_a_note() {
    let (keys, _node, port) = serve(SERVER).await;
    let (named, numbered) = (format!("https://localhost:{port}/"), format!("https://127.0.0.1:{port}/"));

    let proxy = Site::page("proxied").await;
    let home = Home::new().env("SSL_CERT_FILE", keys.path("authority.pem")).env("ALL_PROXY", proxy.url(""));
    let server = home.mcp("").await;
    assert_lacks(&server.ok(&format!("fetch {named}")).await, "certificate");
    for tool in ["fetch", "navigate"] {
        let reply = server.ok(&format!("{tool} {numbered}")).await;
        assert_has(&reply, "Sent over HTTP/2.0");
        assert_has(&reply, "the certificate of 127.0.0.1 could not be verified");
    }
    assert_has(&server.ok(&format!("validate-urls {numbered}")).await, "could not be verified");
    assert!(proxy.requests().iter().all(|seen| !seen.path.contains(&port)), "the system's proxy is not for loopback");
}

#[tokio::test]
async fn any_other_host_needs_a_trusted_certificate_for_its_very_name() {
    let (keys, _node, port) = serve(PROXY_TO_SITE).await;
    let proxy = format!("--proxy http://127.0.0.1:{port}");
    let trusting = Home::new().env("SSL_CERT_FILE", keys.path("authority.pem"));
    assert_has(&trusting.run(&format!("fetch https://dev.test/ {proxy}")).await.fails(1), "not valid for name");

    let wary = Home::new().env("SSL_CERT_FILE", keys.path("stranger.pem"));
    assert_has(
        &wary.run(&format!("fetch https://dev.test/ {proxy}")).await.fails(1),
        "is not trusted: UnknownIssuer; the server may have left out its intermediate certificate",
    );
    assert_has(&wary.run(&format!("spider https://dev.test/ {proxy} --json")).await.stdout, r#""retries":0"#);
}

#[tokio::test]
async fn trust_in_a_named_host_spreads_to_no_other() {
    let (_keys, _node, port) = serve(PROXY_TO_SITE).await;
    let server = Home::new().mcp(&format!("--proxy http://127.0.0.1:{port} --trust-certificates dev.test")).await;
    for tool in ["fetch --render never", "navigate"] {
        assert_has(&server.ok(&format!("{tool} https://dev.test/")).await, "certificate of dev.test could not be");
        for url in ["other.test", "dev.test/to/other.test", "localhost/to/other.test"] {
            assert_has(&server.fails(&format!("{tool} https://{url}")).await, "--trust-certificates other.test");
        }
    }
    let view = server.ok("navigate https://dev.test/").await;
    assert_has(&view, "Script of dev.test");
    assert_lacks(&view, "Script of other.test");
}
