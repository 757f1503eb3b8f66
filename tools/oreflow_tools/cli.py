"""The oreflow-tools command."""

import argparse
import importlib
import logging
import pkgutil
import sys

from . import commands


def parser() -> argparse.ArgumentParser:
    tools = argparse.ArgumentParser(
        prog="oreflow-tools", description="Makes models for oreflow's network nodes."
    )
    subparsers = tools.add_subparsers(required=True, dest="command")
    for found in pkgutil.iter_modules(commands.__path__):
        module = importlib.import_module(f"{commands.__name__}.{found.name}")
        if hasattr(module, "add_parser"):
            module.add_parser(subparsers)
    return tools


def main() -> None:
    arguments = parser().parse_args()
    logging.disable(logging.WARNING)  # the libraries' advice is for those who call them
    try:
        arguments.run(arguments)
    except (OSError, RuntimeError, ValueError) as error:
        sys.exit(f"oreflow-tools: {error}")
