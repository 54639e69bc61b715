"""Seeded damage to bytes, numbers and JSON."""

import json

EDGES = [0, 1, 2, 3, 7, 16, 24, *(2**bits + by for bits in (8, 15, 16, 20, 31, 32, 63, 64) for by in (-1, 0))]
_STRINGS = ["", "1", "ab", "a\nb", "\0", "\ud800", "..", "../a", "x" * 5000, "cf64_be", "ru8", "a.sigmf-meta"]
_JSON_TEXTS = [
    *("-1", "-0.0", "0.5", "2.0", "5e-324", "1e-9", "1e12", "1e19", "1e308", "1e999", "NaN", "-Infinity"),
    *("null", "true", "false", "[]", "{}", "[[]]", "[{}]", "[null]"),
    *map(json.dumps, [*EDGES, *_STRINGS, "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59Z"]),
    *("9" * digits for digits in (30, 400, 5000)),
    *("[" * depth + "]" * depth for depth in (30, 600, 950, 5000)),
    '{"a":' * 600 + "1" + "}" * 600,
]
_JSON_KEYS = [
    *(f"core:{key}" for key in ("dataset", "offset", "num_channels", "metadata_only", "sha512", "frequency")),
    *(f"core:{key}" for key in ("header_bytes", "trailing_bytes", "global_index", "sample_count", "label")),
    *("core:datatype", "core:datetime", "global", "captures", "x:y", "a\nb", "\ud800", "k" * 5000),
]


def number(rng, usual, bits=64):
    """Mostly the usual one; otherwise a neighbour of it, or an edge of some type's range."""
    return (usual if rng.random() < 0.85 else rng.choice([usual - 1, usual + 1, *EDGES])) % 2**bits


def damaged(rng, content):
    """Cut, overwritten, shortened or repeated at one place."""
    at, width = rng.randrange(len(content) + 1), rng.choice([1, 2, 4, 8])
    before, after = content[:at], content[at + width :]
    edge = (rng.choice(EDGES) % 256**width).to_bytes(width, rng.choice(["little", "big"]))
    edits = [before + edge + after, before + rng.randbytes(width) + after]
    return rng.choice([before, before + after, content + content[at:], *edits, *edits])


def sometimes_damaged(rng, content):
    return damaged(rng, content) if rng.random() < 0.2 else content


def json_text(rng, document):
    """With a few values replaced, and keys dropped, added or repeated."""
    odds = rng.choice([0.01, 0.03, 0.08])

    def text(value):
        if rng.random() < odds * (0.3 if isinstance(value, dict | list) else 1):
            return rng.choice(_JSON_TEXTS)
        if isinstance(value, list):
            return f"[{','.join(map(text, rng.sample(value, len(value))))}]"
        if not isinstance(value, dict):
            return json.dumps(value)
        pairs = [(key, text(each)) for key, each in value.items() if rng.random() > odds / 2]
        if rng.random() < 3 * odds:
            key = rng.choice(_JSON_KEYS)
            pairs += [(key, rng.choice(_JSON_TEXTS)) for _ in range(rng.choice([1, 1, 2]))]
        return "{" + ",".join(f"{json.dumps(key)}:{each}" for key, each in pairs) + "}"

    encoded = text(document).encode(rng.choice(["utf-8"] * 8 + ["utf-8-sig", "utf-16"]))
    return damaged(rng, encoded) if rng.random() < 0.05 else encoded
