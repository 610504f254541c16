"""The files that declare versions and dependencies. One more format is a row here, and a parser."""

import re
from collections.abc import Callable, Iterable
from functools import cache

from stilltrue.index.files import decoded
from stilltrue.index.readers.manifests import parsers
from stilltrue.index.readers.manifests.declaration import Declaration

# By the end of their path. A wildcard stands for part of one name.
MANIFESTS: dict[str, Callable[[str], Iterable[Declaration]]] = {
    "package.json": parsers.package_json,
    **dict.fromkeys(("pnpm-workspace.yaml", ".yarnrc.yml"), parsers.catalogs),
    **dict.fromkeys((".nvmrc", ".node-version"), parsers.pin_of("node")),
    ".bun-version": parsers.pin_of("bun"),
    **dict.fromkeys(("pyproject.toml", "Pipfile"), parsers.pyproject),
    **dict.fromkeys(("requirements*.txt", "requirements/*.txt"), parsers.requirements),
    "setup.py": parsers.setup_py,
    ".python-version": parsers.pin_of("python"),
    "go.mod": parsers.go_mod,
    ".go-version": parsers.pin_of("go"),
    "Cargo.toml": parsers.cargo,
    **dict.fromkeys(("rust-toolchain", "rust-toolchain.toml"), parsers.rust_toolchain),
    "pom.xml": parsers.pom,
    "libs.versions.toml": parsers.gradle_catalog,
    **dict.fromkeys(("build.gradle", "build.gradle.kts"), parsers.gradle_script),
    "gradle-wrapper.properties": parsers.gradle_wrapper,
    ".java-version": parsers.pin_of("java"),
    **dict.fromkeys(("Gemfile", "Gemfile.*dependencies", "*.gemspec", "Podfile"), parsers.ruby),
    "Gemfile.lock": parsers.gemfile_lock,
    ".ruby-version": parsers.pin_of("ruby"),
    **dict.fromkeys(("*.csproj", "Directory.Build.props", "Directory.Packages.props"), parsers.msbuild),
    "global.json": parsers.global_json,
    "Package.swift": parsers.swift_package,
    "project.pbxproj": parsers.xcode_project,
    ".swift-version": parsers.pin_of("swift"),
    "composer.json": parsers.composer,
    ".php-version": parsers.pin_of("php"),
    ".tool-versions": parsers.tool_versions,
    **dict.fromkeys(("mise.toml", ".mise.toml"), parsers.mise),
    **dict.fromkeys(("VERSION", "version.txt"), parsers.pin_of("", "project")),
    **dict.fromkeys(("Dockerfile", "Dockerfile.*", "Containerfile"), parsers.dockerfile),
    **dict.fromkeys(("docker-compose.y*ml", "compose.y*ml"), parsers.compose),
    ".github/workflows/*.y*ml": parsers.workflow,
    ".pre-commit-config.yaml": parsers.pre_commit,
}
_ENDINGS = tuple(name.rpartition("*")[2] for name in MANIFESTS if not name.endswith("*"))
_STARTS = tuple(name.partition("*")[0] for name in MANIFESTS if name.endswith("*"))
PATTERN = "**/{" + ",".join(MANIFESTS) + "}"

# The lock files of each package manager. Those of one group take each other's place.
LOCK_FILES = (
    {
        "npm": ("package-lock.json",),
        "yarn": ("yarn.lock",),
        "pnpm": ("pnpm-lock.yaml",),
        "bun": ("bun.lock", "bun.lockb"),
    },
    {"poetry": ("poetry.lock",), "uv": ("uv.lock",), "pipenv": ("Pipfile.lock",), "pdm": ("pdm.lock",)},
)


def is_manifest(path: str) -> bool:
    return _row_of(path) is not None


def parse(path: str, data: bytes) -> tuple[Declaration, ...] | None:
    """Returns a manifest's declarations, or None if it is half edited or has a conflict."""
    found, text = _row_of(path), decoded(data)
    if found is None or text is None or re.search(r"(?m)^<{7} ", text):
        return None
    try:
        return tuple(list(MANIFESTS.values())[(found.lastindex or 1) - 1](text))
    except (ValueError, SyntaxError, RecursionError):  # bad XML is a SyntaxError
        return None


def _row_of(path: str) -> re.Match[str] | None:
    return _pattern().search(path) if path.endswith(_ENDINGS) or path.rpartition("/")[2].startswith(_STARTS) else None


@cache
def _pattern() -> re.Pattern[str]:
    """Returns a pattern with one group for each row of the table."""
    rows = (re.escape(name).replace(r"\*", "[^/]*") for name in MANIFESTS)
    return re.compile(f"(?:^|/)(?:{'|'.join(f'({row})' for row in rows)})$")
