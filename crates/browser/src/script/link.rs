//! A small, strict linker of ES modules, which the build script runs. CDP can inject only classic scripts.
//!
//! Each module becomes a block with its own scope, placed after the modules that it imports. These forms are accepted,
//! at the start of a line:
//!
//! ```js
//! import { a, b } from './file.js';
//! import './file.js';
//! export function a() {}   // or `async function`, `function*`, `const`, `class`
//! ```
//!
//! Any other import or export, an import cycle, and an import that its module does not export are errors.

use std::collections::HashMap;
use std::io;

/// `let` is missing because an importer gets a copy of the value, and would not see it change.
const EXPORTABLE: [&str; 5] = ["function ", "function* ", "async function ", "const ", "class "];

/// The body of a function that runs `entry` and all that it imports, and returns the exports of `entry`.
pub fn link(entry: &str, read: &dyn Fn(&str) -> io::Result<String>) -> Result<String, String> {
    let mut linker = Linker { read, output: "'use strict';\n".into(), exports: HashMap::new(), importers: Vec::new() };
    linker.add(entry)?;
    Ok(format!("{}return {};\n", linker.output, variable_for(entry)))
}

struct Linker<'a> {
    read: &'a dyn Fn(&str) -> io::Result<String>,
    output: String,
    /// The names that each module in the output exports.
    exports: HashMap<String, Vec<String>>,
    /// The chain of modules whose imports are being added.
    importers: Vec<String>,
}

impl Linker<'_> {
    fn add(&mut self, file: &str) -> Result<(), String> {
        if self.exports.contains_key(file) {
            return Ok(());
        }
        if self.importers.iter().any(|importer| importer == file) {
            return Err(format!("import cycle: {} -> {file}", self.importers.join(" -> ")));
        }
        let source = (self.read)(file).map_err(|error| format!("{file}: {error}"))?;
        let module = Module::parse(&source).map_err(|statement| format!("{file}: cannot link `{statement}`"))?;

        self.importers.push(file.into());
        let mut bindings = String::new();
        for import in &module.imports {
            self.add(&import.file)?;
            if let Some(missing) = import.names.iter().find(|name| !self.exports[&import.file].contains(name)) {
                return Err(format!("{file}: {} does not export {missing}", import.file));
            }
            bindings += &format!("const {{ {} }} = {};\n", import.names.join(", "), variable_for(&import.file));
        }
        self.importers.pop();

        let variable = variable_for(file);
        let exports = module.exports.join(", ");
        self.output += &format!("let {variable};\n{{\n{bindings}{}{variable} = {{ {exports} }};\n}}\n", module.body);
        self.exports.insert(file.into(), module.exports);
        Ok(())
    }
}

/// The variable that holds a module's exports.
fn variable_for(file: &str) -> String {
    format!("${}", file.replace(['-', '.'], "_"))
}

#[derive(Default)]
struct Module {
    imports: Vec<Import>,
    exports: Vec<String>,
    /// The source without its imports, `export` keywords and top-level JSDoc.
    body: String,
}

impl Module {
    /// The error is the statement that is not supported.
    fn parse(source: &str) -> Result<Self, String> {
        let mut module = Self::default();
        let mut lines = source.lines();
        while let Some(line) = lines.next() {
            // The script is sent to every tab, so the top-level JSDoc comments are left out.
            if line.starts_with("/**") && (line.ends_with("*/") || !line.contains("*/")) {
                if !line.ends_with("*/") {
                    lines.find(|line| line.ends_with("*/"));
                }
                continue;
            }
            let code = match leading_name(line) {
                "import" => {
                    let mut statement = line.to_owned();
                    while !statement.contains(';')
                        && let Some(next) = lines.next()
                    {
                        statement += next;
                    }
                    module.imports.push(Import::parse(&statement).ok_or(statement)?);
                    continue;
                }
                "export" => {
                    let declaration = line["export".len()..].trim_start();
                    module.exports.push(declared_name(declaration).ok_or(line)?.into());
                    declaration
                }
                _ => line,
            };
            module.body += code;
            module.body.push('\n');
        }
        Ok(module)
    }
}

struct Import {
    names: Vec<String>,
    file: String,
}

impl Import {
    fn parse(statement: &str) -> Option<Self> {
        let (clause, file) = statement.strip_prefix("import ")?.strip_suffix("';")?.split_once("'./")?;
        let list = if clause.is_empty() { "" } else { clause.strip_prefix('{')?.strip_suffix("} from ")? };
        let names: Vec<_> = list.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect();
        if file.contains('/') || names.iter().any(|name| leading_name(name) != name) {
            return None;
        }
        Some(Self { names, file: file.into() })
    }
}

fn declared_name(declaration: &str) -> Option<&str> {
    let rest = EXPORTABLE.iter().find_map(|keyword| declaration.strip_prefix(keyword))?;
    Some(leading_name(rest)).filter(|name| !name.is_empty())
}

/// The identifier or keyword that `code` starts with; empty if there is none.
fn leading_name(code: &str) -> &str {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link_with(main: &str) -> Result<String, String> {
        link("main.js", &|name| match name {
            "main.js" => Ok(main.into()),
            "one.js" => Ok("/** One. */\nconst own = 1;\n/**\n * Two.\n */\nexport const one = own;".into()),
            "loop.js" => Ok("import './main.js';".into()),
            _ => Err(io::ErrorKind::NotFound.into()),
        })
    }

    #[test]
    fn each_module_is_written_once_in_its_own_block_after_its_imports() {
        let script = link_with("import './one.js';\nimport {\n  one,\n} from './one.js';\nexport function own() {}");
        let expected = "'use strict';\n\
            let $one_js;\n{\nconst own = 1;\nconst one = own;\n$one_js = { one };\n}\n\
            let $main_js;\n{\nconst {  } = $one_js;\nconst { one } = $one_js;\nfunction own() {}\n$main_js = { own };\n}\n\
            return $main_js;\n";
        assert_eq!(script.unwrap(), expected);
    }

    #[test]
    fn cycles_and_missing_imports_are_errors() {
        let error = |main| link_with(main).unwrap_err();
        assert_eq!(error("import './loop.js';"), "import cycle: main.js -> loop.js -> main.js");
        assert_eq!(error("import { own } from './one.js';"), "main.js: one.js does not export own");
        assert_eq!(error("import './two.js';"), "two.js: entity not found");
    }

    #[test]
    fn other_forms_of_import_and_export_are_errors() {
        for statement in [
            "import one from './one.js';",
            "import * as all from './one.js';",
            "import { one as two } from './one.js';",
            "import { one } from '../one.js';",
            "export default 1;",
            "export let count = 0;",
            "export const { a } = {};",
            "export { one };",
        ] {
            assert_eq!(link_with(statement).unwrap_err(), format!("main.js: cannot link `{statement}`"));
        }
    }
}
