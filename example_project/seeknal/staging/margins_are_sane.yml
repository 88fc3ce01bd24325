kind: rule
name: margins_are_sane
description: Nothing is sold at a loss. The report to finance waits for this.
inputs:
  - ref: transform.sales
rule:
  type: range
  column: margin
  params: {min_val: 0}
