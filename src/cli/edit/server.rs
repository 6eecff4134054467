//! HTTP for the editor's page, and for no one else.
//!
//! It listens on loopback. The secret in the path keeps out other users and other pages. `Host` keeps
//! out a name that has been pointed at 127.0.0.1, and `Origin` a page that has learned the secret.
//! Other users can read a browser's command line, so the browser is started with a second secret,
//! which leads to the first only once.

use std::io::{self, Read};
use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use flate2::Compression;
use flate2::bufread::DeflateEncoder;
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

/// Where the page is.
pub struct Addresses {
    pub lasting: String,
    /// Redirects to the lasting one, once.
    pub single_use: String,
}

/// The first part of a path, with the slashes around it.
struct Secret(String);

impl Secret {
    fn new() -> Result<Self> {
        let mut bytes = [0u8; 16];
        getrandom::fill(&mut bytes).map_err(Failure::usage)?;
        Ok(Self(format!("/{:032x}/", u128::from_be_bytes(bytes))))
    }

    /// The rest of `path`, if that starts with the secret.
    fn below<'a>(&self, path: &'a str) -> Option<&'a str> {
        let (start, rest) = path.split_at_checked(self.0.len())?;
        // Every byte is looked at, so that the time tells nothing of the secret.
        let differences = start.bytes().zip(self.0.bytes()).fold(0, |all, (a, b)| all | (a ^ b));
        (differences == 0).then_some(rest)
    }
}

struct Site {
    root: Secret,
    single_use: Secret,
    has_redirected: AtomicBool,
    workspace: Arc<Mutex<Workspace>>,
}

/// Starts to serve on other threads.
pub fn start(port: Port, workspace: Arc<Mutex<Workspace>>) -> Result<Addresses> {
    let refused = |error: io::Error| {
        Failure::usage(format!("cannot listen: {error}")).hint("give another --port, or none")
    };
    let address = free_address(port).map_err(refused)?;
    let (root, single_use) = (Secret::new()?, Secret::new()?);
    let addresses = Addresses {
        lasting: format!("http://{address}{}", root.0),
        single_use: format!("http://{address}{}", single_use.0),
    };
    let site = Site { root, single_use, has_redirected: AtomicBool::new(false), workspace };
    let server = Server::new(move |request| site.answer(request));
    server
        .with_max_concurrent_connections(MAX_CONNECTIONS)
        .bind(address)
        .spawn()
        .map_err(refused)?;
    Ok(addresses)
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
        let forbidden =
            || refusal(StatusCode::FORBIDDEN, "use the address that `lifejump edit` printed");
        if !is_from_page_or_address_bar(request) {
            return forbidden();
        }
        let path = request.uri().path().to_owned();
        let Some(name) = self.root.below(&path) else {
            return self.redirect(&path).unwrap_or_else(forbidden);
        };
        match (request.method(), name) {
            (&Method::POST, "exchange") => self.exchange(request.body_mut()),
            (&Method::GET, "") => page_file("index.html"),
            (&Method::GET, name) => page_file(name),
            _ => refusal(StatusCode::METHOD_NOT_ALLOWED, "that method is not allowed here"),
        }
    }

    /// Sends the first request for the single-use `path` on to the page.
    fn redirect(&self, path: &str) -> Option<Response<Body>> {
        self.single_use.below(path)?;
        if self.has_redirected.swap(true, Ordering::Relaxed) {
            return None;
        }
        let location = HeaderValue::from_str(&self.root.0).ok()?;
        let mut redirect = response(StatusCode::SEE_OTHER, "text/plain", "");
        redirect.headers_mut().insert(header::LOCATION, location);
        Some(redirect)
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
        // A browser takes longer to receive a plain frame than to inflate it, and so does a tunnel.
        let mut deflated = Vec::new();
        match DeflateEncoder::new(&reply.pack()[..], Compression::fast()).read_to_end(&mut deflated)
        {
            Ok(_) => response(StatusCode::OK, "application/octet-stream", deflated),
            Err(error) => refusal(StatusCode::INTERNAL_SERVER_ERROR, &error.to_string()),
        }
    }
}

fn is_from_page_or_address_bar(request: &Request<Body>) -> bool {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    let Some(host) = host else { return false };
    // The port may be another, at the near end of a tunnel.
    let (name, port) = host.split_once(':').unwrap_or((host, "80"));
    let is_local = ["127.0.0.1", "localhost"].contains(&name) && port.parse::<u16>().is_ok();
    let own = format!("http://{host}");
    is_local && request.headers().get_all(header::ORIGIN).iter().all(|origin| *origin == own)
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
