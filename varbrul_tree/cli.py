"""The command line: it starts the menus, the demo, one analysis or a replay."""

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
       varbrul-tree crosstab FILE COLUMN... [--response COLUMN=VALUE]
       varbrul-tree compare FILE --response COLUMN=VALUE --predictors COLUMN...
                                 [--speaker COLUMN] [--word COLUMN]
       varbrul-tree replay BOOK [--data FILE] [--report OUT] [--inference grouped]
                                [--allow-outside]"""
RESPONSE = "the variant that is counted; a column alone is a measurement, or keeps all its variants"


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
    from varbrul_tree.menus.console import streams

    streams.prepare_streams()
    parser = argparse.ArgumentParser(
        "varbrul-tree",
        USAGE,
        "Regression and trees for variationist sociolinguistics. Without a command it opens the "
        "menus. 'demo' shows the main job on bundled examples, and 'replay' runs lab books again. "
        "Add --help to a command for its options.",
    )
    parser.add_argument("--version", action="version", version=f"varbrul_tree {__version__}")
    commands = {"demo": _demo, "crosstab": _crosstab, "compare": _compare, "replay": _replay}
    if arguments and arguments[0] in commands:
        commands[arguments[0]](parser, arguments[1:])
    else:
        _menus(parser, arguments)


def _menus(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    from varbrul_tree.menus.console import connect

    parser.add_argument("file", metavar="FILE", nargs="?", help="a token file, project or lab book")
    path = parser.parse_args(arguments).file
    menus.run_menus(menus.Desk(connect.connected_keyboard(), storage.state_folder()), path)


def _demo(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    parser.parse_args(arguments)
    menus.demo()


def _crosstab(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    parser.add_argument("file", metavar="FILE", help="a token file")
    parser.add_argument("by", metavar="COLUMN", nargs="+", help="for the columns, rows and pages")
    parser.add_argument(
        "--response", metavar="COLUMN=VALUE", help=f"{RESPONSE}; without it, counts"
    )
    parser.add_argument("--sort", action="store_true", help="the rows from the highest down")
    parser.add_argument("--spread", action="store_true", help="SD and median beside each mean")
    menus.show_crosstab(**vars(parser.parse_intermixed_args(arguments)))


def _compare(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    parser.add_argument("file", metavar="FILE", help="a token file")
    parser.add_argument("--response", metavar="COLUMN=VALUE", required=True, help=RESPONSE)
    parser.add_argument("--predictors", metavar="COLUMN", nargs="+", required=True)
    parser.add_argument("--speaker", metavar="COLUMN", help="by default, the column that looks it")
    parser.add_argument("--word", metavar="COLUMN", help="a second grouping factor")
    parser.add_argument("--seed", type=int, default=1, help="for the folds and the draws")
    menus.show_comparison(**vars(parser.parse_args(arguments)))


def _replay(parser: argparse.ArgumentParser, arguments: list[str]) -> None:
    parser.add_argument("book", metavar="BOOK", help="a lab book, a project, or a folder of them")
    parser.add_argument("--data", metavar="FILE", help="a token file to use in place of the first")
    parser.add_argument("--report", metavar="OUT", help="write a report: .html, .docx or .md")
    parser.add_argument(
        "--inference",
        choices=["grouped", "classic"],
        help="run every test, interval and tree this way, whatever the book says",
    )
    parser.add_argument("--log", action="store_true", help="add the full log to the report")
    parser.add_argument("--overwrite", action="store_true", help="replace the report if it exists")
    parser.add_argument(
        "--with-tokens", action="store_true", help="let the report quote single tokens"
    )
    parser.add_argument(
        "--allow-outside",
        action="store_true",
        help="let the book read files outside its own folder",
    )
    menus.show_replay(**vars(parser.parse_args(arguments)))
