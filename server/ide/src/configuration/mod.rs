//! Configuration knowledge bases in the editor.
