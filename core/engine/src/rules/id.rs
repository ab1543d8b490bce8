//! An entity's id. TPV spells out every merger in it, which doubles it at each `execute`; here it is only spelt out
//! when something reads it.

use allot_base::prelude::*;

use super::field::Kind;

const MOST_LINKS: u8 = 64;
const LONGEST: usize = 1 << 16;

#[derive(Clone)]
pub enum Id {
    Text(Str),
    Joined(Rc<Joined>),
}

pub struct Joined {
    parts: [(&'static str, Id); 2],
    depth: u8,
}

impl Id {
    pub fn combined(upper: (Kind, &Id), lower: (Kind, &Id)) -> Self {
        let label =
            |kind: Kind| ["Rule: ", "PoolEntity: ", "Tool: ", "Role: ", "User: ", "Destination: "][kind as usize];
        Self::join([(label(upper.0), upper.1.clone()), (label(lower.0), lower.1.clone())])
    }

    /// The id of an entity after the rule or entity with this id was applied to it.
    pub fn after_rule(&self) -> Self {
        Self::join([("", self.clone()), ("Rule: ", self.clone())])
    }

    fn join(parts: [(&'static str, Id); 2]) -> Self {
        let depth = |id: &Id| if let Self::Joined(joined) = id { joined.depth } else { 0 };
        let depth = 1 + depth(&parts[0].1).max(depth(&parts[1].1));
        let id = Self::Joined(Rc::new(Joined { parts, depth }));
        if depth < MOST_LINKS { id } else { Self::Text(id.text()) }
    }

    pub fn text(&self) -> Str {
        if let Self::Text(text) = self {
            return text.clone();
        }
        let mut text = String::new();
        self.spell(&mut text);
        text.into()
    }

    fn spell(&self, out: &mut String) {
        match self {
            _ if out.len() > LONGEST => {}
            Self::Text(text) => out.push_str(text),
            Self::Joined(joined) => {
                for (separator, (label, id)) in ["", ", "].into_iter().zip(&joined.parts) {
                    out.extend([separator, label]);
                    id.spell(out);
                }
            }
        }
    }
}
