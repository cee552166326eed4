//! Git's binary patches: zlib data in base 85, holding a whole file or a delta against the old one.

use std::io::Read;

use flate2::Compression;
use flate2::read::{ZlibDecoder, ZlibEncoder};

use super::over_limit;
use super::patch::cut_off;
use super::text::{Row, text_at};
use crate::support::error::{Error, Result};
use crate::support::limits::FILE_BYTES;

const DIGITS: &[u8; 85] =
    b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~";
/// A row starts with the letter that gives its length in bytes, from 1.
const LENGTHS: &[u8; 52] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

/// Held compressed until it is applied, so that a small diff cannot fill memory.
#[derive(Clone, Debug)]
pub struct Binary {
    is_delta: bool,
    size: u64,
    compressed: Vec<u8>,
}

impl Binary {
    /// Reads the rows after `GIT binary patch`. The block that undoes the change is left as prose.
    pub(super) fn parse(rows: &mut &[Row], path: &str) -> Result<Self> {
        let title = str::from_utf8(text_at(rows, 0).trim_ascii_end()).ok();
        let (is_delta, size) = match title.and_then(|title| title.split_once(' ')) {
            Some((kind @ ("literal" | "delta"), size)) => (kind == "delta", size),
            _ => return Err(damaged(path)),
        };
        let size = size.parse().map_err(|_| damaged(path))?;
        *rows = &rows[1..];
        let mut compressed = Vec::new();
        while let Some(bytes) = decode_row(text_at(rows, 0).trim_ascii_end()) {
            compressed.extend(bytes);
            *rows = &rows[1..];
        }
        Ok(Self { is_delta, size, compressed })
    }

    pub(super) fn apply(&self, old: &[u8], path: &str) -> Result<Vec<u8>> {
        if self.size > FILE_BYTES {
            return Err(over_limit(path, FILE_BYTES));
        }
        let mut data = Vec::new();
        let inflated = ZlibDecoder::new(&*self.compressed).take(self.size + 1).read_to_end(&mut data);
        if self.compressed.is_empty() || inflated.is_err() || data.len() as u64 != self.size {
            return Err(damaged(path));
        }
        if !self.is_delta {
            return Ok(data);
        }
        let mut delta = &*data;
        match (varint(&mut delta), varint(&mut delta)) {
            (Some(_), Some(size)) if size > FILE_BYTES => Err(over_limit(path, FILE_BYTES)),
            (Some(old_size), Some(size)) if old_size == old.len() as u64 => {
                play(delta, old, size as usize).ok_or_else(|| damaged(path))
            }
            _ => Err(damaged(path)),
        }
    }
}

fn damaged(path: &str) -> Error {
    cut_off(Error::new(format!("{path}: the binary patch is cut off or damaged")))
}

fn decode_row(row: &[u8]) -> Option<Vec<u8>> {
    let (letter, digits) = row.split_first()?;
    let length = LENGTHS.iter().position(|known| known == letter)? + 1;
    if digits.len() != length.div_ceil(4) * 5 {
        return None;
    }
    let mut bytes = Vec::new();
    for group in digits.chunks(5) {
        let word = group.iter().try_fold(0u32, |word, digit| {
            word.checked_mul(85)?.checked_add(DIGITS.iter().position(|known| known == digit)? as u32)
        })?;
        bytes.extend(word.to_be_bytes());
    }
    bytes.truncate(length);
    Some(bytes)
}

fn varint(data: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..63).step_by(7) {
        let byte = data.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(value);
        }
    }
    None
}

/// Runs a delta's instructions, as gitformat-pack(5) describes them.
fn play(mut delta: &[u8], old: &[u8], size: usize) -> Option<Vec<u8>> {
    let mut new = Vec::new();
    while let Some(&instruction) = delta.split_off_first() {
        let piece = if instruction & 0x80 == 0 {
            delta.split_off(..usize::from(instruction))?
        } else {
            // Each low bit says whether one byte of the offset (four) or the length (three) follows.
            let mut fields = [0; 8];
            for bit in (0..7).filter(|bit| instruction >> bit & 1 == 1) {
                fields[bit] = *delta.split_off_first()?;
            }
            let fields = u64::from_le_bytes(fields);
            let length = if fields >> 32 == 0 { 0x10000 } else { (fields >> 32) as usize };
            old.get(fields as u32 as usize..)?.get(..length)?
        };
        if new.len() + piece.len() > size {
            return None;
        }
        new.extend(piece);
    }
    (new.len() == size).then_some(new)
}

/// Writes the block that gives a file these contents.
pub fn write_literal(contents: &[u8], out: &mut Vec<u8>) {
    let mut compressed = Vec::new();
    let mut encoder = ZlibEncoder::new(contents, Compression::default());
    encoder.read_to_end(&mut compressed).expect("compressing in memory cannot fail");
    out.extend(format!("literal {}\n", contents.len()).bytes());
    for row in compressed.chunks(LENGTHS.len()) {
        out.push(LENGTHS[row.len() - 1]);
        for group in row.chunks(4) {
            let mut word = [0; 4];
            word[..group.len()].copy_from_slice(group);
            let word = u32::from_be_bytes(word);
            out.extend((0..5).rev().map(|place| DIGITS[(word / 85u32.pow(place) % 85) as usize]));
        }
        out.push(b'\n');
    }
    out.push(b'\n');
}
