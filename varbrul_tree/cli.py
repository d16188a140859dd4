"""The command line: it starts the menus, the demo or a replay."""

import argparse
import os
import sys
from collections.abc import Sequence

# These packages load their names on first use, which is when Ctrl-C is already looked after.
from varbrul_tree import __version__, menus, storage
from varbrul_tree.base import UserError
from varbrul_tree.interrupts import whole_imports

USAGE = """varbrul-tree [FILE]
       varbrul-tree demo
       varbrul-tree replay BOOK [--data FILE] [--report OUT] [--inference grouped]
                                [--allow-outside]"""


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        try:
            with whole_imports():
                _run(list(sys.argv[1:] if arguments is None else arguments))
        finally:
            sys.stdout.flush()
    except UserError as error:
        print(f"varbrul-tree: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:  # the reader has seen enough; keep the final flush quiet too
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:
        autosave = storage.Autosave(storage.state_folder(), piped=True)
        print(menus.unforeseen(error, autosave), file=sys.stderr)
        return 1
    return 0


def _run(arguments: list[str]) -> None:
    from varbrul_tree.menus.console import connect, streams

    streams.prepare_streams()
    parser = argparse.ArgumentParser(
        "varbrul-tree",
        USAGE,
        "Regression and trees for variationist sociolinguistics. 'demo' shows the main job on "
        "bundled examples; 'replay' runs a lab book again.",
    )
    parser.add_argument("--version", action="version", version=f"varbrul_tree {__version__}")
    if arguments[:1] == ["demo"]:
        parser.parse_args(arguments[1:])
        menus.demo()
    elif arguments[:1] == ["replay"]:
        parser.add_argument("book", metavar="BOOK", help="a lab book or a project")
        parser.add_argument(
            "--data", metavar="FILE", help="a token file to use in place of the first"
        )
        parser.add_argument("--report", metavar="OUT", help="write a report: .html, .docx or .md")
        parser.add_argument(
            "--inference",
            choices=["grouped", "classic"],
            help="run every test, interval and tree this way, whatever the book says",
        )
        parser.add_argument(
            "--overwrite", action="store_true", help="replace the report if it exists"
        )
        parser.add_argument(
            "--with-tokens", action="store_true", help="let the report quote single tokens"
        )
        parser.add_argument(
            "--allow-outside",
            action="store_true",
            help="let the book read files outside its own folder",
        )
        menus.show_replay(**vars(parser.parse_args(arguments[1:])))
    else:
        parser.add_argument(
            "file", metavar="FILE", nargs="?", help="a token file, project or lab book"
        )
        path = parser.parse_args(arguments).file
        menus.run_menus(menus.Desk(connect.connected_keyboard(), storage.state_folder()), path)
