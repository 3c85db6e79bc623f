def test_cargo_lock(discover):
    public = 'source = "registry+https://github.com/rust-lang/crates.io-index"'
    text = f"""
    version = 4
    [[package]]
    name = "shop"
    version = "0.1.0"
    dependencies = ["tarnbit 2.0.0"]
    [[package]]
    name = "tarnbit"
    version = "1.0.5"
    {public}
    [[package]]
    name = "tarnbit"
    version = "2.0.0"
    source = "sparse+https://index.crates.io/"
    [[package]]
    name = "inner"
    version = "1.0.0"
    source = "sparse+https://corp.example/index/"
    [[package]]
    name = "fork"
    version = "1.0.0"
    source = "git+https://git.example/fork#ab"
    """
    found = discover({"Cargo.lock": text})
    assert found.lines == {"cargo/tarnbit@1.0.5": 7, "cargo/tarnbit@2.0.0": 11}
    assert found.direct == {"cargo/tarnbit@2.0.0"}
    assert set(found.skipped) == {"shop", "inner", "fork"}
