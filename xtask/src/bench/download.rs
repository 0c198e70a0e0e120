//! A 2 GB download from loopback whose connection is cut half-way: memory, time, and whether every byte is right.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::time::Instant;

use serde_json::json;
use webrain_testkit::Home;

use crate::blocking::Server;
use crate::measure::peak_kb;
use crate::{Result, shell};

const BLOCK: u64 = 1 << 20;
const SIZE: u64 = 2048 * BLOCK;
const CUT_AT: u64 = SIZE / 2 + 12_345;

pub fn run(_: &[String]) -> Result {
    let home = Home::with_binary(shell::webrain()?);
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let url = format!("http://{}/large.bin", listener.local_addr()?);
    let server = std::thread::spawn(move || [CUT_AT, SIZE].map(|end| answer(listener.accept()?.0, end)));

    let webrain = Server::start(&home, "");
    let start = Instant::now();
    let reply = webrain.json("download", json!({"urls": [url]}))?;
    let seconds = start.elapsed().as_secs_f64();
    let path =
        reply["files"][0]["path"].as_str().ok_or_else(|| format!("it did not finish within one call: {reply}"))?;
    let peak_kb = peak_kb(webrain.0.pid()).ok_or("the peak memory is known on Linux only")?;
    let [_, resumed_at] = server.join().map_err(|_| "the server panicked")?;

    let (mut file, mut saved) = (File::open(path)?, vec![0; BLOCK as usize]);
    for number in 0..SIZE / BLOCK {
        file.read_exact(&mut saved)?;
        if saved != block(number) {
            return Err(format!("block {number} is wrong").into());
        }
    }
    println!("{} bytes, all right, in {seconds:.1} s", file.metadata()?.len());
    println!("cut at byte {CUT_AT}, resumed at byte {}", resumed_at?);
    println!("peak memory of the server: {:.1} MB", peak_kb as f64 / 1000.0);
    Ok(())
}

/// No two blocks are alike, and no shift within one goes unseen.
fn block(number: u64) -> Vec<u8> {
    let pattern: Vec<u8> = (0..243).chain(number.to_le_bytes()).collect();
    let mut block = pattern.repeat(BLOCK as usize / pattern.len() + 1);
    block.truncate(BLOCK as usize);
    block
}

/// Answers one request, sending no further than byte `end`, and gives the byte that it asked to start at.
fn answer(mut stream: TcpStream, end: u64) -> std::io::Result<u64> {
    let head = BufReader::new(&stream).lines().map_while(std::io::Result::ok).take_while(|line| !line.is_empty());
    let starts: Vec<u64> =
        head.filter_map(|line| line.strip_prefix("range: bytes=")?.strip_suffix('-')?.parse().ok()).collect();
    let start = starts.first().copied().unwrap_or(0);
    let status = if start == 0 {
        "200 OK".to_owned()
    } else {
        format!("206 Partial Content\r\nContent-Range: bytes {start}-{}/{SIZE}", SIZE - 1)
    };
    write!(stream, "HTTP/1.1 {status}\r\nETag: \"1\"\r\nContent-Length: {}\r\n\r\n", SIZE - start)?;
    for number in start / BLOCK..end.div_ceil(BLOCK) {
        let (from, to) = (start.saturating_sub(number * BLOCK), (end - number * BLOCK).min(BLOCK));
        stream.write_all(&block(number)[from as usize..to as usize])?;
    }
    Ok(start)
}
