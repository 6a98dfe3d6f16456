//! Works out which of a crate's files use which others. Code under `#[cfg(test)]` does not count.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// A path in Rust code, such as `super::view::game`, or the path of a module from the crate's root.
type Segments = Vec<String>;

/// For each file, the files that define what it names. Paths are relative to `src/`.
pub type Graph = BTreeMap<String, BTreeSet<String>>;

#[derive(Default)]
struct Module {
    file: String,
    children: Vec<String>,
    paths: Vec<Segments>,
    /// What each name that a `use` brings in stands for.
    imports: BTreeMap<String, Segments>,
}

pub fn graph(src: &Path) -> Graph {
    let mut modules = BTreeMap::new();
    load(src, Vec::new(), &mut modules);
    let uses = |(from, module): (&Segments, &Module)| {
        let used = module.paths.iter().filter_map(|path| resolve(&modules, from, path));
        let files = used.map(|used| modules[&used].file.clone()).filter(|file| *file != module.file);
        (module.file.clone(), files.collect())
    };
    modules.iter().map(uses).collect()
}

fn load(src: &Path, path: Segments, modules: &mut BTreeMap<Segments, Module>) {
    let name = path.join("/");
    let files =
        if path.is_empty() { ["lib.rs".into(), "main.rs".into()] } else { [format!("{name}.rs"), name + "/mod.rs"] };
    let file = files.into_iter().find(|file| src.join(file).exists()).unwrap();
    let tokens = fs::read_to_string(src.join(&file)).unwrap().parse().unwrap();
    let mut module = Module { file, ..Module::default() };
    scan(tokens, 0, &mut module);
    for child in &module.children {
        load(src, [&path[..], std::slice::from_ref(child)].concat(), modules);
    }
    modules.insert(path, module);
}

/// It reads tokens and not a syntax tree, so that it sees the paths inside macros too. `depth` counts inline modules.
fn scan(tokens: TokenStream, depth: usize, module: &mut Module) {
    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut rest = &tokens[..];
    while let [first, after @ ..] = rest {
        rest = match (first, after) {
            (TokenTree::Group(group), _) if group.stream().to_string().replace(' ', "") == "cfg(test)" => {
                let is_end = |token: &TokenTree| is(token, ";") || braces(token).is_some();
                &after[after.iter().position(is_end).map_or(0, |end| end + 1)..]
            }
            // The path in `pub(in crate::store)` uses nothing.
            (_, [_, ..]) if is(first, "in") && tokens.len() == rest.len() => return,
            (TokenTree::Group(group), _) => {
                scan(group.stream(), depth, module);
                after
            }
            (_, [name, body, after @ ..]) if is(first, "mod") => {
                match braces(body) {
                    Some(body) => scan(body, depth + 1, module),
                    None => module.children.push(name.to_string()),
                }
                after
            }
            (TokenTree::Ident(_), _) if is(first, "use") || starts_with_colons(after) => {
                let (is_use, mut found) = (is(first, "use"), Vec::new());
                let after = read_tree(if is_use { after } else { rest }, Vec::new(), &mut found);
                for (name, mut path) in found {
                    // Inside an inline module, the first `super`s only lead out to the file's own module.
                    let inner = path.iter().take(depth).take_while(|&segment| segment == "super").count();
                    path.drain(..inner);
                    if is_use {
                        module.imports.insert(name, path.clone());
                    }
                    module.paths.push(path);
                }
                after
            }
            _ => after,
        };
    }
}

/// Reads `a::b`, `a::b as c` or `a::{b, c::d}` into the names that it binds and their paths. Returns the tokens after it.
fn read_tree<'a>(tokens: &'a [TokenTree], mut path: Segments, found: &mut Vec<(String, Segments)>) -> &'a [TokenTree] {
    let rest = match tokens {
        [TokenTree::Ident(segment), rest @ ..] => {
            if segment != "self" || path.is_empty() {
                path.push(segment.to_string());
            }
            if starts_with_colons(rest) {
                return read_tree(&rest[2..], path, found);
            }
            rest
        }
        [first, rest @ ..] if let Some(list) = braces(first) => {
            for tree in
                list.into_iter().collect::<Vec<_>>().split(|token| is(token, ",")).filter(|tree| !tree.is_empty())
            {
                read_tree(tree, path.clone(), found);
            }
            return rest;
        }
        // A `*`, or the `<` of `f::<T>`.
        _ => tokens,
    };
    let name = match rest {
        [keyword, name, ..] if is(keyword, "as") => Some(name.to_string()),
        _ => path.last().cloned(),
    };
    found.extend(name.map(|name| (name, path)));
    rest
}

/// The module that defines what `path` names in module `from`, following re-exports. `None` for another crate's item.
fn resolve(modules: &BTreeMap<Segments, Module>, from: &Segments, path: &[String]) -> Option<Segments> {
    let mut at = from.clone();
    for (index, segment) in path.iter().enumerate() {
        let module = &modules[&at];
        match &**segment {
            "crate" => at.clear(),
            "super" => drop(at.pop()),
            "self" => {}
            _ if module.children.contains(segment) => at.push(segment.clone()),
            _ if let Some(import) = module.imports.get(segment).filter(|import| import.first() != Some(segment)) => {
                return resolve(modules, &at, &[import, &path[index + 1..]].concat());
            }
            _ => return (index > 0).then_some(at),
        }
    }
    Some(at)
}

fn is(token: &TokenTree, text: &str) -> bool {
    !matches!(token, TokenTree::Group(_)) && token.to_string() == text
}

fn braces(token: &TokenTree) -> Option<TokenStream> {
    match token {
        TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => Some(group.stream()),
        _ => None,
    }
}

fn starts_with_colons(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [first, second, ..] if is(first, ":") && is(second, ":"))
}
