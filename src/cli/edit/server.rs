//! HTTP for the editor's page, and for no one else.
//!
//! It listens on loopback. The secret in the path keeps out other users and other pages. `Host` keeps
//! out a name that has been pointed at 127.0.0.1, and `Origin` a page that has learned the secret.

use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::{Arc, Mutex, PoisonError};

use lifejump::editor;
use oxhttp::Server;
use oxhttp::model::header::{self, HeaderValue};
use oxhttp::model::{Body, Method, Request, Response, StatusCode};

use super::workspace::Workspace;
use crate::cli::failure::{Failure, Result};

/// The name and the bytes of each file of `web/page/`.
const PAGE: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));

const MAX_REQUEST: u64 = 256 << 20;
const MAX_CONNECTIONS: usize = 256;
/// The ports that it tries first. They lie below those that systems hand out.
const USUAL_PORTS: std::ops::Range<u16> = 20_000..32_000;
const NEXT_PORTS: u16 = 16;

const HEADERS: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; \
         connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    ),
    ("cache-control", "no-store"),
    ("cross-origin-resource-policy", "same-origin"),
    // With `no-referrer`, a browser would send `Origin: null`.
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
];

pub enum Port {
    Given(u16),
    /// A free one, and if it can be, the same as last time for this key. A browser keeps a page's
    /// stored work by its port.
    For(u64),
}

struct Site {
    /// The first part of every path, with the slashes around it.
    root: String,
    workspace: Arc<Mutex<Workspace>>,
}

/// Starts to serve on other threads, and gives the page's address.
pub fn start(port: Port, workspace: Arc<Mutex<Workspace>>) -> Result<String> {
    let mut secret = [0u8; 16];
    getrandom::fill(&mut secret).map_err(Failure::usage)?;
    let root = format!("/{:032x}/", u128::from_be_bytes(secret));
    let site = Site { root: root.clone(), workspace };
    let refused = |error: io::Error| {
        Failure::usage(format!("cannot listen: {error}")).hint("give another --port, or none")
    };
    let address = free_address(port).map_err(refused)?;
    let server = Server::new(move |request| site.answer(request));
    server
        .with_max_concurrent_connections(MAX_CONNECTIONS)
        .bind(address)
        .spawn()
        .map_err(refused)?;
    Ok(format!("http://{address}{root}"))
}

fn free_address(port: Port) -> io::Result<SocketAddr> {
    let try_port = |port: u16| TcpListener::bind((Ipv4Addr::LOCALHOST, port))?.local_addr();
    match port {
        Port::Given(port) => try_port(port),
        Port::For(key) => {
            let usual = USUAL_PORTS.start + (key % USUAL_PORTS.len() as u64) as u16;
            // A second editor should find its stored work again too.
            let next_free = (usual..usual + NEXT_PORTS).find_map(|port| try_port(port).ok());
            next_free.map_or_else(|| try_port(0), Ok)
        }
    }
}

impl Site {
    fn answer(&self, request: &mut Request<Body>) -> Response<Body> {
        let Some(name) = self.admitted_path(request) else {
            return refusal(StatusCode::FORBIDDEN, "use the address that `lifejump edit` printed");
        };
        match (request.method(), name.as_str()) {
            (&Method::POST, "exchange") => self.exchange(request.body_mut()),
            (&Method::GET, "") => page_file("index.html"),
            (&Method::GET, name) => page_file(name),
            _ => refusal(StatusCode::METHOD_NOT_ALLOWED, "that method is not allowed here"),
        }
    }

    /// The path below the secret, if the request comes from the page or from the address bar.
    fn admitted_path(&self, request: &Request<Body>) -> Option<String> {
        let host = request.headers().get(header::HOST)?.to_str().ok()?;
        // The port may be another, at the near end of a tunnel.
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        let is_local = ["127.0.0.1", "localhost"].contains(&name) && port.parse::<u16>().is_ok();
        let own = format!("http://{host}");
        let is_own = request.headers().get_all(header::ORIGIN).iter().all(|origin| *origin == own);
        let (root, path) = request.uri().path().split_at_checked(self.root.len())?;
        // Every byte is looked at, so that the time tells nothing of the secret.
        let differences = root.bytes().zip(self.root.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        (is_local && is_own && differences == 0).then(|| path.into())
    }

    fn exchange(&self, body: &mut Body) -> Response<Body> {
        let too_large = || refusal(StatusCode::PAYLOAD_TOO_LARGE, "a request is at most 256 MiB");
        if body.len() > Some(MAX_REQUEST) {
            return too_large();
        }
        let mut packet = Vec::new();
        if let Err(error) = body.take(MAX_REQUEST + 1).read_to_end(&mut packet) {
            return refusal(StatusCode::BAD_REQUEST, &error.to_string());
        }
        if packet.len() as u64 > MAX_REQUEST {
            return too_large();
        }
        let request = match editor::Request::unpack(&packet) {
            Ok(request) => request,
            Err(error) => return refusal(StatusCode::BAD_REQUEST, &error.to_string()),
        };
        drop(packet);
        let reply = self.workspace.lock().unwrap_or_else(PoisonError::into_inner).exchange(request);
        response(StatusCode::OK, "application/octet-stream", reply.pack())
    }
}

fn page_file(name: &str) -> Response<Body> {
    let Some((_, bytes)) = PAGE.iter().find(|(own, _)| *own == name) else {
        return refusal(StatusCode::NOT_FOUND, "the page has no such file");
    };
    let content_type = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        Some("png") => "image/png",
        _ => "application/octet-stream",
    };
    response(StatusCode::OK, content_type, *bytes)
}

fn refusal(status: StatusCode, cause: &str) -> Response<Body> {
    response(status, "text/plain; charset=utf-8", format!("{cause}\n"))
}

fn response(
    status: StatusCode,
    content_type: &'static str,
    body: impl Into<Body>,
) -> Response<Body> {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    for (name, value) in HEADERS.into_iter().chain([("content-type", content_type)]) {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
