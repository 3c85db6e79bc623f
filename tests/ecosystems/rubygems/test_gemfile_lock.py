def test_gemfile_lock(discover):
    text = """
    GEM
      remote: https://rubygems.org/
      specs:
        burrow (1.6.8-arm64-darwin)
          lens (~> 2.0)
        burrow (1.6.8-x86_64-linux)
        lens (2.0.0.rc1)

    GEM
      remote: https://rubygems.org/
      remote: https://u:secret@corp.example/
      specs:
        inner (1.0)

    PATH
      remote: .
      specs:
        shop (1.0)

    DEPENDENCIES
      burrow (>= 1)
      shop!
    """
    found = discover({"Gemfile.lock": text})
    assert found.lines == {"gem/burrow@1.6.8": 4, "gem/lens@2.0.0.rc1": 7}
    assert (found.direct, set(found.skipped)) == ({"gem/burrow@1.6.8"}, {"inner", "shop"})
    assert "secret" not in found.skipped["inner"]
