//! Finding the models that a model imports. Only local `.dmn` files are ever read.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use roxmltree::Node;
use rulelens_model::{Code, Text};
use rustc_hash::FxHashMap;

use super::{Document, Graph, span};
use crate::dmn::feel::normalize;
use crate::dmn::{Folder, xml};

/// Spans count bytes in 32 bits, and the parsed XML takes several times the size of the text.
const MAX_BYTES: usize = 256 << 20;
const FOLDERS_ABOVE: usize = 3;

pub fn load(graph: &mut Graph, root: &Path, text: &str, folder: &mut Folder) {
    add(graph, root, text, "".into());
    let mut next = 0;
    while let Some(importer) = graph.documents.get(next) {
        let (path, text, prefix) = (importer.path.clone(), importer.text.clone(), importer.prefix.clone());
        let parsed = text.contains("importType").then(|| xml::parse(&text).ok()).flatten();
        let imports = parsed.iter().flat_map(|parsed| xml::children(parsed.root_element(), "import"));
        for import in imports.filter(|it| xml::attribute(*it, "importType").is_some_and(|ty| ty.contains("DMN"))) {
            let name = normalize(xml::attribute(import, "name").unwrap_or_default());
            let found =
                located(import, &path, folder).or_else(|| by_namespace(import, &path, folder)).map(|(path, text)| {
                    let known = graph.documents.iter().position(|document| *document.path == *path);
                    known.unwrap_or_else(|| add(graph, &path, &text, qualified(&prefix, &name)))
                });
            if found.is_none() {
                let sought = xml::attribute(import, "locationURI").map(|uri| format!("`{uri}` cannot be read, and "));
                let message = format!(
                    "the import `{name}` was not found: {}no .dmn file in this folder or just above it has its namespace",
                    sought.unwrap_or_default()
                );
                graph.report(Code::SyntaxError, Some(&name), span(next, xml::name_place(import)), message);
            }
            graph.documents[next].imports.push((name, found));
        }
        next += 1;
    }
}

/// `import.name`; the names of an import without a name stay as they are.
pub fn qualified(import: &str, name: &str) -> Text {
    let dot = if import.is_empty() || name.is_empty() { "" } else { "." };
    format!("{import}{dot}{name}").into()
}

fn add(graph: &mut Graph, path: &Path, text: &str, prefix: Text) -> usize {
    let index = graph.documents.len();
    let is_too_large = text.len() > MAX_BYTES;
    if is_too_large {
        graph.report(Code::SyntaxError, None, span(index, 0..0), format!("it is larger than {} MB", MAX_BYTES >> 20));
    }
    let text = Arc::from(if is_too_large { "<definitions/>" } else { text });
    let (imports, visible) = (Vec::new(), FxHashMap::default());
    graph.documents.push(Document { path: path.into(), text, prefix, imports, is_open: false, visible });
    index
}

/// The file that the import gives a relative path to.
fn located(import: Node, importer: &Path, folder: &mut Folder) -> Option<(PathBuf, String)> {
    let written = percent_encoding::percent_decode_str(xml::attribute(import, "locationURI")?).decode_utf8().ok()?;
    let relative = Some(written).filter(|path| !path.contains(':') && !path.starts_with(['/', '\\']))?;
    let path = rulelens_syntax::resolve(importer, &relative);
    let text = is_model(&path).then(|| (folder.read)(&path).ok())??;
    Some((path, text))
}

/// The nearest file that has the import's namespace. Drools goes by that alone, so locations are often out of date.
fn by_namespace(import: Node, importer: &Path, folder: &mut Folder) -> Option<(PathBuf, String)> {
    let namespace = xml::attribute(import, "namespace")?;
    let folders = importer.ancestors().skip(1).take(1 + FOLDERS_ABOVE);
    let mut siblings = folders.flat_map(folder.list).filter(|path| is_model(path) && path != importer);
    siblings.find_map(|path| {
        let text = (folder.read)(&path).ok().filter(|text| text.contains(namespace))?;
        let is_it = xml::attribute(xml::parse(&text).ok()?.root_element(), "namespace") == Some(namespace);
        is_it.then_some((path, text))
    })
}

fn is_model(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("dmn"))
}
