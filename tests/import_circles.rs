//! The modules of each crate form no import circle.
//!
//! A file depends on every module that it names by a path, in a `use` or in code. A parent may use
//! its children and they may use what it defines, so the rule is between siblings: no two modules
//! with the same parent may depend on each other, directly or through others. A name that a parent
//! imports or re-exports counts as a use of the module that it comes from. Test code is left out.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The names that lead from a crate's root to a module or an item.
type ItemPath = Vec<String>;

#[derive(Default)]
struct Module {
    /// What each `use` brings in, by the name that it has here.
    imports: BTreeMap<String, ItemPath>,
    /// Every path that the module names, as written.
    paths: Vec<ItemPath>,
    /// The submodules, each with its code if that is written inline.
    children: BTreeMap<String, Option<TokenStream>>,
}

fn is(token: &TokenTree, text: &str) -> bool {
    token.to_string() == text
}

fn is_braces(token: &TokenTree) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace)
}

impl Module {
    /// Works on tokens, not on a syntax tree, so that paths inside macro calls are seen too.
    fn scan(&mut self, code: TokenStream) {
        let tokens = Vec::from_iter(code);
        let mut rest = &tokens[..];
        while let [first, after @ ..] = rest {
            rest = match (first, after) {
                (TokenTree::Group(group), _) if group.stream().to_string() == "cfg (test)" => {
                    let end = after
                        .iter()
                        .position(|token| is(token, ";") || is_braces(token));
                    end.map_or(&[], |end| &after[end + 1..])
                }
                (TokenTree::Group(group), _) => {
                    self.scan(group.stream());
                    after
                }
                (_, [name, end, after @ ..]) if is(first, "mod") && is(end, ";") => {
                    self.children.insert(name.to_string(), None);
                    after
                }
                (_, [name, TokenTree::Group(code), after @ ..]) if is(first, "mod") => {
                    self.children.insert(name.to_string(), Some(code.stream()));
                    after
                }
                _ if is(first, "use") => self.read_path(after, Vec::new(), true),
                (TokenTree::Ident(_), _) => self.read_path(rest, Vec::new(), false),
                _ => after,
            };
        }
    }

    /// Reads `a::b`, `a::b as c` or, in an import, `a::{b, c}`. Returns the tokens that follow.
    fn read_path<'a>(
        &mut self,
        mut rest: &'a [TokenTree],
        mut path: ItemPath,
        is_import: bool,
    ) -> &'a [TokenTree] {
        while let [TokenTree::Ident(name), after @ ..] = rest {
            path.push(name.to_string());
            rest = after;
            match after {
                [a, b, after @ ..] if is(a, ":") && is(b, ":") => rest = after,
                _ => break,
            }
        }
        match rest {
            [TokenTree::Group(list), ..] if is_import => {
                let list = Vec::from_iter(list.stream());
                for entry in list
                    .split(|token| is(token, ","))
                    .filter(|entry| !entry.is_empty())
                {
                    self.read_path(entry, path.clone(), true);
                }
                return &rest[1..];
            }
            [word, name, ..] if is_import && is(word, "as") => {
                self.imports.insert(name.to_string(), path.clone());
            }
            _ if is_import => self
                .imports
                .extend(path.last().map(|name| (name.clone(), path.clone()))),
            _ => {}
        }
        // A lone name may be a variable that is called what a module is.
        self.paths.extend((path.len() > 1).then_some(path));
        rest
    }
}

#[derive(Default)]
struct Crate(BTreeMap<ItemPath, Module>);

impl Crate {
    /// Reads a module and all below it. The files of its children are in `folder`.
    fn read(&mut self, at: ItemPath, code: TokenStream, folder: &Path) {
        let mut module = Module::default();
        module.scan(code);
        for (child, inline) in &module.children {
            let in_file = |name: String| tokens(&folder.join(name));
            let code = (inline.clone())
                .or_else(|| in_file(format!("{child}.rs")))
                .or_else(|| in_file(format!("{child}/mod.rs")))
                .unwrap_or_else(|| panic!("no file for `{child}` in {}", folder.display()));
            let path = [&at[..], std::slice::from_ref(child)].concat();
            self.read(path, code, &folder.join(child));
        }
        self.0.insert(at, module);
    }

    /// The module that defines what `path` names in `from`. For another crate's item, that is the
    /// module in which the path leaves this crate.
    fn resolve(&self, from: &[String], path: &[String]) -> ItemPath {
        let mut at = from.to_vec();
        for (index, name) in path.iter().enumerate() {
            let module = &self.0[&at];
            match (name.as_str(), module.imports.get(name)) {
                ("crate", _) => at.clear(),
                ("super", _) => drop(at.pop()),
                ("self", _) => {}
                _ if module.children.contains_key(name) => at.push(name.clone()),
                (_, Some(import)) if import[0] != *name => {
                    return self.resolve(&at, &[import, &path[index + 1..]].concat());
                }
                _ => break,
            }
        }
        at
    }

    /// Each dependency between siblings that is part of a circle, as `a -> b`.
    fn circles(&self) -> Vec<String> {
        let mut edges = BTreeSet::new();
        for (from, module) in &self.0 {
            for path in &module.paths {
                let to = self.resolve(from, path);
                let fork = from.iter().zip(&to).position(|(a, b)| a != b);
                edges.extend(fork.map(|at| (from[..=at].join("::"), to[..=at].join("::"))));
            }
        }
        let leads_back = |(from, to): &&(String, String)| {
            let (mut reached, mut pending) = (BTreeSet::new(), vec![to]);
            while let Some(module) = pending.pop() {
                let next = edges.iter().filter(|edge| edge.0 == *module);
                pending.extend(next.map(|edge| &edge.1).filter(|&to| reached.insert(to)));
            }
            reached.contains(from)
        };
        let in_circle = edges.iter().filter(leads_back);
        in_circle
            .map(|(from, to)| format!("{from} -> {to}"))
            .collect()
    }
}

fn tokens(file: &Path) -> Option<TokenStream> {
    Some(fs::read_to_string(file).ok()?.parse().unwrap())
}

fn circles(root_file: &Path) -> Vec<String> {
    let mut modules = Crate::default();
    modules.read(
        Vec::new(),
        tokens(root_file).unwrap(),
        root_file.parent().unwrap(),
    );
    modules.circles()
}

#[test]
fn no_crate_has_an_import_circle() {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = fs::read_dir(workspace)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let roots: Vec<_> = (folders.chain([workspace.to_owned()]))
        .flat_map(|folder| ["src/lib.rs", "src/main.rs"].map(|file| folder.join(file)))
        .filter(|file| file.exists())
        .collect();
    assert!(roots.len() > 10, "{roots:?}");
    let mut found = String::new();
    for root in roots {
        for edge in circles(&root) {
            found += &format!(
                "\n{}: {edge}",
                root.strip_prefix(workspace).unwrap().display()
            );
        }
    }
    assert!(found.is_empty(), "these imports form circles:{found}");
}

#[test]
fn a_circle_is_found_through_a_submodule_a_re_export_and_a_path_in_code() {
    let folder = tempfile::tempdir().unwrap();
    let write = |file: &str, code: &str| fs::write(folder.path().join(file), code).unwrap();
    fs::create_dir(folder.path().join("a")).unwrap();
    write("lib.rs", "mod a; mod b; mod c; mod d; pub use c::C;");
    write("a/mod.rs", "mod inner;");
    write("a/inner.rs", "use crate::b::{self, B};");
    write("b.rs", "use super::C;");
    write("d.rs", "use crate::a::A;");
    let root = folder.path().join("lib.rs");

    write("c.rs", "#[cfg(test)] mod tests { use crate::a::A; }");
    assert_eq!(circles(&root), [""; 0]);
    write("c.rs", "fn f() { dbg!(crate::a::g()) }");
    assert_eq!(circles(&root), ["a -> b", "b -> c", "c -> a"]);
}
