//! `lifejump edit`, spoken to as its page speaks.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::process::{Child, Command};

use flate2::bufread::DeflateDecoder;
use serde_json::{Value, json};

use crate::support::{GLIDER, Sandbox, spawn};

struct Server {
    child: Child,
    host: String,
    /// The secret, between its slashes.
    root: String,
}

struct Response {
    status: u16,
    head: String,
    body: Vec<u8>,
}

impl Server {
    fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        Self::of(&mut sandbox.command(&format!("edit --no-open {arguments}")))
    }

    fn of(command: &mut Command) -> Self {
        let mut child = spawn(command);
        let mut address = String::new();
        BufReader::new(child.stdout.take().unwrap()).read_line(&mut address).unwrap();
        let address = address.trim().strip_prefix("http://").unwrap();
        let (host, root) = address.split_at(address.find('/').unwrap());
        Self { child, host: host.into(), root: root.into() }
    }

    fn request(&self, line: &str, headers: &str, body: &mut dyn Read) -> Response {
        let mut stream = TcpStream::connect(&self.host).unwrap();
        write!(stream, "{line} HTTP/1.1\r\n{headers}\r\nConnection: close\r\n\r\n").unwrap();
        std::io::copy(body, &mut stream).unwrap();
        stream.shutdown(Shutdown::Write).unwrap();
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes).unwrap();
        let body = bytes.split_off(bytes.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4);
        let head = String::from_utf8(bytes).unwrap();
        Response { status: head[9..12].parse().unwrap(), head, body }
    }

    fn get(&self, path: &str, headers: &str) -> Response {
        self.request(&format!("GET {path}"), headers, &mut std::io::empty())
    }

    fn post(&self, length: usize, body: &mut dyn Read) -> Response {
        let headers =
            format!("Host: {0}\r\nOrigin: http://{0}\r\nContent-Length: {length}", self.host);
        self.request(&format!("POST {}exchange", self.root), &headers, body)
    }

    fn exchange(&self, commands: Value) -> Value {
        let view = json!({ "width": 40, "height": 30, "theme": "dark", "grid": true });
        let text = json!({ "view": view, "seen": 0, "commands": commands }).to_string();
        let packet = [&(text.len() as u32).to_le_bytes(), text.as_bytes()].concat();
        let deflated = self.post(packet.len(), &mut &packet[..]).body;
        let mut body = Vec::new();
        DeflateDecoder::new(&deflated[..]).read_to_end(&mut body).unwrap();
        let length = u32::from_le_bytes(body[..4].try_into().unwrap()) as usize;
        serde_json::from_slice(&body[4..][..length]).unwrap()
    }

    /// The state once the commands have had their effect.
    fn settled(&self, commands: Value) -> Value {
        let mut reply = self.exchange(commands);
        while reply["state"]["busy"] == true {
            reply = self.exchange(json!([]));
        }
        reply["state"].take()
    }

    /// The first event that saving gives.
    fn save(&self, overwrite: bool) -> Value {
        self.exchange(json!([{ "type": "save", "overwrite": overwrite }]))["events"][0].take()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn only_its_own_page_gets_in_and_gets_only_the_page() {
    let sandbox = Sandbox::new();
    sandbox.write("secret.rle", GLIDER);
    let server = Server::start(&sandbox, "--port 0");
    let Server { host, root, .. } = &server;
    assert!(host.starts_with("127.0.0.1:") && root.len() > 22);
    let (script, own) = (format!("{root}protocol.js"), format!("Host: {host}"));
    let served = server.get(&script, &own);
    assert_eq!(served.status, 200);
    assert!(served.head.contains("default-src 'none'") && served.head.contains("text/javascript"));
    for (path, headers, status) in [
        ("/protocol.js".into(), own.clone(), 403),
        (format!("/{}/protocol.js", "0".repeat(root.len() - 2)), own.clone(), 403),
        (script.clone(), "Host: example.test".into(), 403),
        (script.clone(), "Host: 127.0.0.1.example.test:80".into(), 403),
        (script.clone(), format!("{own}\r\nOrigin: http://example.test"), 403),
        (script.clone(), format!("{own}\r\nOrigin: http://127.0.0.1:1"), 403),
        (script.clone(), format!("{own}\r\nOrigin: null"), 403),
        (format!("{root}secret.rle"), own.clone(), 404),
        (format!("{root}../../Cargo.toml"), own.clone(), 404),
    ] {
        assert_eq!(server.get(&path, &headers).status, status, "{path} {headers}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn the_address_on_the_browsers_command_line_works_only_once() {
    let sandbox = Sandbox::new();
    sandbox.shell("mkfifo opened; printf '#!/bin/sh\\necho $1 > opened' > xdg-open").ok();
    sandbox.shell("chmod +x xdg-open").ok();
    let server = Server::of(sandbox.command("edit --port 0").env("PATH", sandbox.path("")));
    let opened = sandbox.shell("timeout 60 cat opened");
    let path = opened.ok().trim().strip_prefix(&format!("http://{}", server.host)).unwrap();
    assert_ne!(path, server.root);
    let own = format!("Host: {}", server.host);
    assert_eq!(server.get(path, "Host: example.test").status, 403);
    let first = server.get(path, &own);
    assert!(first.status == 303 && first.head.contains(&format!("location: {}", server.root)));
    assert_eq!(server.get(path, &own).status, 403);
}

#[test]
fn a_request_that_is_malformed_or_too_large_is_refused() {
    let server = Server::start(&Sandbox::new(), "3o! --port 0");
    assert_eq!(server.post(6, &mut &b"\x02\0\0\0{}"[..]).status, 400);
    let length = (256 << 20) + 1;
    assert_eq!(server.post(length, &mut std::io::repeat(0).take(length as u64)).status, 413);
    let state = server.settled(json!([]));
    assert_eq!((&state["population"], &state["file"]), (&json!("3"), &Value::Null));
    assert_eq!(server.save(true)["level"], "error");
}

#[test]
fn it_saves_to_its_file_and_asks_first_if_that_has_changed() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "x = 3, y = 1, rule = LifeHistory\nABC!\n");
    let server = Server::start(&sandbox, "a.rle --port 0");
    assert_eq!(
        server.settled(json!([{ "type": "step" }, { "type": "reset" }]))["file"]["unsaved"],
        false
    );
    assert_eq!(server.settled(json!([{ "type": "flip", "axis": "x" }]))["file"]["unsaved"], true);
    assert_eq!(server.save(false)["type"], "saved");
    assert!(sandbox.read("a.rle").ends_with("LifeHistory\nCBA!\n"));
    assert_eq!(server.settled(json!([]))["file"]["unsaved"], false);

    sandbox.write("a.rle", "3o!");
    assert_eq!(server.save(false)["risks"], json!(["It has changed on disk."]));
    assert_eq!(sandbox.read("a.rle"), "3o!");
    assert_eq!(server.save(true)["type"], "saved");
    assert_eq!(sandbox.names(), ["a.rle"]);
}

#[test]
fn it_asks_before_a_save_that_would_lose_anything() {
    let describe = json!([{ "type": "describe", "name": "Mine", "comments": "" }]);
    let another = json!([{ "type": "open_example", "id": "acorn" }]);
    for (file, commands, risk) in [
        ("x = 3, y = 1\n3o!\nx = 4, y = 1\n4o!\n", json!([]), "only the first pattern"),
        ("3o!", another, "is not the one"),
        ("3o!", json!([{ "type": "step" }]), "a later generation"),
        ("#Life 1.06\n0 0", describe, "the name and the comments"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a", file);
        let server = Server::start(&sandbox, "a --port 0");
        server.settled(commands);
        assert!(server.save(false)["risks"][0].as_str().unwrap().contains(risk), "{risk}");
        assert_eq!(sandbox.read("a"), file);
        assert_eq!(server.save(true)["type"], "saved");
        assert_ne!(sandbox.read("a"), file);
    }
}

#[test]
fn a_new_file_is_made_only_by_saving_and_never_loses_its_rule() {
    let sandbox = Sandbox::new();
    sandbox.run("edit --no-open typo").fails(2, "no such file");
    sandbox.run("edit --no-open nowhere/a.rle").fails(2, "nowhere");
    let server = Server::start(&sandbox, "new.cells --port 0");
    server.settled(json!([{ "type": "open_example", "id": "highlife-replicator" }]));
    assert!(server.save(false)["text"].as_str().unwrap().contains("B36/S23"));
    assert!(sandbox.names().is_empty());
    server.settled(json!([{ "type": "open_example", "id": "glider" }]));
    assert_eq!(server.save(false)["type"], "saved");
    assert!(sandbox.read("new.cells").ends_with("OOO\n"));
}

#[test]
fn it_answers_during_an_endless_jump_and_outlives_a_lack_of_memory() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", "x = 3, y = 3, rule = B234/S03\nb2o$2o$bo!");
    let server = Server::start(&sandbox, "a.rle --port 0 --memory 1M --threads 1");
    let jump = json!({ "type": "go_to", "generation": "10^12" });
    let state =
        server.exchange(json!([jump, { "type": "look_at", "cell": "7,7" }]))["state"].take();
    assert_eq!((&state["busy"], &state["centre"]["x"]), (&json!(true), &json!("7")));
    assert_eq!(
        server.settled(json!([{ "type": "cancel" }, { "type": "step" }]))["generation"],
        "1"
    );

    let mut reply = server.exchange(json!([jump]));
    while reply["state"]["busy"] == true {
        std::thread::sleep(std::time::Duration::from_millis(20));
        reply = server.exchange(json!([]));
    }
    assert!(reply["events"][0]["text"].as_str().unwrap().contains("memory"));
    assert_eq!([&reply["state"]["generation"], &reply["state"]["undo"]], ["1", "run"]);
}

#[test]
fn a_file_has_the_same_port_in_every_run_unless_that_is_taken() {
    let sandbox = Sandbox::new();
    sandbox.write("a.rle", GLIDER);
    let first = Server::start(&sandbox, "a.rle");
    let (host, root) = (first.host.clone(), first.root.clone());
    assert_ne!(Server::start(&sandbox, "a.rle").host, host);
    let port = host.rsplit(':').next().unwrap();
    sandbox.run(&format!("edit --no-open --port {port}")).fails(2, "cannot listen");
    drop(first);
    let again = Server::start(&sandbox, "a.rle");
    assert!(again.host == host && again.root != root);
}
