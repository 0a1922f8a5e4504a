from typing import Any

import click

from boostsvm.cli import options
from boostsvm.cli.console import command_session, print_report


@options.command(
    "export",
    click.Argument(["model"]),
    click.Argument(["folder"], metavar="DIR"),
    options.output_format(),
    *options.running_flags(),
)
def command(model: str, folder: str, **given: Any) -> None:
    """Write a model as LIBSVM's own files.

    DIR gets member-001.model and so on for svm-predict, their vote weights, svm-scale's
    range file if the model scales, and a map of any labels that had to be numbered.

    \b
    Example:
      boostsvm export sonar.boostsvm sonar-libsvm
    """
    from boostsvm.model.file.storage import load_model
    from boostsvm.model.libsvm.export import export
    from boostsvm.report.model import fields_text

    with command_session(given) as session:
        files = export(load_model(model, session.workers.memory), folder, model)
    members = [name for name in files if name.endswith(".model")]
    others = [name for name in files if not name.endswith(".model")]
    member_range = members[0] if len(members) == 1 else f"{members[0]} to {members[-1]}"
    fields = {"Folder": folder, "Files": ", ".join([member_range, *others])}
    print_report(given, {"folder": folder, "files": files}, fields_text(fields))
