def build_module():
    raise SystemExit("a probe started a build")
