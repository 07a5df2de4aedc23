//! The names that a template sets.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::template::Result;
use crate::value::{Text, Value};

/// Where a name that a scope lacks is looked for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Parent {
    Scope(usize),
    #[default]
    Variables,
    /// Only among the global functions, as in a file imported without context.
    Globals,
}

struct Scope {
    names: Vec<(Text, Value)>,
    parent: Parent,
}

#[derive(Default)]
pub struct Scopes {
    scopes: Vec<Scope>,
    current: Parent,
    /// So many scopes outlive their statements, because a macro may refer to them.
    kept: usize,
    /// Tells these scopes from those of any other template. Zero until something refers to them.
    identity: usize,
}

/// A scope that something may come back to.
#[derive(Clone, Copy, Debug)]
pub struct Anchor {
    scope: Parent,
    identity: usize,
}

impl Scopes {
    pub fn here(&self) -> Parent {
        self.current
    }

    /// Starts a scope, and gives what [`Self::leave`] needs.
    pub fn enter(&mut self, parent: Parent) -> (Parent, usize) {
        let index = self.scopes.len();
        self.scopes.push(Scope { names: Vec::new(), parent });
        (std::mem::replace(&mut self.current, Parent::Scope(index)), index)
    }

    pub fn leave(&mut self, (outer, index): (Parent, usize)) {
        self.scopes.truncate(index.max(self.kept));
        self.current = outer;
    }

    pub fn anchor_here(&mut self) -> Anchor {
        self.own_scope();
        self.anchor(self.current)
    }

    pub fn anchor(&mut self, scope: Parent) -> Anchor {
        static LAST_IDENTITY: AtomicUsize = AtomicUsize::new(0);
        if self.identity == 0 {
            self.identity = LAST_IDENTITY.fetch_add(1, Ordering::Relaxed) + 1;
        }
        if let Parent::Scope(index) = scope {
            self.kept = self.kept.max(index + 1);
        }
        Anchor { scope, identity: self.identity }
    }

    pub fn resume(&self, anchor: Anchor) -> Result<Parent> {
        if anchor.identity != self.identity {
            return Err("a macro can only be called by the template that defined it".into());
        }
        Ok(anchor.scope)
    }

    /// The innermost scope. The outermost is made only when it is needed, which is seldom.
    fn own_scope(&mut self) -> usize {
        match self.current {
            Parent::Scope(index) => index,
            outside => self.enter(outside).1,
        }
    }

    pub fn set(&mut self, name: &Text, value: Value) {
        let index = self.own_scope();
        let names = &mut self.scopes[index].names;
        match names.iter_mut().find(|(known, _)| known == name) {
            Some((_, slot)) => *slot = value,
            None => names.push((name.clone(), value)),
        }
    }

    /// The value of a name, or else where the search goes on.
    pub fn get(&self, name: &Text) -> std::result::Result<&Value, Parent> {
        let mut place = self.current;
        while let Parent::Scope(index) = place {
            let scope = &self.scopes[index];
            match scope.names.iter().find(|(known, _)| known == name) {
                Some((_, value)) => return Ok(value),
                None => place = scope.parent,
            }
        }
        Err(place)
    }

    /// The names of the innermost scope.
    pub fn own_names(&self) -> &[(Text, Value)] {
        match self.current {
            Parent::Scope(index) => &self.scopes[index].names,
            _ => &[],
        }
    }
}
