//! Text that mentions items. An unnamed rule is known by its line, which edits move, so it is spelled out late.

use crate::ItemId;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Piece {
    Text(String),
    Item(ItemId),
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Message(pub Vec<Piece>);

/// Joins strings, item ids and other messages into one [`Message`].
#[macro_export]
macro_rules! message {
    ($($part:expr),* $(,)?) => {
        $crate::Message([$($crate::Message::from($part).0),*].concat())
    };
}

impl Message {
    /// `a`, `a and b`, `a, b and c`, or `a, b, c and 4 more`.
    pub fn list<T: Into<Self>>(parts: impl IntoIterator<Item = T>) -> Self {
        const SHOWN: usize = 3;
        let mut parts: Vec<Self> = parts.into_iter().map(Into::into).collect();
        if parts.len() > SHOWN + 1 {
            let hidden = parts.split_off(SHOWN).len();
            parts.push(format!("{hidden} more").into());
        }
        let count = parts.len();
        let separated = parts.into_iter().enumerate().map(|(index, part)| match index {
            0 => part,
            _ if index + 1 == count => message![" and ", part],
            _ => message![", ", part],
        });
        Self(separated.flat_map(|part| part.0).collect())
    }

    /// [`Self::list`] for parts that mention no item.
    pub fn list_text(parts: impl IntoIterator<Item = String>) -> String {
        Self::list(parts).render(|_| String::new())
    }

    /// `mention` gives "`reject_young`" or "the rule on line 14".
    pub fn render(&self, mention: impl Fn(ItemId) -> String) -> String {
        let render_piece = |piece: &Piece| match piece {
            Piece::Text(text) => text.clone(),
            Piece::Item(item) => mention(*item),
        };
        self.0.iter().map(render_piece).collect()
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Piece::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_string().into()
    }
}

impl From<ItemId> for Message {
    fn from(item: ItemId) -> Self {
        Self(vec![Piece::Item(item)])
    }
}
