//! A proxy on loopback that holds another program to the address policy, for as long as that program runs.
//!
//! yt-dlp follows redirects, embedded players and playlists by itself, so checking the address that it starts from
//! would leave all of those open.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::{Arc, OnceLock};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio_util::task::AbortOnDropHandle;
use url::{Position, Url};
use webrain_policy::{AddressPolicy, Refusal, Source};

const MAX_HEAD: u64 = 64 << 10;

/// Stops listening, and closes its connections, when dropped.
pub struct PolicyProxy {
    address: SocketAddr,
    rules: Arc<Rules>,
    _listening: AbortOnDropHandle<()>,
}

struct Rules {
    policy: AddressPolicy,
    source: Source,
    refused: OnceLock<Refusal>,
}

impl PolicyProxy {
    /// Lets through what `policy` allows to addresses that `source` names.
    pub async fn open(policy: AddressPolicy, source: Source) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let rules = Arc::new(Rules { policy, source, refused: OnceLock::new() });
        let shared = rules.clone();
        let listening = tokio::spawn(async move {
            let mut relays = JoinSet::new();
            while let Ok((client, _)) = listener.accept().await {
                while relays.try_join_next().is_some() {}
                relays.spawn(relay(client, shared.clone()));
            }
        });
        Ok(Self { address, rules, _listening: AbortOnDropHandle::new(listening) })
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    /// The first thing that it refused.
    pub fn refusal(&self) -> Option<Refusal> {
        self.rules.refused.get().cloned()
    }
}

async fn relay(client: TcpStream, rules: Arc<Rules>) -> io::Result<()> {
    let mut client = BufReader::new(client);
    let (mut head, mut limited) = (String::new(), (&mut client).take(MAX_HEAD));
    while !head.ends_with("\r\n\r\n") {
        if limited.read_line(&mut head).await? == 0 {
            return Ok(());
        }
    }
    let mut words = head.split_ascii_whitespace();
    let (method, target) = (words.next().unwrap_or_default(), words.next().unwrap_or_default());
    let is_tunnel = method == "CONNECT";
    let url = Url::parse(&if is_tunnel { format!("https://{target}") } else { target.to_owned() })
        .map_err(io::Error::other)?;
    let mut server = match rules.connect(&url).await {
        Ok(server) => server,
        Err(status) => {
            return client
                .write_all(format!("HTTP/1.1 {status}\r\nContent-Length: 0\r\nConnection: close\r\n\r\n").as_bytes())
                .await;
        }
    };
    if is_tunnel {
        client.write_all(b"HTTP/1.1 200 OK\r\n\r\n").await?;
    } else {
        // The connection ends with this answer, or the next request on it would reach this server whatever its host.
        let is_hop =
            |line: &&str| ["connection:", "proxy-"].iter().any(|name| line.to_ascii_lowercase().starts_with(name));
        let headers: String = head.split_inclusive('\n').skip(1).filter(|line| !is_hop(line)).collect();
        let path = &url[Position::BeforePath..Position::AfterQuery];
        server.write_all(format!("{method} {path} HTTP/1.1\r\nConnection: close\r\n{headers}").as_bytes()).await?;
    }
    copy_bidirectional(&mut client, &mut server).await.map(drop)
}

impl Rules {
    /// A connection to the very addresses that were checked, or the status to answer with.
    async fn connect(&self, url: &Url) -> Result<TcpStream, &'static str> {
        let refuse = |refusal| {
            let _ = self.refused.set(refusal);
            "403 Forbidden"
        };
        let unreachable = |_| "502 Bad Gateway";
        self.policy.check_url(url, self.source).map_err(refuse)?;
        let host =
            format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default());
        let addresses: Vec<SocketAddr> = tokio::net::lookup_host(host).await.map_err(unreachable)?.collect();
        for address in &addresses {
            self.policy.check_ip(address.ip(), self.source).map_err(refuse)?;
        }
        TcpStream::connect(&addresses[..]).await.map_err(unreachable)
    }
}
