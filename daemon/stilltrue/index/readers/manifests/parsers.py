"""One parser a format. A file that is code, such as a Gemfile, is never run, so only its plain lines are read."""

import ast
import json
import re
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any

from stilltrue.index.readers.manifests.declaration import Declaration, Subject, items, strings, table
from stilltrue.text import structured

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Declared = Iterator[Declaration]


def package_json(text: str) -> Declared:
    document = table(json.loads(text))
    yield from _project(document)
    programs = document.get("bin")
    own = [str(document.get("name", "")).rpartition("/")[2]] if isinstance(programs, str) else table(programs)
    yield from (Declaration("program", name) for name in own)
    for section in ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies", "catalog"):
        yield from _each("dependency", table(document, section))
    yield from (*_catalogs(table(document, "workspaces")), *_catalogs({"catalogs": document.get("catalogs")}))
    for entry in (table(one) for tools in table(document, "devEngines").values() for one in items(tools)):
        yield from (
            Declaration("runtime", name, "".join(strings(entry.get("version")))) for name in strings(entry.get("name"))
        )
    yield from _each("runtime", table(document, "engines") | table(document, "volta"))
    for pin in strings(document.get("packageManager")):
        yield Declaration("runtime", *pin.partition("@")[::2])


def catalogs(text: str) -> Declared:
    """Reads the versions that a workspace of pnpm or Yarn shares."""
    return _catalogs(table(structured.yaml(text)))


def _catalogs(document: dict[str, Any]) -> Declared:
    for catalog in (table(document, "catalog"), *table(document, "catalogs").values()):
        yield from _each("dependency", table(catalog))


def composer(text: str) -> Declared:
    document = table(json.loads(text))
    yield from _project(document)
    yield from (Declaration("program", path.rpartition("/")[2]) for path in strings(document.get("bin")))
    for found in _each("dependency", table(document, "require") | table(document, "require-dev")):
        yield (
            found._replace(subject="runtime", version=found.version.replace("^", ">="))
            if found.name == "php"
            else found
        )


def pyproject(text: str) -> Declared:
    """Parses `pyproject.toml` or a Pipfile."""
    document = structured.toml(text)
    project, poetry = table(document, "project"), table(document, "tool", "poetry")
    yield from _project(poetry | project)
    yield from (Declaration("program", name) for name in table(project, "scripts") | table(poetry, "scripts"))
    pins = (project.get("requires-python"), table(document, "requires").get("python_version"))
    yield from (Declaration("runtime", "python", _lowest(pin)) for pin in strings(list(pins)))
    groups = (
        table(project, "optional-dependencies"),
        table(document, "dependency-groups"),
        table(document, "tool", "pdm", "dev-dependencies"),
    )
    lists = [
        project.get("dependencies"),
        table(document, "build-system").get("requires"),
        table(document, "tool", "uv").get("dev-dependencies"),
    ]
    yield from _requirements(
        line for own in (*lists, *(one for group in groups for one in group.values())) for line in strings(own)
    )
    tables = [
        table(poetry, "dependencies"),
        table(poetry, "dev-dependencies"),
        table(document, "packages"),
        table(document, "dev-packages"),
    ]
    for entries in (*tables, *(table(group, "dependencies") for group in table(poetry, "group").values())):
        for found in _each("dependency", entries):
            yield (
                found._replace(subject="runtime", version=found.version.replace("^", ">="))
                if found.name == "python"
                else found
            )


def requirements(text: str) -> Declared:
    lines = filter(None, structured.bounded(text).split("\n"))
    return _requirements(re.split(r"\s#|\s--|\\$", line)[0] for line in lines)


def setup_py(text: str) -> Declared:
    for node in (
        node
        for node in ast.walk(structured.python(text))
        if isinstance(node, ast.Call) and ast.unparse(node.func).endswith("setup")
    ):
        given = {
            word.arg: [one.value for one in ast.walk(word.value) if isinstance(one, ast.Constant)]
            for word in node.keywords
        }
        yield from _project({key: next(iter(given.get(key, ())), None) for key in ("name", "version")})
        yield from (Declaration("runtime", "python", _lowest(pin)) for pin in strings(given.get("python_requires")))
        yield from _requirements(strings(given.get("install_requires")))
        yield from (
            Declaration("program", entry.partition("=")[0].strip())
            for entry in strings(given.get("entry_points"))
            if "=" in entry
        )


def go_mod(text: str) -> Declared:
    for line in re.sub(r"(?ms)^(?:exclude|replace|retract|tool) *\(.*?^\)", "", text).split("\n"):
        words = line.partition("//")[0].removeprefix("require").split()
        if len(words) == 2 and words[0] == "module":
            yield Declaration("project", words[1])
            yield Declaration("program", re.sub(r"/v\d+$", "", words[1]).rpartition("/")[2])
        elif len(words) == 2 and words[0] in ("go", "toolchain"):
            yield Declaration("runtime", "go", f">={words[1]}" if words[0] == "go" else words[1].removeprefix("go"))
        elif len(words) == 2 and "." in words[0] and words[1].startswith("v"):
            yield Declaration("dependency", words[0], words[1], is_weak="// indirect" in line)


def cargo(text: str) -> Declared:
    document = structured.toml(text)
    shared, package = table(document, "workspace", "package"), table(document, "package")
    yield from _project(shared | {key: value for key, value in package.items() if isinstance(value, str)})
    targets = document.get("bin") if isinstance(document.get("bin"), list) else [package]
    yield from (Declaration("program", name) for target in targets or () for name in strings(table(target).get("name")))
    yield from (
        Declaration("runtime", "rust", f">={pin}")
        for own in (package, shared)
        for pin in strings(own.get("rust-version"))
    )
    for owner in (document, table(document, "workspace"), *table(document, "target").values()):
        for section in ("dependencies", "dev-dependencies", "build-dependencies"):
            yield from _each("dependency", table(owner, section))


def rust_toolchain(text: str) -> Declared:
    channel = table(structured.toml(text), "toolchain").get("channel") if "[" in text else text.strip()
    return (Declaration("runtime", "rust", pin) for pin in strings(channel))


def pom(text: str) -> Declared:
    root = _xml(text)
    values = {node.tag.rpartition("}")[2]: (node.text or "").strip() for node in root.iterfind("{*}properties/*")}

    inherited = (root.findtext("{*}parent/{*}version") or "").strip()
    known = values | {
        "project.version": (root.findtext("{*}version") or inherited).strip(),
        "project.parent.version": inherited,
    }

    def filled(text: str) -> str:
        for _ in range(4):  # a property may name another
            text = re.sub(r"\$\{([^}]*)\}", lambda used: known.get(used[1], "")[:100], text[:200])
        return text

    def value(node: "Element", tag: str) -> str:
        return filled((node.findtext(f"{{*}}{tag}") or "").strip())

    yield Declaration("project", value(root, "artifactId"), value(root, "version"))
    for node in (node for tag in ("dependency", "plugin", "parent") for node in root.iterfind(f".//{{*}}{tag}")):
        yield Declaration(
            "dependency",
            f"{value(node, 'groupId')}:{value(node, 'artifactId').removesuffix('-starter-parent')}",
            value(node, "version"),
        )
    for key, pin in ((key, filled(text)) for key, text in values.items()):
        if key in ("java.version", "maven.compiler.release", "maven.compiler.source"):
            yield Declaration("runtime", "java", pin.removeprefix("1."))
        elif key.endswith((".version", "-version")):
            yield Declaration("dependency", key[:-8], pin)


def gradle_catalog(text: str) -> Declared:
    document = structured.toml(text)
    versions = table(document, "versions")
    yield from _each("dependency", {re.sub(r"(?i)[-_]?version$", "", name): pin for name, pin in versions.items()})
    for entry in (table(document, "libraries") | table(document, "plugins")).values():
        if isinstance(entry, str):
            yield Declaration("dependency", *entry.rpartition(":")[::2])
        else:
            entry, pin = table(entry), table(entry).get("version")
            pin = versions.get(str(pin.get("ref"))) if isinstance(pin, dict) else pin
            name = entry.get("module") or entry.get("id") or f"{entry.get('group')}:{entry.get('name')}"
            yield Declaration("dependency", str(name), "".join(strings(pin)))


def gradle_script(text: str) -> Declared:
    java = r"(?:jvmToolchain\(|JavaLanguageVersion\.of\(|JavaVersion\.VERSION_(?:1_)?|JvmTarget\.JVM_(?:1_)?)(\d+)"
    yield from (Declaration("runtime", "java", pin) for pin in re.findall(java, text))
    yield from (
        Declaration("project", "", pin)
        for pin in re.findall(r"""(?m)^(?:version|[ \t]*+versionName)\s*+=?\s*+["'](\d[^"']*)""", text)
    )
    coordinates = re.findall(r"""["']([\w.-]+\.[\w-]+:[\w.-]+)(?::([\w.-]+))?["']""", text)
    plugins = re.findall(r"""id\s*\(?["']([\w.-]+)["']\)?\s+version\s+["']([\w.-]+)""", text)
    plugins = [("spring-boot" if name == "org.springframework.boot" else name, pin) for name, pin in plugins]
    plugins += (("kotlin", pin) for pin in re.findall(r"""kotlin\("\w+"\)\s+version\s+"([\w.-]+)""", text))
    yield from (Declaration("dependency", name, pin) for name, pin in (*coordinates, *plugins))


def gradle_wrapper(text: str) -> Declared:
    return (Declaration("runtime", "gradle", pin) for pin in re.findall(r"gradle-(\d[\d.]*)-", text))


def msbuild(text: str) -> Declared:
    for node in _xml(text).iter():
        tag, content = str(node.tag).rpartition("}")[2], (node.text or "").strip()
        if tag in ("PackageReference", "PackageVersion"):
            yield Declaration(
                "dependency", node.get("Include", ""), node.get("Version") or node.findtext("Version") or ""
            )
        elif tag in ("TargetFramework", "TargetFrameworks"):
            yield from (Declaration("runtime", "dotnet", pin) for pin in re.findall(r"\bnet(\d+\.\d+)", content))
        elif tag in ("Version", "VersionPrefix"):
            yield Declaration("project", "", content)
        elif tag == "LangVersion":
            yield Declaration("runtime", "C#", content)


def global_json(text: str) -> Declared:
    return (Declaration("runtime", "dotnet", pin) for pin in strings(table(json.loads(text), "sdk").get("version")))


def ruby(text: str) -> Declared:
    """Reads a Gemfile, a gemspec or a Podfile."""
    for name, pin in re.findall(
        r"""(?m)^[ \t]*+(?:gem|pod|\w+\.add_\w*dependency)[ (]+["']([\w./-]+)["'](?:,\s*["']([^"']*))?""", text
    ):
        yield Declaration("dependency", name, pin)
    for pin in re.findall(r"""(?m)^[ \t]*+(?:ruby|\w+\.required_ruby_version\s*=)\s*["']([^"']*)""", text):
        yield Declaration("runtime", "ruby", pin)
    for name in re.findall(r"""(?m)^[ \t]*+\w+\.name\s*=\s*["']([\w-]+)""", text):
        yield from (Declaration("project", name), Declaration("program", name))


def gemfile_lock(text: str) -> Declared:
    """Gives versions to the gems that the Gemfile names without one."""
    direct = set(re.findall(r"(?m)^  ([\w.-]+)!?$", text))
    return (
        Declaration("dependency", *row)
        for row in re.findall(r"(?m)^    ([\w.-]+) \(([^)]+)\)", text)
        if row[0] in direct
    )


def swift_package(text: str) -> Declared:
    yield from (
        Declaration("runtime", "swift", f">={pin}") for pin in re.findall(r"swift-tools-version: ?([\d.]+)", text)
    )
    yield from (Declaration("program", name) for name in re.findall(r"""\.executable\(\s*name:\s*"([\w-]+)""", text))
    for url, pin in re.findall(r"""url:\s*"([^"]+?)(?:\.git)?"(?:,[^"()]*+\(?[^"()]*+"([\d.]+)")?""", text):
        yield Declaration("dependency", url, pin)
    for platform, pin in re.findall(r"""\.(iOS|macOS|tvOS|watchOS|visionOS)\((?:\.v|")([\d._]+)""", text):
        yield Declaration("runtime", platform, ">=" + pin.replace("_", "."))


def xcode_project(text: str) -> Declared:
    for setting, name, floor in (
        ("IPHONEOS_DEPLOYMENT_TARGET", "iOS", ">="),
        ("MACOSX_DEPLOYMENT_TARGET", "macOS", ">="),
        ("SWIFT_VERSION", "swift", ""),
    ):
        yield from (
            Declaration("runtime", name, floor + pin) for pin in set(re.findall(rf"{setting} = ([\d.]+)", text))
        )
    yield from (Declaration("dependency", url) for url in re.findall(r'repositoryURL = "([^"]+?)(?:\.git)?"', text))


def pin_of(name: str, subject: Subject = "runtime") -> Callable[[str], Declared]:
    """Returns the parser of a file that holds one version and nothing else, such as `.nvmrc`."""
    return lambda text: (Declaration(subject, name, pin) for pin in re.findall(r"(?m)^(?:[a-z]+-)?(v?\d\S*)", text)[:1])


def tool_versions(text: str) -> Declared:
    return (Declaration("runtime", *row) for row in re.findall(r"(?m)^([\w-]+)\s+(?:[a-z]+-)?(\S+)", text))


def mise(text: str) -> Declared:
    return _each("runtime", table(structured.toml(text), "tools"))


def dockerfile(text: str) -> Declared:
    """Parses a Dockerfile. Only the arguments declared before the first FROM can be used in a FROM line."""
    values = dict(re.findall(r"""(?mi)^ARG (\w+)=["']?([\w.:/-]+)""", re.split("(?mi)^FROM ", text)[0]))
    return (_image(image, values) for image in re.findall(r"(?mi)^FROM (?:--\S+ )*(\S+)", text))


def compose(text: str) -> Declared:
    services = table(structured.yaml(text), "services").values()
    return (_image(image, {}) for service in services for image in strings(table(service).get("image")))


def workflow(text: str) -> Declared:
    """Reads the versions that a CI job sets up. They are single lines, and parsing every workflow is slow."""
    for name, pins in re.findall(r"(?m)^[ \t-]*+(node|python|java|go|ruby|dotnet|php|bun)-version:([^#\n$]*)$", text):
        yield from (Declaration("runtime", name, pin, is_weak=True) for pin in re.findall(r"\d+(?:\.\d+)*", pins))


def pre_commit(text: str) -> Declared:
    for repository in (table(one) for one in items(table(structured.yaml(text)).get("repos"))):
        hooks = (table(hook).get("id") for hook in items(repository.get("hooks")))
        yield from (Declaration("dependency", name, is_weak=True) for name in strings(list(hooks)))


def _project(values: dict[str, Any]) -> Declared:
    name, version = ("".join(strings(values.get(key))) for key in ("name", "version"))
    yield from [Declaration("project", name, version)] if name or version else []


def _each(subject: Subject, entries: dict[str, Any]) -> Declared:
    for name, entry in entries.items():
        pins = strings(entry.get("version") if isinstance(entry, dict) else entry)
        yield Declaration(subject, name, re.sub(r"^npm:.+@", "", pins[0]) if pins else "")


def _requirements(lines: Iterable[str]) -> Declared:
    from packaging.requirements import InvalidRequirement, Requirement

    for line in lines:
        try:
            found = Requirement(line.strip())
        except InvalidRequirement:  # an option, a path or a comment
            continue
        yield Declaration("dependency", found.name, _lowest(str(found.specifier)))


def _lowest(specifiers: str) -> str:
    """Returns the lower bound of a Python version range."""
    return next((part for part in specifiers.replace(" ", "").split(",") if not part.startswith(("<", "!"))), "")


def _image(reference: str, values: dict[str, str]) -> Declaration:
    reference = re.sub(
        r"\$\{(\w+)(?::?-([^{}]*))?\}|\$(\w+)", lambda used: values.get(used[1] or used[3], used[2] or ""), reference
    )
    name, _, tag = reference.partition("@")[0].rpartition("/")[2].partition(":")
    return Declaration("image", name, tag)


def _xml(text: str) -> "Element":
    from xml.etree import ElementTree

    return ElementTree.fromstring(re.sub(r"^\s*<\?xml[^>]*>", "", text))
