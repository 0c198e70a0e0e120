//! The code is layered: no files import each other in a cycle, and crates depend only downwards.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};

/// The workspace's crates, lowest first. A crate may depend only on those in earlier rows.
const CRATE_LAYERS: &[&[&str]] = &[
    &["webrain-cdp", "webrain-extract", "webrain-policy", "webrain-redact", "webrain-signin", "webrain-testkit"],
    &["webrain-browser", "webrain-documents", "webrain-net", "webrain-vault", "webrain-vision"],
    &["webrain-load"],
    &["webrain-bridge", "webrain-crawl", "webrain-search"],
    &["webrain"],
];

#[test]
fn no_files_import_each_other_in_a_cycle() {
    assert_no_cycle(&file_imports("crates/browser/src"));
    assert_no_cycle(&file_imports("crates/cdp/src"));
    assert_no_cycle(&file_imports("src"));
}

#[test]
fn no_folders_import_each_other_in_a_cycle() {
    assert_no_cycle(&by_folder(&file_imports("crates/browser/src")));
    assert_no_cycle(&by_folder(&file_imports("src")));
}

#[test]
fn crates_depend_only_on_lower_layers() {
    let layer_of = |name: &str| {
        let layer = CRATE_LAYERS.iter().position(|layer| layer.contains(&name));
        layer.unwrap_or_else(|| panic!("add {name} to CRATE_LAYERS"))
    };
    for (name, dependencies) in crate_dependencies() {
        let layer = layer_of(&name);
        for dependency in dependencies.iter().filter(|dependency| dependency.starts_with("webrain")) {
            assert!(layer_of(dependency) < layer, "{name} depends on {dependency}, which is not below it");
        }
    }
}

#[test]
fn extraction_has_no_network() {
    let dependencies = &crate_dependencies()["webrain-extract"];
    for network_crate in ["hyper", "hyper-util", "reqwest", "rustls", "tokio", "tokio-tungstenite", "webrain-net"] {
        assert!(!dependencies.contains(network_crate), "webrain-extract depends on {network_crate}");
    }
}

#[test]
fn planning_a_sign_in_does_no_input_or_output() {
    assert!(!crate_dependencies()["webrain-signin"].iter().any(|name| name == "tokio" || name.starts_with("webrain")));
}

#[test]
fn there_is_one_http_client() {
    let mut users = crate_dependencies();
    users.retain(|_, dependencies| dependencies.contains("reqwest"));
    assert_eq!(users.keys().collect::<Vec<_>>(), ["webrain-net", "webrain-testkit"]);
}

#[test]
fn only_the_frontends_know_their_libraries() {
    let folders_that_use = |library: &str| {
        let mut folders = BTreeSet::new();
        for file in file_imports("src").keys() {
            if fs::read_to_string(workspace().join("src").join(file)).unwrap().contains(&format!("{library}::")) {
                folders.insert(file.split('/').next().unwrap().to_owned());
            }
        }
        Vec::from_iter(folders)
    };
    assert_eq!(folders_that_use("rmcp"), ["mcp", "protocol", "socket"]);
    assert_eq!(folders_that_use("clap"), ["cli"]);
}

#[test]
fn a_cycle_is_found_through_re_exports_and_paths_but_not_through_tests() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, source: &str| fs::write(folder.path().join(name), source).unwrap();
    let cycle = || find_cycle(&file_imports(folder.path())).map(|files| files.join(" -> "));
    fs::create_dir(folder.path().join("b")).unwrap();
    write("lib.rs", "mod a; mod b; pub use a::A as Renamed; pub use b::B;");
    write("a.rs", "use crate::{B}; pub struct A(B);");
    write("b/mod.rs", "mod inner; pub use self::inner::*;");
    write("b/inner.rs", "pub struct B; #[cfg(test)] mod tests { use crate::Renamed; }");
    assert_eq!(cycle(), None);

    for use_of_a in [
        "use crate::Renamed;",
        "fn f() { super::super::a::A::new(); }",
        "fn f() { println!(\"{}\", crate::Renamed::NAME); }",
        "use crate::a; fn f(_: a::A) {}",
    ] {
        write("b/inner.rs", &format!("pub struct B; {use_of_a}"));
        assert_eq!(cycle().as_deref(), Some("a.rs -> b/inner.rs -> a.rs"), "{use_of_a}");
    }
}

/// Each node, and the nodes that it depends on.
type Graph = BTreeMap<String, BTreeSet<String>>;

#[track_caller]
fn assert_no_cycle(graph: &Graph) {
    assert!(graph.values().any(|edges| !edges.is_empty()), "no imports were found");
    if let Some(cycle) = find_cycle(graph) {
        panic!("import cycle: {}", cycle.join(" -> "));
    }
}

fn find_cycle(graph: &Graph) -> Option<Vec<&str>> {
    let mut finished = BTreeSet::new();
    graph.keys().find_map(|start| search(graph, start, &mut Vec::new(), &mut finished))
}

/// A depth-first search, in which `path` leads to `node`.
fn search<'a>(
    graph: &'a Graph,
    node: &'a str,
    path: &mut Vec<&'a str>,
    finished: &mut BTreeSet<&'a str>,
) -> Option<Vec<&'a str>> {
    if let Some(start) = path.iter().position(|earlier| *earlier == node) {
        return Some([&path[start..], &[node]].concat());
    }
    if finished.contains(node) {
        return None;
    }
    path.push(node);
    let cycle = graph.get(node).into_iter().flatten().find_map(|next| search(graph, next, path, finished));
    path.pop();
    finished.insert(node);
    cycle
}

/// The same graph with each top-level folder as one node.
fn by_folder(files: &Graph) -> Graph {
    let folder_of = |file: &String| file.split('/').next().unwrap().to_owned();
    let mut folders = Graph::new();
    for (file, imports) in files {
        let others = imports.iter().map(folder_of).filter(|other| *other != folder_of(file));
        folders.entry(folder_of(file)).or_default().extend(others);
    }
    folders
}

fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// The dependencies of the root package and of each crate under `crates/`, without those for tests.
fn crate_dependencies() -> Graph {
    let crates = fs::read_dir(workspace().join("crates")).unwrap().map(|entry| entry.unwrap().path());
    let mut graph = Graph::new();
    for folder in crates.chain([workspace().to_owned()]) {
        let Ok(manifest) = fs::read_to_string(folder.join("Cargo.toml")) else { continue };
        let manifest: toml::Table = manifest.parse().unwrap();
        let mut tables = vec![manifest.get("dependencies")];
        if let Some(toml::Value::Table(platforms)) = manifest.get("target") {
            tables.extend(platforms.values().map(|platform| platform.get("dependencies")));
        }
        let names = tables.into_iter().flatten().flat_map(|table| table.as_table().unwrap().keys().cloned());
        graph.insert(manifest["package"]["name"].as_str().unwrap().to_owned(), names.collect());
    }
    graph
}

/// For each file of the crate in `source_folder`, the files that define the names that it uses.
fn file_imports(source_folder: impl AsRef<Path>) -> Graph {
    let mut modules = Modules::default();
    modules.load(&workspace().join(source_folder), Vec::new());
    let mut graph = Graph::new();
    for (location, module) in &modules.0 {
        let imports = module.used.iter().filter_map(|path| modules.resolve(location, path));
        let files = imports.filter_map(|import| match import {
            Definition::Item(file) if file != module.file => Some(file),
            _ => None,
        });
        graph.insert(module.file.clone(), files.collect());
    }
    graph
}

/// A Rust path such as `crate::view::View`, or the place of a module in its crate, as segments.
type Segments = Vec<String>;

/// The modules of one crate that have a file of their own.
#[derive(Default)]
struct Modules(BTreeMap<Segments, Module>);

enum Definition {
    Module(Segments),
    /// Any other item, with the file that defines it.
    Item(String),
}

impl Modules {
    /// Reads the module at `location`, and those that it declares.
    fn load(&mut self, root: &Path, location: Segments) {
        let stem = location.join("/");
        let candidates =
            if location.is_empty() { vec!["lib.rs".into()] } else { vec![stem.clone() + ".rs", stem + "/mod.rs"] };
        // A module with a `path` attribute, as for each platform, is treated as a part of its parent.
        let Some(file) = candidates.into_iter().find(|file| root.join(file).is_file()) else { return };
        let source = root.join(&file);
        let mut module = Module { file, ..Module::default() };
        module.visit_file(&syn::parse_file(&fs::read_to_string(source).unwrap()).unwrap());
        for child in &module.children {
            self.load(root, [&location[..], std::slice::from_ref(child)].concat());
        }
        self.0.insert(location, module);
    }

    /// What `path` names when it is written in the module at `location`; `None` if that is outside the crate.
    fn resolve(&self, location: &[String], path: &[String]) -> Option<Definition> {
        let Some((name, rest)) = path.split_first() else { return Some(Definition::Module(location.to_vec())) };
        let found = match name.as_str() {
            "crate" => Definition::Module(Vec::new()),
            "self" => Definition::Module(location.to_vec()),
            "super" => Definition::Module(location.split_last()?.1.to_vec()),
            _ => self.look_up(location, name, !rest.is_empty())?,
        };
        match found {
            Definition::Module(inner) => self.resolve(&inner, rest),
            item => Some(item),
        }
    }

    /// Finds one name in a module. A function may share its name with a module, which wins if more segments follow.
    fn look_up(&self, location: &[String], name: &str, is_prefix: bool) -> Option<Definition> {
        let module = &self.0[location];
        let child = [location, &[name.to_owned()]].concat();
        let is_child = self.0.contains_key(&child);
        if is_child && is_prefix {
            return Some(Definition::Module(child));
        }
        if module.defined.contains(name) {
            return Some(Definition::Item(module.file.clone()));
        }
        if let Some(path) = module.imported.get(name) {
            // In `use url::url`, the first segment is another crate's name and not this import.
            return if path[0] == name && !is_child { None } else { self.resolve(location, path) };
        }
        if is_child {
            return Some(Definition::Module(child));
        }
        let globs = module.globs.iter().filter(|glob| glob[0] != name && module.is_crate_path(glob));
        globs.filter_map(|glob| self.resolve(location, glob)).find_map(|source| match source {
            Definition::Module(source) => self.look_up(&source, name, is_prefix),
            Definition::Item(_) => None,
        })
    }
}

/// The names in one file.
#[derive(Default)]
struct Module {
    /// Its path from the crate's source folder.
    file: String,
    children: Vec<String>,
    defined: BTreeSet<String>,
    /// Each name that a `use` binds, and its path.
    imported: BTreeMap<String, Segments>,
    globs: Vec<Segments>,
    /// The paths in its code and in its private `use` items.
    used: Vec<Segments>,
}

impl Module {
    fn is_crate_path(&self, path: &[String]) -> bool {
        matches!(path[0].as_str(), "crate" | "self" | "super") || self.children.contains(&path[0])
    }

    fn add_use(&mut self, tree: &syn::UseTree, mut path: Segments, is_re_export: bool) {
        let (name, alias) = match tree {
            syn::UseTree::Path(tree) => {
                path.push(tree.ident.to_string());
                return self.add_use(&tree.tree, path, is_re_export);
            }
            syn::UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_use(tree, path.clone(), is_re_export));
            }
            syn::UseTree::Glob(_) => return self.globs.push(path),
            syn::UseTree::Name(tree) => (&tree.ident, None),
            syn::UseTree::Rename(tree) => (&tree.ident, Some(tree.rename.to_string())),
        };
        if name != "self" {
            path.push(name.to_string());
        }
        if !is_re_export {
            self.used.push(path.clone());
        }
        self.imported.insert(alias.unwrap_or_else(|| path[path.len() - 1].clone()), path);
    }

    /// A macro's arguments are only tokens, so paths are found by their `::`.
    fn add_macro_paths(&mut self, tokens: &str) {
        let joined = tokens.replace(" :: ", "::");
        let outside_strings = joined.split('"').step_by(2);
        let words = outside_strings.flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_' && c != ':'));
        for word in words.filter(|word| word.contains("::")) {
            self.used.push(word.split("::").map(String::from).collect());
        }
    }
}

impl Visit<'_> for Module {
    fn visit_item(&mut self, item: &syn::Item) {
        let name = match item {
            syn::Item::Mod(item) if item.attrs.iter().any(is_cfg_test) => return,
            syn::Item::Mod(item) if item.content.is_none() => return self.children.push(item.ident.to_string()),
            syn::Item::Use(item) => {
                let is_re_export = !matches!(item.vis, syn::Visibility::Inherited);
                return self.add_use(&item.tree, Vec::new(), is_re_export);
            }
            syn::Item::Const(item) => Some(&item.ident),
            syn::Item::Enum(item) => Some(&item.ident),
            syn::Item::Fn(item) => Some(&item.sig.ident),
            syn::Item::Macro(item) => item.ident.as_ref(),
            syn::Item::Mod(item) => Some(&item.ident),
            syn::Item::Static(item) => Some(&item.ident),
            syn::Item::Struct(item) => Some(&item.ident),
            syn::Item::Trait(item) => Some(&item.ident),
            syn::Item::Type(item) => Some(&item.ident),
            _ => None,
        };
        self.defined.extend(name.map(ToString::to_string));
        visit::visit_item(self, item);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        // A lone name in lower case is nearly always a local variable.
        let segments: Segments = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        if segments.len() > 1 || segments[0].starts_with(char::is_uppercase) {
            self.used.push(segments);
        }
        visit::visit_path(self, path);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        self.add_macro_paths(&call.tokens.to_string());
    }
}

fn is_cfg_test(attribute: &syn::Attribute) -> bool {
    matches!(&attribute.meta, syn::Meta::List(list) if list.path.is_ident("cfg") && list.tokens.to_string() == "test")
}
