"""How people spell licences, as data. Keys are as `spdx.fold` gives them."""

# A name that gives no version or variant stands for every SPDX id with that prefix: `BSD-*`.
_SPELLINGS = {
    "MIT": ["mit", "expat", "mit x 11", "mit expat"],
    "MIT-0": ["mit no attribution"],
    "ISC": ["isc", "iscl"],
    "Apache-*": ["apache", "asl"],
    "Apache-2.0": [
        "apache 2",
        "asl 2",
        "al 2",
        "apl 2",
        "aplv 2",
        "alv 2",
        "apache 2 january 2004",
    ],
    "BSD-*": ["bsd", "bsd like", "bsd style", "bsd derived"],
    "BSD-2-Clause": ["bsd 2", "bsd 2 clause", "2 clause bsd", "simplified bsd", "freebsd"],
    "BSD-3-Clause": [
        "bsd 3",
        "bsd 3 clause",
        "3 clause bsd",
        "new bsd",
        "bsd new",
        "modified bsd",
        "revised bsd",
        "edl 1",
        "eclipse distribution 1",
    ],
    "0BSD": ["zero clause bsd"],
    "GPL-*": ["gpl"],
    "LGPL-*": ["lgpl"],
    "AGPL-*": ["agpl"],
    "MPL-*": ["mpl"],
    "EPL-*": ["epl"],
    "PSF-2.0": ["psf", "psfl", "psf 2", "python", "python 2", "python 2.0.1", "python foundation"],
    "ZPL-*": ["zpl", "zope public"],
    "Artistic-*": ["artistic"],
    "AFL-*": ["afl", "academic free"],
    "BSL-1.0": ["boost", "boost 1"],
    "BUSL-1.1": ["business source", "business source 1.1", "bsl 1.1"],
    "SSPL-1.0": ["sspl", "server side public", "server side public 1"],
    "Elastic-2.0": ["elastic 2", "elv 2"],
    "CC0-1.0": ["cc 0", "cc 0 1 universal", "cc 0 1 universal public domain dedication"],
    "OFL-1.1": ["sil open font 1.1", "open font 1.1", "sil ofl 1.1"],
    "Zlib": ["zlib", "zlib libpng"],
    "HPND": ["historical permission notice disclaimer"],
    "Unlicense": ["unlicense"],
    "Proprietary": ["proprietary", "other proprietary", "commercial", "unlicensed"],
}
SPELLINGS = {spelling: spdx for spdx, spellings in _SPELLINGS.items() for spelling in spellings}

# Longest first: each is replaced by its initials before a name is looked up.
LONG_NAMES = {
    "affero general public": "agpl",
    "library or lesser general public": "lgpl",
    "lesser general public": "lgpl",
    "library general public": "lgpl",
    "general public": "gpl",
    "affero gpl": "agpl",
    "lesser gpl": "lgpl",
    "creative commons": "cc",
    "mozilla public": "mpl",
    "eclipse public": "epl",
    "european union public": "eupl",
}

FILLER = frozenset(
    {"the", "license", "licence", "licensed", "under", "version", "v", "software"}
    | {"gnu", "osi", "approved", "only"}
)

# Field values that name no licence.
VAGUE = (
    r"(unknown|noassertion|none|null|n a|na|other|custom|dual|free|open source|non standard|todo"
    r"|tbd|txt|md|rst|file|copying( txt)?|(see|copyright|c \d|https?|www)\b.*)?"
)

# Wording that only one licence's full text has, and the text's greatest length in characters:
# a longer field holds more than that licence.
FULL_TEXTS = [
    ("MIT", 1400, ["permission is hereby granted free of charge", "shall be included in all"]),
    ("BSD-3-Clause", 1900, ["redistribution and use in source and binary", "endorse or promote"]),
    ("BSD-2-Clause", 1500, ["redistribution and use in source and binary", "in binary form must"]),
    ("ISC", 1000, ["permission to use copy modify and or distribute", "appear in all copies"]),
    ("Apache-2.0", 10500, ["apache license version 2 0"]),
    ("MPL-2.0", 16000, ["mozilla public license version 2 0"]),
]
# Wording that adds terms to a standard text.
RIDERS = [
    "commons clause",
    "non commercial",
    "noncommercial",
    "additional terms apply",
    "advertising",
]

# What marks unlisted text as the name of a vendor's own licence, and not an author or a remark.
OWN_NAME = (
    r"(?i)licen[cs]e|eula|terms|agreement|proprietary|commercial|community|enterprise"
    r"|source|\d\.\d|^llama\d$|^gemma$|rail(?:-m|\+\+)?$"
)
# Unlisted text with one of these words is more likely an odd spelling than a licence of its own.
FAMILIES = frozenset(
    {"mit", "bsd", "apache", "gpl", "lgpl", "agpl", "mpl", "epl", "isc", "cc", "psf", "proprietary"}
)
