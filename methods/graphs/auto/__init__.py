"""`auto-graph`: sparse regressions find the direct links, and the pair evidence of `auto` helps to orient them."""
