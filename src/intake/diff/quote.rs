//! Git's C-style quoting of file names, both ways.

const ESCAPES: [(u8, u8); 9] = [
    (b'a', 0x07),
    (b'b', 0x08),
    (b't', b'\t'),
    (b'n', b'\n'),
    (b'v', 0x0b),
    (b'f', 0x0c),
    (b'r', b'\r'),
    (b'"', b'"'),
    (b'\\', b'\\'),
];

/// Reads the quoted name that `text` starts with, and gives it with the rest of the text.
pub fn unquote(text: &[u8]) -> Option<(Vec<u8>, &[u8])> {
    let mut rest = text.strip_prefix(b"\"")?;
    let mut name = Vec::new();
    loop {
        let (byte, after) = match rest {
            [] => return None,
            [b'"', after @ ..] => return Some((name, after)),
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', after @ ..] => {
                ((a - b'0') << 6 | (b - b'0') << 3 | (c - b'0'), after)
            }
            [b'\\', letter, after @ ..] => (ESCAPES.iter().find(|escape| escape.0 == *letter)?.1, after),
            [byte, after @ ..] => (*byte, after),
        };
        name.push(byte);
        rest = after;
    }
}

/// Writes a name as git does: quoted only if it has to be.
pub fn quote(name: &str) -> String {
    let mut escaped = String::new();
    for byte in name.bytes() {
        match ESCAPES.iter().find(|escape| escape.1 == byte) {
            Some(&(letter, _)) => escaped.extend(['\\', letter.into()]),
            None if (b' '..=b'~').contains(&byte) => escaped.push(byte.into()),
            None => escaped.push_str(&format!("\\{byte:03o}")),
        }
    }
    if escaped == name { escaped } else { format!("\"{escaped}\"") }
}
