# benchsweep: from a config to winners, figures and a report. See config/README.md.


include: "workflow/rules/common.smk"
include: "workflow/rules/plan.smk"
include: "workflow/rules/measure.smk"
include: "workflow/rules/parse.smk"
include: "workflow/rules/normalise.smk"
include: "workflow/rules/select.smk"
include: "workflow/rules/dispatch.smk"
include: "workflow/rules/figure.smk"
include: "workflow/rules/report.smk"


report: "workflow/captions/workflow.rst"


rule all:
    default_target: True
    input:
        rules.report.output,
        rules.check.output,
        selectors,
