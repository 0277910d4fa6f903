"""The `mlpcore` command. Each subcommand imports only what it needs, because Jupyter is slow to import."""

import argparse
import sys
from pathlib import Path

from ._manifest import NOTEBOOK_NAMES, SOURCE_DIRECTORY, find_notebooks, get_course_path, match_notebook_name
from ._workspace import find_default_workspace, get_base_directory, prepare_workspace

WORKSPACE_HELP = "your copy of the course (default: the copy in this directory, or else ./mlpcore-course)"
NO_ANSWERS_HELP = "leave out solutions, worked answers and speaker notes"


def build_parser() -> argparse.ArgumentParser:
    """Return the parser of mlpcore's own arguments. Each subcommand sets `handler`."""
    parser = argparse.ArgumentParser("mlpcore", description="A course on multi-layer perceptrons.")
    commands = parser.add_subparsers(dest="command", required=True)

    command = commands.add_parser("open", help="open the course in JupyterLab; takes Jupyter's options too")
    command.add_argument("workspace", nargs="?", type=Path, metavar="DIR", help=WORKSPACE_HELP)
    command.set_defaults(handler=open_course)

    command = commands.add_parser(
        "present", help="show a lecture or lesson as slides; takes Jupyter's options too"
    )
    command.add_argument("lesson", help="03, lecture1, another part of a name, or the path of a notebook")
    command.add_argument("--folder", dest="workspace", type=Path, metavar="DIR", help=WORKSPACE_HELP)
    command.set_defaults(handler=present_lesson)

    command = commands.add_parser("copy", help="create or update a copy of the course, keeping any edits")
    command.add_argument("workspace", type=Path, metavar="DIR")
    command.set_defaults(handler=copy_course)

    command = commands.add_parser(
        "export", help="write your copy of the course, or any notebooks, as web pages"
    )
    command.add_argument("output_directory", type=Path, metavar="OUTPUT_DIR")
    command.add_argument("--folder", dest="workspace", type=Path, metavar="DIR", help=WORKSPACE_HELP)
    command.add_argument("notebooks", nargs="*", type=Path, metavar="NOTEBOOK", help="default: the course")
    command.add_argument(
        "--live", action="store_true", help="make the pages run in the browser, with no server"
    )
    command.add_argument("--no-answers", action="store_true", help=NO_ANSWERS_HELP)
    command.set_defaults(handler=export_course)

    command = commands.add_parser("site", help="build the live site from the course's source, and preview it")
    command.add_argument("--port", type=int, default=8000, help="default: 8000")
    command.add_argument("--no-browser", action="store_true", help="do not open a browser")
    command.add_argument("--no-answers", action="store_true", help=NO_ANSWERS_HELP)
    command.set_defaults(handler=preview_site)

    command = commands.add_parser("coursework", help="create an nbgrader course with two marked assignments")
    command.add_argument("directory", type=Path, metavar="DIR", help="a new or empty directory")
    command.add_argument("--seed", type=int, metavar="N", help="selects the variant (default: random)")
    command.set_defaults(handler=create_coursework)

    command = commands.add_parser("problems", help="write a question paper, and its mark scheme beside it")
    command.add_argument("paper_path", type=Path, metavar="FILE", help="ending in .md or .tex")
    command.add_argument(
        "--seed", type=int, required=True, metavar="N", help="selects the numbers; keep it from students"
    )
    command.set_defaults(handler=write_problems)

    command = commands.add_parser("refresh", help="run notebooks and store their outputs")
    command.add_argument(
        "notebooks", nargs="*", type=Path, help="default: the course's source, in notebooks/ and teaching/"
    )
    command.set_defaults(handler=refresh_notebooks)
    return parser


def parse_arguments(argv: list[str]) -> argparse.Namespace:
    """Parse a command line. Options for Jupyter are returned in `jupyter_options`."""
    jupyter_options: list[str] = []
    if argv[:1] in (["open"], ["present"]):
        from .server import split_jupyter_options

        argv, jupyter_options = split_jupyter_options(argv)
    arguments, unexpected = build_parser().parse_known_args(argv)
    if unexpected:
        raise ValueError(f"did not expect {' '.join(unexpected)}")
    arguments.jupyter_options = jupyter_options
    return arguments


def open_course(arguments: argparse.Namespace) -> None:
    """Update the workspace and serve it in JupyterLab."""
    from .server import create_server

    workspace = arguments.workspace or find_default_workspace()
    print(prepare_workspace(workspace), flush=True)
    create_server(workspace / NOTEBOOK_NAMES[0], False, arguments.jupyter_options).start()


def present_lesson(arguments: argparse.Namespace) -> None:
    """Serve a notebook that the user named by path, or a lesson of the workspace, as a presentation."""
    from .server import create_server

    workspace = arguments.workspace or find_default_workspace()
    path = Path(arguments.lesson)
    if not (path.suffix == ".ipynb" and path.is_file()):
        path = get_course_path(match_notebook_name(arguments.lesson), workspace)
        print(prepare_workspace(workspace), flush=True)
    create_server(path, True, arguments.jupyter_options).start()


def copy_course(arguments: argparse.Namespace) -> None:
    """Create or update a workspace, with the course's files only."""
    print(prepare_workspace(arguments.workspace, migrate=False))


def export_course(arguments: argparse.Namespace) -> None:
    """Export the named notebooks, or else the lessons that `open` would show."""
    from ._site import export_site

    if arguments.output_directory.suffix == ".ipynb":
        raise ValueError(
            f"expected the output directory before the notebooks, got {arguments.output_directory}"
        )
    if arguments.notebooks and arguments.workspace:
        raise ValueError("expected either notebooks or --folder, not both")
    paths = _name_notebooks(arguments.notebooks) or _find_lessons(arguments.workspace)
    index_path = export_site(paths, arguments.output_directory, arguments.live, not arguments.no_answers)
    if arguments.live:
        print(
            f"Publish {index_path.parent.resolve()} on any web server. It does not run from a file: address."
        )
    else:
        print("Open", index_path.resolve())


def _name_notebooks(paths: list[Path]) -> dict[str, Path]:
    """Return `paths` by the names that they have in an export."""
    paths_by_name: dict[str, Path] = {}
    for path in paths:
        other = paths_by_name.setdefault(f"{path.stem}.ipynb", path)
        if other.resolve() != path.resolve():
            raise ValueError(f"{other} and {path} would both be exported as {path.stem}.html. Rename one.")
    return paths_by_name


def _find_lessons(workspace: Path | None) -> dict[str, Path]:
    """Return the lessons of `workspace` or of the default one. With no workspace yet, those are the originals."""
    directory = workspace or find_default_workspace()
    if find_notebooks(directory):
        print(prepare_workspace(directory))
    elif workspace:
        raise ValueError(f"--folder {directory} holds none of the course's lessons")
    else:
        directory = SOURCE_DIRECTORY
    print(f"Exporting the lessons in {directory.resolve()}", flush=True)
    return find_notebooks(directory)


def preview_site(arguments: argparse.Namespace) -> None:
    """Build the live site from the course's source, as the GitHub Pages workflow does, and serve it."""
    from ._preview import SITE_NAME, describe_unpublished_edits, serve_directory
    from ._site import export_site

    directory = get_base_directory() / SITE_NAME
    export_site(find_notebooks(SOURCE_DIRECTORY), directory, True, not arguments.no_answers)
    print(describe_unpublished_edits(find_default_workspace()), end="")
    serve_directory(directory, arguments.port, not arguments.no_browser)


def create_coursework(arguments: argparse.Namespace) -> None:
    """Write an nbgrader course, and print how to release it."""
    from ._coursework.generator import ASSIGNMENTS, create_course

    seed = create_course(arguments.directory, arguments.seed)
    print(f"Created {arguments.directory} with seed {seed}. Keep both private.")
    print("With mlpcore's `coursework` extra installed, run this there to make the students' copies:")
    for assignment in ASSIGNMENTS:
        print(f"  nbgrader generate_assignment {assignment}")


def write_problems(arguments: argparse.Namespace) -> None:
    """Write a question paper and its mark scheme."""
    from ..exercises.problems import write_paper

    paper_path, mark_scheme_path = write_paper(arguments.paper_path, arguments.seed)
    print(f"Question paper: {paper_path}\nMark scheme: {mark_scheme_path}")


def refresh_notebooks(arguments: argparse.Namespace) -> None:
    """Store new outputs in the named notebooks, or in the course's source."""
    from .stored import refresh_notebook

    paths = arguments.notebooks or find_notebooks(get_base_directory() / "notebooks").values()
    if not paths:
        raise ValueError("expected the paths of notebooks, or the course's notebooks/ in this directory")
    for path in paths:
        print(path, "refreshed" if refresh_notebook(path) else "unchanged", flush=True)


def main() -> None:
    """Run the command in `sys.argv`. A user's error exits with one message and no traceback."""
    try:
        arguments = parse_arguments(sys.argv[1:])
        arguments.handler(arguments)
    except (ValueError, OSError) as error:
        sys.exit(f"mlpcore: {error}")
