"""`riffle bundle` and `riffle reproduce`. See docs/bundles.md."""
