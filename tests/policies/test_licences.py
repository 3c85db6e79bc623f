import pytest
from hypothesis import given
from hypothesis import strategies as st

from policies.licences.licences import compare, stated

# The two sentences by which the text is known, among filler.
MIT_TEXT = (
    "Permission is hereby granted, free of charge, to any person "
    + "and so on " * 30
    + "\nThe above notice shall be included in all copies."
)
CLASSIFIER = "License :: OSI Approved :: "


@pytest.mark.parametrize(
    ("one", "other", "outcome"),
    [
        ("MIT License", "MIT", "same"),
        ("The MIT License (MIT)", "mit", "same"),
        (MIT_TEXT, "MIT", "same"),
        (MIT_TEXT + " The Commons Clause applies.", "MIT", "unknown"),
        ("Some long terms of our own. " * 20, "MIT", "unknown"),
        ("Apache 2.0", "Apache License, Version 2.0", "same"),
        ("Apache License, Version 2.0", "Apache-2.0", "same"),
        ("Apache Software License", "Apache-2.0", "same"),
        ("GPL-3.0", "GPL-3.0-only", "same"),
        ("GNU General Public License v2 or later (GPLv2+)", "GPL-2.0-or-later", "same"),
        ("GNU Lesser General Public License v3 (LGPLv3)", "LGPL-3.0-only", "same"),
        ("GNU Library or Lesser General Public License (LGPL)", "LGPL-2.1-or-later", "same"),
        ("Mozilla Public License 2.0 (MPL 2.0)", "MPL-2.0", "same"),
        ("ISC License (ISCL)", "ISC", "same"),
        ("Python Software Foundation License", "PSF-2.0", "same"),
        ("The Unlicense (Unlicense)", "Unlicense", "same"),
        ("MIT/Apache-2.0", "Apache-2.0 OR MIT", "same"),
        ("(MIT OR Apache-2.0)", "Apache-2.0 or MIT", "same"),
        ("BSD License + Apache Software License", "Apache-2.0 OR BSD-2-Clause", "same"),
        ("BSD", "BSD-3-Clause", "same"),
        ("Apache-2.0", "Apache-2.0 WITH LLVM-exception", "same"),
        ("BSD-3-Clause", "", "unknown"),
        ("BSD-3-Clause", "UNKNOWN", "unknown"),
        ("BSD-3-Clause", "NOASSERTION", "unknown"),
        ("MIT", "SEE LICENSE IN LICENSE.md", "unknown"),
        ("LICENSE", "MIT", "unknown"),
        ("Dual License", "MIT", "unknown"),
        ("Apache License as found in the repository", "Apache-2.0", "unknown"),
        ("MPL-2.0", "BUSL-1.1", "changed"),
        ("MPL-2.0", "Larkworks Community License", "changed"),
        ("Apache-2.0", "Apache 2.0 with Commons Clause", "changed"),
        ("MIT", "LicenseRef-Proprietary", "changed"),
        ("BSD-2-Clause", "BSD-3-Clause", "changed"),
        ("GPL-2.0", "GPL-3.0", "changed"),
        ("LGPL", "GPL-3.0-only", "changed"),
        ("MIT OR GPL-2.0", "MIT AND GPL-2.0", "changed"),
        ("MPL 1.1/LGPL 2.1/GPL 2.0", "MIT", "changed"),
        ("ISC", "MIT", "changed"),
        ("Apache-2.0", "FSL-1.1-Apache-2.0", "changed"),
        ("MPL-2.0", "Larkworks-Community-1.0", "changed"),
        ("MIT License Copyright (c) 2020 Larkworks", "MIT License Copyright (c) 2021", "same"),
        ("Apache Software License (https://licences.example/2.0)", "Apache-2.0", "same"),
        ("GNU AFFERO GPL 3.0", "AGPL-3.0-only", "same"),
        ("Creative Commons Attribution 4.0", "CC-BY-4.0", "unknown"),
        ("Larkworks Inc.", "MIT", "unknown"),
        ("Universal Permissive License 1.0", "UPL-1.0", "unknown"),
        ("Larkworks Proprietary License 2023", "Larkworks Proprietary License 2024", "unknown"),
        ("BSD License", "BSD-3-Clause AND MIT", "unknown"),
        ("Apache-2.0", "Apache-2.0 WITH Commons-Clause", "changed"),
        ("Freely Distributable", "MIT", "unknown"),
    ],
)
def test_compare(one, other, outcome):
    assert (compare(one, other), compare(other, one)) == (outcome, outcome)


@pytest.mark.parametrize(
    ("expression", "field", "classifiers", "expected"),
    [
        ("MIT", "BSD", [CLASSIFIER + "ISC License (ISCL)"], "MIT"),
        (None, "BSD", [CLASSIFIER + "MIT License"], "BSD"),
        (None, "UNKNOWN", [CLASSIFIER + "MIT License"], "MIT License"),
        (None, "Larkworks Inc.", [CLASSIFIER + "MIT License"], "MIT License"),
        (None, "Larkworks License", [CLASSIFIER + "MIT License"], "Larkworks License"),
        (None, MIT_TEXT, [], "MIT"),
        (None, None, ["License :: OSI Approved", "Topic :: Utilities"], None),
    ],
)
def test_the_expression_comes_first_then_the_field_then_the_classifiers(
    expression, field, classifiers, expected
):
    assert stated(expression, field, tuple(classifiers)) == expected


texts = st.lists(
    st.sampled_from(["MIT", "BSD", "GPLv3+", "Acme", "OR", "AND", "(", ")", "/", ",", "2.0"]),
    max_size=7,
).map(" ".join)


@given(texts, texts)
def test_comparison_is_symmetric_and_nothing_differs_from_itself(one, other):
    assert compare(one, other) == compare(other, one)
    assert compare(one, one) != "changed"
