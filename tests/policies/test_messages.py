import pytest

from policies.items.messages import named_replacement


@pytest.mark.parametrize(
    ("message", "replacement"),
    [
        ("Oakpipe has been renamed to ashpipe, please install that", "ashpipe"),
        ("This functionality has been moved to @pell/fs", "@pell/fs"),
        ("No longer supported. Please use @pell/package-json instead.", "@pell/package-json"),
        ("Deprecated in favour of `ashpipe`.", "ashpipe"),
        ("Superseded by the ashpipe package", "ashpipe"),
        ("Please switch to ash.js v2", "ash.js"),
        ("Use ashpipe@3 instead", "ashpipe"),
        ("Do not use it. Use ashpipe.", "ashpipe"),
        ("oakpipe has been deprecated, see https://example.org/issues/31", None),
        ("Please update to oakpipe 1.x. (The API has changed to use Promises in 1.x.)", None),
        ("Please upgrade to version 7 or higher. Older ones may use Math.random()", None),
        ("Use your platform's native decoder instead", None),
        ("Use the URLSearchParams API instead.", None),
        ("use String.prototype.padStart()", None),
        ("Use node:util instead", None),
        ("Broken. Use 2.1.1 instead.", None),
        ("Please use v3 instead", None),
        ("Do not use ashpipe with it", None),
        ("Use at your own risk.", None),
        ("Moved to https://example.org/oakpipe", None),
        ("Please upgrade to the latest version.", None),
        ("Use oakpipe@latest", None),
        ("This version has a bug when using yarn. Please upgrade to 1.0.1", None),
        ("For internal use only.", None),
        ("It fails to install correctly, sorry", None),
        ("Please upgrade to 5.0.0-beta or later", None),
        ("please install `latest` instead", None),
        ("Use fs.rm instead", None),
        ("We recommend you use `ashpipe` instead", "ashpipe"),
        ("You should install ashpipe instead", "ashpipe"),
        ("oakpipe is now @pell/pipe. It gets no more updates.", "@pell/pipe"),
    ],
)
def test_named_replacement(message, replacement):
    assert named_replacement(message, "oakpipe") == replacement
