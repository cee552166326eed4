//! Cuts code into names, literals and signs, for the rules that read the same shapes in every language.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    Number,
    /// A string, with its quotes.
    Text,
    Sign,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    /// Its offset in the code, in bytes.
    pub start: usize,
    /// Its line in the code, counted from 0.
    pub line: usize,
}

/// The longer of two that start alike comes first.
const LONG_SIGNS: [&str; 7] = ["===", "!==", "==", "!=", "<=", ">=", "=>"];
const QUOTES: [&str; 5] = ["\"\"\"", "'''", "\"", "'", "`"];

impl<'a> Token<'a> {
    pub fn is_word(&self) -> bool {
        self.kind == Kind::Word
    }

    pub fn is_literal(&self) -> bool {
        matches!(self.kind, Kind::Number | Kind::Text)
    }

    pub fn is_boolean(&self) -> bool {
        matches!(self.text, "true" | "false" | "True" | "False")
    }

    pub fn is_equality(&self) -> bool {
        matches!(self.text, "==" | "===")
    }

    /// Its text, without the quotes if it is a string.
    pub fn value(&self) -> &'a str {
        self.text.trim_matches(['"', '\'', '`'])
    }
}

/// `comment` is what starts a comment that runs to the end of its line.
pub fn tokens<'a>(code: &'a str, comment: &str) -> Vec<Token<'a>> {
    let mut tokens = Vec::new();
    let (mut start, mut line) = (0, 0);
    while let Some(first) = code[start..].chars().next() {
        let rest = &code[start..];
        let length = if first.is_whitespace() {
            first.len_utf8()
        } else if rest.starts_with(comment) {
            rest.find('\n').unwrap_or(rest.len())
        } else {
            let (kind, length) = measure(rest, first);
            tokens.push(Token { kind, text: &rest[..length], start, line });
            length
        };
        line += rest[..length].matches('\n').count();
        start += length;
    }
    tokens
}

fn measure(code: &str, first: char) -> (Kind, usize) {
    let is_in_word = |sign: char| sign.is_alphanumeric() || matches!(sign, '_' | '$');
    if first.is_ascii_digit() {
        (Kind::Number, code.find(|sign| !is_in_word(sign) && sign != '.').unwrap_or(code.len()))
    } else if is_in_word(first) {
        (Kind::Word, code.find(|sign| !is_in_word(sign)).unwrap_or(code.len()))
    } else if let Some(length) = string_length(code) {
        (Kind::Text, length)
    } else {
        let long = LONG_SIGNS.iter().find(|sign| code.starts_with(**sign));
        (Kind::Sign, long.map_or(first.len_utf8(), |sign| sign.len()))
    }
}

/// `None` unless the code starts with a string that ends.
fn string_length(code: &str) -> Option<usize> {
    let quote = QUOTES.iter().find(|quote| code.starts_with(**quote))?;
    let ends_with_its_line = matches!(*quote, "\"" | "'");
    let mut signs = code.char_indices().skip(quote.len());
    while let Some((offset, sign)) = signs.next() {
        if sign == '\\' {
            signs.next();
        } else if code[offset..].starts_with(quote) {
            return Some(offset + quote.len());
        } else if sign == '\n' && ends_with_its_line {
            break;
        }
    }
    None
}

/// Whether the token at a place is spelled so.
pub fn is_at(tokens: &[Token], place: usize, text: &str) -> bool {
    tokens.get(place).is_some_and(|token| token.text == text)
}

/// The names that the code calls.
pub fn callees<'a>(tokens: &[Token<'a>]) -> impl Iterator<Item = &'a str> {
    tokens.windows(2).filter(|pair| pair[0].is_word() && pair[1].text == "(").map(|pair| pair[0].text)
}

/// The words of a name, in lower case: `expectMoney` and `expect_money` have the same two.
pub fn name_words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for sign in name.chars() {
        if sign.is_uppercase() && follows_lower_case {
            spaced.push(' ');
        }
        follows_lower_case = sign.is_lowercase();
        spaced.extend(sign.to_lowercase());
    }
    spaced
        .split(|sign: char| !sign.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .map(String::from)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_sign_inside_a_string_starts_no_comment() {
        let found = tokens("x == \"a # \\\" b\" # gone\né(1.5, 'open", "#");
        let texts = Vec::from_iter(found.iter().map(|token| token.text));
        assert_eq!(texts, ["x", "==", "\"a # \\\" b\"", "é", "(", "1.5", ",", "'", "open"]);
        assert_eq!(found[3].line, 1);
    }
}
