"""Fail if the files of a crate import each other in a cycle.

A file depends on the file that defines each name that it uses. Re-exports, private `use`s and globs
are followed to the definition, so a `mod.rs` that only passes names on is in no cycle. Test modules
are left out. The source is read with regular expressions, which assume rustfmt's layout.
"""

import argparse
import re
import sys
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# A Rust path as its segments. A module's path leaves out `crate`, so the root's path is empty.
Segments = tuple[str, ...]
Graph = dict[Path, set[Path]]

COMMENT_OR_LITERAL = re.compile(
    r"""//[^\n]*|/\*.*?\*/|\b[bc]?r(\#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL
)
VISIBILITY = r"(pub(?:\([^)]*\))? )?"
TEST_ATTRIBUTE = r"^#\[cfg\(test\)\]\n"
TEST_FILE = re.compile(rf"{TEST_ATTRIBUTE}{VISIBILITY}mod (\w+);", re.MULTILINE)
TEST_ITEM = re.compile(
    rf"{TEST_ATTRIBUTE}(?:[^{{;]*;|use [^;]*;|.*?^\}})", re.MULTILINE | re.DOTALL
)
INLINE_MODULE = re.compile(rf"^{VISIBILITY}mod \w+ \{{$.*?^\}}", re.MULTILINE | re.DOTALL)
USE = re.compile(rf"{VISIBILITY}\buse ([^;]+);")
DEFINITION = re.compile(
    rf"^{VISIBILITY}(?:(?:const|async|unsafe) )*"
    r"(?:fn|struct|enum|union|trait|type|const|static|mod(?= \w+ \{)|macro_rules!) (\w+)",
    re.MULTILINE,
)
# A name or a path in code, but not a field, a method, or the name that a colon declares.
MENTION = re.compile(r"(?<!\w)(?<!::)(?<![^.]\.)(?<!fn )[A-Za-z_]\w*+(?:::\w++)*+(?!:[^:])")


@dataclass
class Module:
    file: Path
    test_children: set[str] = field(default_factory=set)
    definitions: dict[str, bool] = field(default_factory=dict)  # whether each name is public
    imports: dict[str, Segments] = field(default_factory=dict)  # by the name that each binds
    globs: list[Segments] = field(default_factory=list)
    mentions: set[Segments] = field(default_factory=set)  # the paths that the module itself needs


def use_leaves(tree: str) -> Iterator[tuple[Segments, str]]:
    """Each path in a tree such as `a::{b, c::D as E}`, with the name that it binds."""
    prefixes: list[Segments] = [()]
    for text, delimiter in re.findall(r"([^{},]*)([{},])", tree + ","):
        path, _, alias = text.strip().partition(" as ")
        segments = prefixes[-1] + tuple(filter(None, path.split("::")))
        if delimiter == "{":
            prefixes.append(segments)
        elif path:
            yield segments, alias or segments[-2 if path == "self" else -1]
        if delimiter == "}":
            prefixes.pop()


def parse(file: Path) -> Module:
    code = COMMENT_OR_LITERAL.sub("", file.read_text())
    module = Module(file, test_children={name for _, name in TEST_FILE.findall(code)})
    code = TEST_ITEM.sub("", code)
    # An inline module counts as part of its file, so its `super` is the file's `self`.
    code = INLINE_MODULE.sub(lambda inline: re.sub(r"(?<!::)super::", "self::", inline[0]), code)
    module.definitions = {name: bool(public) for public, name in DEFINITION.findall(code)}
    for public, tree in USE.findall(code):
        for path, name in use_leaves(tree):
            if name == "*":
                module.globs.append(path[:-1])
                continue
            module.imports[name] = path
            if not public:  # A trait may be needed without being named again.
                module.mentions.add(path)
    module.mentions.update(tuple(path.split("::")) for path in MENTION.findall(USE.sub("", code)))
    return module


class Crate:
    def __init__(self, source: Path) -> None:
        modules: dict[Segments, Module] = {}
        root = "lib.rs" if (source / "lib.rs").exists() else "main.rs"
        for file in source.rglob("*.rs"):
            path = file.relative_to(source).with_suffix("").parts
            if file == source / root or file.name == "mod.rs":
                path = path[:-1]
            modules[path] = parse(file)
        tests = [(*path, name) for path, each in modules.items() for name in each.test_children]
        self.modules = {
            path: module
            for path, module in modules.items()
            if not any(path[: len(test)] == test for test in tests)
        }

    def resolve(
        self, scope: Segments, path: Segments, seen: frozenset[object] = frozenset()
    ) -> Segments | None:
        """The module that defines `path` as written in the module `scope`.

        Returns None for another crate's item, for a local name, and for a module itself.
        """
        if not path or (scope, path) in seen:
            return None
        seen |= {(scope, path)}
        name, rest = path[0], path[1:]
        module = self.modules[scope]
        if name in ("crate", "super", "self"):
            return self.resolve({"crate": (), "super": scope[:-1], "self": scope}[name], rest, seen)
        if rest and (*scope, name) in self.modules:
            return self.resolve((*scope, name), rest, seen)
        if name in module.definitions:
            return scope
        if name in module.imports:
            imported = module.imports[name]
            # In `use a::a;` the first `a` is another crate, and not the name that is being bound.
            return (
                None if imported[0] == name and rest else self.resolve(scope, imported + rest, seen)
            )
        for glob in module.globs:
            # The first segment of a glob's own path cannot come through that glob.
            if name == glob[0] or (scope, glob) in seen:
                continue
            found = self.resolve(scope, glob + path, seen | {(scope, glob)})
            if found is not None and self.is_visible(found, name, scope):
                return found
        return None

    def is_visible(self, owner: Segments, name: str, scope: Segments) -> bool:
        """Whether a glob in `scope` gets `name`: private names reach only child modules."""
        return scope[: len(owner)] == owner or self.modules[owner].definitions.get(name, True)

    def graph(self) -> Graph:
        """The other files that each file depends on."""
        return {
            module.file: {
                self.modules[owner].file
                for path in module.mentions
                if (owner := self.resolve(scope, path)) is not None and owner != scope
            }
            for scope, module in self.modules.items()
        }


def reachable(graph: Graph, start: Path) -> set[Path]:
    found: set[Path] = set()
    pending = [start]
    while pending:
        new = graph[pending.pop()] - found
        found |= new
        pending += new
    return found


def cycles(graph: Graph) -> list[list[Path]]:
    """The groups of files in which every file depends on every other, directly or not."""
    reach = {file: reachable(graph, file) for file in graph}
    groups = {frozenset(other for other in reach[file] if file in reach[other]) for file in graph}
    return sorted(sorted(group) for group in groups if group)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("crates", nargs="*", type=Path, help="default: the workspace's members")
    members = tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["members"]
    count = 0
    for crate in parser.parse_args().crates or [ROOT / member for member in members]:
        source = crate / "src"
        if not any((source / root).exists() for root in ("lib.rs", "main.rs")):
            parser.error(f"{source} has no lib.rs or main.rs")
        graph = Crate(source).graph()
        for group in cycles(graph):
            count += 1
            print(f"{source} has a cycle of {len(group)} files:")
            for file in group:
                needs = (str(each.relative_to(source)) for each in group if each in graph[file])
                print(f"    {file.relative_to(source)} -> {', '.join(needs)}")
    if count:
        sys.exit("error: files import each other; move what they share to a file of its own")


if __name__ == "__main__":
    main()
