//! Git's conversion of line ends, by `core.autocrlf` and the `text` and `eol` attributes.

use std::borrow::Cow;

use bstr::ByteSlice;
use git2::{AttrCheckFlags, AttrValue, Repository};

use super::checkout::path_of;
use crate::support::error::Result;

/// What git would store for a file with these contents. `key` is its path from the top.
pub fn as_stored<'a>(repository: &Repository, key: &[u8], contents: &'a [u8]) -> Result<Cow<'a, [u8]>> {
    let converts = contents.contains_str("\r\n") && converts(repository, key, contents)?;
    Ok(if converts { contents.replace("\r\n", "\n").into() } else { contents.into() })
}

/// A stored version with the line ends of the file on disk, so that line ends do not show as changed.
pub fn like_on_disk(repository: &Repository, key: &[u8], stored: Vec<u8>, on_disk: &[u8]) -> Result<Vec<u8>> {
    let is_converted = !stored.contains(&b'\r') && as_stored(repository, key, on_disk)?.len() < on_disk.len();
    Ok(if is_converted && !stored.contains(&0) { stored.replace("\n", "\r\n") } else { stored })
}

/// What `git checkout` would write for a stored version.
pub fn as_checked_out(repository: &Repository, key: &[u8], stored: Vec<u8>) -> Result<Vec<u8>> {
    let config = repository.config()?;
    let eol = repository.get_attr(path_of(key), "eol", AttrCheckFlags::default())?;
    let wants_crlf = match (AttrValue::from_string(eol), config.get_string("core.autocrlf").as_deref()) {
        (AttrValue::String(eol), _) => eol == "crlf",
        (_, Ok("input")) => false,
        _ => {
            config.get_bool("core.autocrlf") == Ok(true)
                || config.get_string("core.eol").is_ok_and(|eol| eol == "crlf")
        }
    };
    let is_converted = wants_crlf && !stored.contains(&b'\r') && converts(repository, key, &stored)?;
    Ok(if is_converted { stored.replace("\n", "\r\n") } else { stored })
}

fn converts(repository: &Repository, key: &[u8], contents: &[u8]) -> Result<bool> {
    let path = path_of(key);
    let attribute =
        |name| repository.get_attr(path, name, AttrCheckFlags::default()).map(AttrValue::from_string);
    let config = repository.config()?;
    let by_config = config.get_bool("core.autocrlf").unwrap_or_else(|_| {
        config.get_string("core.autocrlf").is_ok_and(|value| value.eq_ignore_ascii_case("input"))
    });
    match (attribute("text")?, attribute("eol")?) {
        (AttrValue::True, _) | (AttrValue::Unspecified, AttrValue::String(_)) => return Ok(true),
        (AttrValue::String("auto"), _) => {}
        (AttrValue::Unspecified, _) if by_config => {}
        _ => return Ok(false),
    }
    // Where git detects text by itself, it converts neither binary files nor those committed with CRLF.
    let is_binary =
        contents.contains(&0) || contents.find_iter("\r").count() > contents.find_iter("\r\n").count();
    let indexed = repository.index()?.get_path(path, 0).and_then(|entry| repository.find_blob(entry.id).ok());
    Ok(!is_binary && !indexed.is_some_and(|blob| blob.content().contains_str("\r\n")))
}
