//! `file:` URIs. Editors differ in what they escape, so a URI is only ever compared as the path that it names.

use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// The path part of a URI.
pub fn encode(path: &Path) -> String {
    utf8_percent_encode(&path.to_string_lossy().replace(MAIN_SEPARATOR, "/"), RESERVED).to_string()
}

pub fn from_path(path: &Path) -> String {
    match encode(path) {
        share if share.starts_with("//") => format!("file:{share}"),
        path => format!("file:///{}", path.trim_start_matches('/')),
    }
}

/// `None` for any other scheme.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    Some(crate::files::absolute(Path::new(&decode(uri, cfg!(windows))?)))
}

fn decode(uri: &str, has_drives: bool) -> Option<String> {
    let (_, rest) = uri.split_once(':').filter(|(scheme, _)| scheme.eq_ignore_ascii_case("file"))?;
    let local = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).filter(|path| path.starts_with('/'));
    let mut path = percent_decode_str(local.unwrap_or(rest)).decode_utf8_lossy().into_owned();
    if has_drives && matches!(path.as_bytes(), [b'/', _, b':', ..]) {
        path.remove(0);
        path[..1].make_ascii_uppercase();
    }
    Some(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_names_one_path() {
        for uri in ["file:///a%20b/%5B%C3%A9%5D", "file:///a b/[é]", "FILE://localhost/a b/[é]", "file:/a b/[é]"] {
            assert_eq!(decode(uri, false).unwrap(), "/a b/[é]");
        }
        for uri in ["file:///c%3A/x", "file:///C:/x"] {
            assert_eq!(decode(uri, true).unwrap(), "C:/x");
        }
        assert_eq!(decode("file://host/share/x", true).unwrap(), "//host/share/x");
        assert_eq!(decode("untitled:Untitled-1", false), None);
        assert_eq!(from_path(Path::new("/a b/[é]#")), "file:///a%20b/%5B%C3%A9%5D%23");
    }
}
