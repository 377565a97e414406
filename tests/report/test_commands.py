"""The commands that the report offers for a failure work as they are printed."""

import html
import re
import shlex

CONFIG = """
sweeps:
  demo:
    command: echo half way; test {name} = fine
    shell: true
    params: {name: [fine, broken]}
    rename: {name: {broken: not so fine}}
    launches: 2
    figures: {}
"""


def test_the_log_command_shows_the_failed_point(project):
    project.write("my bench.yaml", CONFIG)
    text = project.pipeline(configfile="my bench.yaml", results="out").output
    assert "benchsweep run 'my bench.yaml' --config results=out retry=failed" in text
    page = html.unescape((project.folder / "out/report.html").read_text(encoding="utf-8"))
    assert "<pre>half way</pre>" in page
    (command,) = re.findall(r"benchsweep (log [^<]*)<", page)
    assert "# name=broken: 2 launches" in project.command(*shlex.split(command)).output
