//! A condition that asks about the platform or the interpreter may be one that no test can meet here.

use super::lists;

/// Only whole words count: a `conversion` is no `version`.
pub fn is_asked_about(condition: &str) -> bool {
    let stands_alone = |(start, word): (usize, &str)| {
        !condition[..start].ends_with(char::is_alphabetic)
            && !condition[start + word.len()..].starts_with(char::is_alphabetic)
    };
    lists().platform_words.iter().any(|word| condition.match_indices(word.as_str()).any(stands_alone))
}

#[cfg(test)]
mod tests {
    use super::is_asked_about;

    #[test]
    fn only_whole_words_count() {
        for condition in ["sys.version_info < (3, 10)", "process.platform === 'win32'", "IS_WINDOWS", "WIN32"]
        {
            assert!(is_asked_about(condition), "{condition}");
        }
        for condition in ["conversion > 1", "size > WINDOW_SIZE", "photos.name"] {
            assert!(!is_asked_about(condition), "{condition}");
        }
    }
}
