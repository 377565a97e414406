# The store beside this file was measured from it. Change neither: every later version of
# benchsweep must find these launches, and give the same tables.
sweeps:
  logs:
    command: sh bench.sh {kind}
    params: {kind: [quick, slow, crash, hang]}
    env: {MODE: "{kind}"}
    launches: 3
    timeout: 2s
    format: {name: pattern, result: 'took (?P<value>\S+) (?P<unit>ms)'}
    figures: {}
  built:
    setup: export WORD=STEADY
    build: test {n} != 2 && echo "echo $WORD,{n}" >{exe}
    before: "true"
    command: sh {exe} >{log}
    after: "true"
    shell: true
    fingerprint: echo 1
    machine: node-{n}
    resources: {nodes: 1}
    params: {n: [1, 2]}
    launches: 1
    format: mlapse
    figures: {}
  function:
    function: kernel:make
    params: {method: [right, same, wrong]}
    launches: 2
    warmup: 1
    iterations: 2
    verify: {reference: {method: right}}
    figures: {}
