// How a line continues past its ends: the twin of _core/boundary.py, which explains the modes and the terms.
#pragma once
#include "numbers.cuh"

enum Boundary : i64 { CONSTANT, WRAP, EDGE, SYMMETRIC, REFLECT, ANTISYMMETRIC, ANTIREFLECT, SMOOTH, LINE };

template <class Real> struct BoundaryTerms {
    i64 anchor, other;
    Real sign, push, drift;
};

template <class Real>
__device__ BoundaryTerms<Real> boundary_terms(Boundary boundary, i64 index, i64 length) {
    const i64 last = length - 1, beyond = index < 0 ? -index : index - last;
    BoundaryTerms<Real> terms{last, last, 1, 0, 0};
    if (boundary == WRAP) {
        terms.anchor = (beyond - 1) % length;
    } else if (boundary == SYMMETRIC || boundary == ANTISYMMETRIC) {
        const i64 place = (beyond - 1) % (2 * length);
        terms.anchor = place < length ? last - place : place - length;
        if (boundary == ANTISYMMETRIC && place < length) terms.sign = -1;
    } else if (last == 0) {
    } else if (boundary == REFLECT) {
        const i64 place = beyond % (2 * last);
        terms.anchor = place < last ? last - place : place - last;
    } else if (boundary == ANTIREFLECT) {
        const i64 turns = (beyond - 1) / (2 * last), place = beyond - turns * 2 * last;
        if (place <= last) terms = {last, last - place, 1, 1, Real(2 * turns)};
        else terms = {place - last, last, 1, 0, Real(2 * turns + 2)};
    } else if (boundary == SMOOTH) {
        terms.other = last - 1;
        terms.push = Real(beyond);
    } else if (boundary == LINE) {
        terms.drift = Real(beyond) / Real(last);
    }
    if (index < 0) return {last - terms.anchor, last - terms.other, terms.sign, terms.push, -terms.drift};
    return terms;
}
