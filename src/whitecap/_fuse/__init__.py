"""`fuse`: tracing, the expression graph, and its two emitters.

`fused` hands a function the proxies of `lazy`. Their operations (`elementwise`, `indexing`, `reductions`) add
`rules` to the tape of a `trace`, and all else goes to `fallback`. When values are needed, the tape is the key
of a `plan`: the `planner` turns it into stores, `grouping` gathers those into a `program` a kernel, and
`cpu` or `cuda` compiles them.
"""
