//! The source keeps to its layers, and the source map lists all of it.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each imports only from itself and from those before it.
const LAYERS: [&[&str]; 12] = [
    &["error", "print", "interval", "alternative", "seal"],
    &["numeric"],
    &["random"],
    &["engine"],
    &["data"],
    &["plan"],
    &["design"],
    &["rounding", "exact"],
    &["kernel"],
    &["estimator", "statistic", "null", "beta_binomial"],
    &["bootstrap", "hypothesis"],
    &["power", "plot", "stored"],
];

/// These stand outside the layers, and use the crate as a user would, if at all.
const OUTSIDE: [&str; 5] = ["build", "lib", "prelude", "manual", "pinned"];

/// A module's path, such as `["kernel", "terms", "set"]`.
type Module = Vec<String>;

/// The code of each module under `folder`, without comments or unit tests.
fn read_modules(folder: &Path, path: &Module, modules: &mut BTreeMap<Module, String>) {
    let entries = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    let files = entries.iter().filter(|entry| entry.is_file()).count();
    assert!(files <= 12, "{folder:?} holds {files} files");
    for entry in entries {
        let name = entry.file_stem().unwrap().to_str().unwrap().to_owned();
        let own = if name == "mod" { path.clone() } else { [path.clone(), vec![name]].concat() };
        if OUTSIDE.contains(&own[0].as_str()) || own.last().unwrap() == "tests" {
            continue;
        } else if entry.is_dir() {
            read_modules(&entry, &own, modules);
        } else {
            let text = fs::read_to_string(&entry).unwrap();
            let lines = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
            modules.insert(
                own,
                lines.flat_map(|line| [line.split("//").next().unwrap(), " "]).collect(),
            );
        }
    }
}

fn modules() -> BTreeMap<Module, String> {
    let mut modules = BTreeMap::new();
    read_modules(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &Vec::new(), &mut modules);
    modules
}

/// Every path in some code. `a::{b, c}` gives `a::b` and `a::c`.
fn paths(code: &str) -> Vec<String> {
    let (mut paths, mut prefixes) = (Vec::new(), vec![String::new()]);
    let is_break = |c: char| !(c.is_alphanumeric() || c == '_' || c == ':');
    for piece in code.split_inclusive(is_break) {
        let word = piece.trim_end_matches(is_break);
        let path = format!("{}{word}", prefixes.last().unwrap());
        if piece.ends_with("::{") {
            prefixes.push(path);
        } else if !word.is_empty() {
            paths.push(path);
        }
        if piece.ends_with('}') && prefixes.len() > 1 {
            prefixes.pop();
        }
    }
    paths
}

/// The modules that each module names by a path from `crate` or `super`.
fn imports(modules: &BTreeMap<Module, String>) -> BTreeMap<&Module, BTreeSet<&Module>> {
    let of_module = |(module, code): (_, &String)| {
        let module: &Module = module;
        let imported = paths(code).into_iter().filter_map(|path| {
            let mut target = match path.split_once("::")?.0 {
                "crate" => Vec::new(),
                "super" => module[..module.len() - 1].to_vec(),
                _ => return None,
            };
            target.extend(path.split("::").skip(1).map(String::from));
            let file =
                (1..=target.len()).rev().find_map(|len| modules.get_key_value(&target[..len]));
            let is_folder =
                |file: &Module| modules.keys().any(|m| m.len() > file.len() && m.starts_with(file));
            let file = file.map(|(file, _)| file).filter(|file| !is_folder(file));
            Some(
                file.unwrap_or_else(|| {
                    panic!("{module:?} must import `{path}` by its file's path")
                }),
            )
        });
        (module, imported.filter(|&file| file != module).collect())
    };
    modules.iter().map(of_module).collect()
}

#[test]
fn no_import_points_upward() {
    let layer = |module: &Module| {
        let layer = LAYERS.iter().position(|names| names.contains(&module[0].as_str()));
        layer.unwrap_or_else(|| panic!("{module:?} is in no layer"))
    };
    let modules = modules();
    for (module, imported) in imports(&modules) {
        for import in imported {
            assert!(layer(import) <= layer(module), "{module:?} imports {import:?}");
        }
    }
}

#[test]
fn no_imports_form_a_circle() {
    let modules = modules();
    let mut left = imports(&modules);
    assert!(left.values().flatten().count() > modules.len(), "the imports were not found");
    // Only a circle keeps modules from being peeled off, each after all that it imports.
    while !left.is_empty() {
        let is_free =
            |imported: &BTreeSet<_>| imported.iter().all(|import| !left.contains_key(import));
        let free = left.iter().find(|(_, imported)| is_free(imported)).map(|(&module, _)| module);
        left.remove(free.unwrap_or_else(|| panic!("there is a circle among {:?}", left.keys())));
    }
}

#[test]
fn the_source_map_lists_every_file() {
    let map = include_str!("../src/manual/source_map.md");
    let modules = modules();
    for module in modules.keys() {
        let (name, folder) = module.split_last().unwrap();
        let is_folder = modules.keys().any(|m| m.len() > module.len() && m.starts_with(module));
        let start = format!("| `{}/`", folder.join("/"));
        let mut rows = map.lines().filter(|row| folder.is_empty() || row.starts_with(&start));
        assert!(is_folder || rows.any(|row| row.contains(&format!("`{name}.rs`"))), "{module:?}");
    }
}
